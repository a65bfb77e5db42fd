package modelsim

import (
	"encoding/json"
	"fmt"
	"slices"
)

// responsesRequest is a conversation in OpenAI's Responses protocol.
type responsesRequest struct {
	Model        string     `json:"model"`
	Stream       bool       `json:"stream"`
	Instructions content    `json:"instructions"`
	Tools        []tool     `json:"tools"`
	Input        inputItems `json:"input"`
	Reasoning    struct{ Effort string }
	Text         struct {
		Format struct{ Schema struct{ Required []string } }
	}
}

type inputItem struct {
	Type    string  `json:"type"`
	Role    string  `json:"role"`
	Content content `json:"content"`
	Output  content `json:"output"`
	Tools   []tool  `json:"tools"`
}

// inputItems may be sent as a string, which stands for one user message.
type inputItems []inputItem

func (items *inputItems) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*items = inputItems{{Role: "user", Content: content{{Text: text}}}}
		return nil
	}
	return json.Unmarshal(data, (*[]inputItem)(items))
}

func parseResponses(body []byte) (conversation, error) {
	r := new(responsesRequest)
	return r, json.Unmarshal(body, r)
}

func (r *responsesRequest) request() Request {
	system, heard := slices.Clone(r.Instructions), Request{Provider: OpenAI, Model: r.Model, Effort: r.Reasoning.Effort}
	for _, item := range r.Input {
		switch {
		case item.Role == "user":
			for _, block := range item.Content {
				heard.hear(block.Text)
			}
		case item.Role == "developer" || item.Role == "system":
			system = append(system, item.Content...)
		case item.Type == "function_call_output" || item.Type == "custom_tool_call_output":
			heard.ToolResults = append(heard.ToolResults, item.Output.text())
		}
	}
	heard.System, heard.Tools = system.text(), names(r.tools())
	return heard
}

// complete gives an answer every field that a strict schema requires, as the provider would make the model do.
func (r *responsesRequest) complete(answer string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(answer), &fields) != nil || r.Text.Format.Schema.Required == nil {
		return answer
	}
	for _, name := range r.Text.Format.Schema.Required {
		if fields[name] == nil {
			fields[name] = json.RawMessage("null")
		}
	}
	return string(mustMarshal(fields))
}

func (r *responsesRequest) respond(step Step, bill func(output []byte) Usage) response {
	if step.kind == stepAnswer {
		step.text = r.complete(step.text)
	}
	item := outputItem{
		Type: "message", ID: newID("msg"), Role: "assistant", Content: []outputText{{Type: "output_text", Text: step.text}},
	}
	if step.kind == stepShell && (r.codeMode() || offers(r.tools(), "exec_command")) {
		step = Tool("exec_command", string(mustMarshal(execInput{Command: step.text, WaitMS: longestWaitMS})))
	}
	if name, arguments, calls := step.invocation(r.tools()); calls {
		item = r.call(name, arguments)
	}
	whole := newModelResponse(r.Model, item, bill(mustMarshal(item)))
	if r.Stream {
		return whole.stream()
	}
	return document(whole)
}

type execInput struct {
	Command string `json:"cmd"`
	WaitMS  int    `json:"yield_time_ms"`
}

// longestWaitMS is the most that Codex allows. Its default of ten seconds is
// too short for a build on a busy machine.
const longestWaitMS = 30_000

func (r *responsesRequest) call(name string, arguments []byte) outputItem {
	call := outputItem{ID: newID("fc"), CallID: newID("call")}
	if r.codeMode() {
		call.Type, call.Name = "custom_tool_call", "exec"
		call.Input = fmt.Sprintf("text(await tools.%s(%s))", name, arguments)
		if name != "exec_command" { // the others are named only there
			call.Input = fmt.Sprintf("text(await tools[ALL_TOOLS.find(t => t.name.endsWith(%q)).name](%s))", name, arguments)
		}
	} else {
		call.Type, call.Name, call.Arguments = "function_call", name, string(arguments)
	}
	return call
}

// tools are in a field of their own, or in the Responses Lite form within the input.
func (r *responsesRequest) tools() []tool {
	tools := slices.Clone(r.Tools)
	for _, item := range r.Input {
		tools = append(tools, item.Tools...)
	}
	return tools
}

// codeMode reports whether Codex wants its tools called from JavaScript.
func (r *responsesRequest) codeMode() bool { return offers(r.tools(), "exec") }
