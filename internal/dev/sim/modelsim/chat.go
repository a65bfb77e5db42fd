package modelsim

import "encoding/json"

// chatRequest is a conversation in OpenAI's Chat Completions protocol.
type chatRequest struct {
	Model   string
	Stream  bool
	Options struct {
		Counted bool `json:"include_usage"`
	} `json:"stream_options"`
	Effort   string `json:"reasoning_effort"`
	Tools    []tool
	Messages []struct {
		Role    string
		Content content
	}
}

func parseChat(body []byte) (conversation, error) {
	c := new(chatRequest)
	return c, json.Unmarshal(body, c)
}

func (c *chatRequest) request() Request {
	r := Request{Provider: Chat, Model: c.Model, Effort: c.Effort, Tools: names(c.Tools)}
	for _, message := range c.Messages {
		switch message.Role {
		case "user":
			r.hear(message.Content.text())
		case "tool":
			r.ToolResults = append(r.ToolResults, message.Content.text())
		case "system", "developer":
			r.System += message.Content.text()
		}
	}
	return r
}

type chatResponse struct {
	ID      string       `json:"id"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   *chatUsage   `json:"usage,omitempty"`
}

type chatChoice struct {
	Index   int          `json:"index"`
	Message *chatMessage `json:"message,omitempty"`
	Delta   *chatMessage `json:"delta,omitempty"`
	Finish  string       `json:"finish_reason,omitempty"`
}

type chatMessage struct {
	Role    string     `json:"role,omitempty"`
	Content string     `json:"content,omitempty"`
	Calls   []chatCall `json:"tool_calls,omitempty"`
}

type chatCall struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// chatUsage counts the cache within the prompt.
type chatUsage struct {
	Prompt  int64 `json:"prompt_tokens"`
	Details struct {
		CacheRead  int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	Output int64 `json:"completion_tokens"`
	Total  int64 `json:"total_tokens"`
}

func (c *chatRequest) respond(step Step, bill func(output []byte) Usage) response {
	message, finish := &chatMessage{Role: "assistant", Content: step.text}, "stop"
	if name, arguments, calls := step.invocation(c.Tools); calls {
		call := chatCall{ID: newID("call"), Type: "function"}
		call.Function.Name, call.Function.Arguments = name, string(arguments)
		message.Content, message.Calls, finish = "", []chatCall{call}, "tool_calls"
	}
	used, id := bill(mustMarshal(message)), newID("chatcmpl")
	usage := &chatUsage{Prompt: used.Input + used.CacheWrite + used.CacheRead, Output: used.Output}
	usage.Details.CacheRead, usage.Details.CacheWrite = used.CacheRead, used.CacheWrite
	usage.Total = usage.Prompt + usage.Output
	if !c.Stream {
		return document(chatResponse{id, c.Model, []chatChoice{{Message: message, Finish: finish}}, usage})
	}
	chunks := [][]byte{
		mustMarshal(chatResponse{id, c.Model, []chatChoice{{Delta: message}}, nil}),
		mustMarshal(chatResponse{id, c.Model, []chatChoice{{Delta: &chatMessage{}, Finish: finish}}, nil}),
	}
	if c.Options.Counted {
		chunks = append(chunks, mustMarshal(chatResponse{id, c.Model, []chatChoice{}, usage}))
	}
	return unnamed(append(chunks, []byte("[DONE]"))...)
}
