package modelsim

import "encoding/json"

// messagesRequest is a conversation in Anthropic's Messages protocol.
type messagesRequest struct {
	Model    string  `json:"model"`
	Stream   bool    `json:"stream"`
	System   content `json:"system"`
	Tools    []tool  `json:"tools"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

func parseMessages(body []byte) (conversation, error) {
	m := new(messagesRequest)
	return m, json.Unmarshal(body, m)
}

func (m *messagesRequest) request() Request {
	var prompt content
	var results []string
	for _, message := range m.Messages {
		if message.Role != "user" {
			continue
		}
		prompt = append(prompt, message.Content...)
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				results = append(results, block.Content.text())
			}
		}
	}
	return Request{
		Provider: Anthropic, Model: m.Model, System: m.System.text(), Prompt: prompt.text(), ToolResults: results,
	}
}

func (m *messagesRequest) respond(step Step) response {
	const answerTool = "StructuredOutput"
	block, stopReason := messageBlock{Type: "text", Text: &step.text}, "end_turn"
	switch {
	case step.kind == stepShell:
		block, stopReason = toolUse("Bash", mustMarshal(bashInput{Command: step.text})), "tool_use"
	case step.kind == stepAnswer && offers(m.Tools, answerTool):
		block, stopReason = toolUse(answerTool, []byte(step.text)), "tool_use"
	}
	whole := message{
		ID: newID("msg"), Type: "message", Role: "assistant", Model: m.Model,
		Content: []messageBlock{block}, StopReason: &stopReason,
		Usage: messageUsage{
			Input: PerResponse.Input, CacheWrite: PerResponse.CacheWrite, CacheRead: PerResponse.CacheRead,
			Output:      PerResponse.Output,
			CacheWrites: &cacheWrites{FiveMinutes: PerResponse.CacheWrite},
		},
	}
	if m.Stream {
		return whole.stream()
	}
	return document(whole)
}

type bashInput struct {
	Command string `json:"command"`
}

func toolUse(name string, input json.RawMessage) messageBlock {
	return messageBlock{Type: "tool_use", ID: newID("toolu"), Name: name, Input: input}
}
