package modelsim

import (
	"encoding/json"
	"slices"
	"strings"
)

// messagesRequest is a conversation in Anthropic's Messages protocol.
type messagesRequest struct {
	Model    string                  `json:"model"`
	Stream   bool                    `json:"stream"`
	System   content                 `json:"system"`
	Tools    []tool                  `json:"tools"`
	Output   struct{ Effort string } `json:"output_config"`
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
	system := slices.DeleteFunc(m.System, func(b contentBlock) bool { return strings.HasPrefix(b.Text, billingHeader) })
	r := Request{Provider: Anthropic, Model: m.Model, System: system.text(), Effort: m.Output.Effort}
	r.Tools = names(m.Tools)
	for _, message := range m.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				r.ToolResults = append(r.ToolResults, block.Content.text())
			} else if message.Role == "user" {
				r.hear(block.Text)
			}
		}
	}
	return r
}

func (m *messagesRequest) respond(step Step, bill func(output []byte) Usage) response {
	const answerTool = "StructuredOutput"
	block, stopReason := messageBlock{Type: "text", Text: &step.text}, "end_turn"
	switch name, arguments, calls := step.invocation(m.Tools); {
	case calls:
		block, stopReason = toolUse(name, arguments), "tool_use"
	case step.kind == stepAnswer && offers(m.Tools, answerTool):
		block, stopReason = toolUse(answerTool, []byte(step.text)), "tool_use"
	}
	used := bill(mustMarshal(block))
	whole := message{
		ID: newID("msg"), Type: "message", Role: "assistant", Model: m.Model,
		Content: []messageBlock{block}, StopReason: &stopReason,
		Usage: messageUsage{
			Input: used.Input, CacheWrite: used.CacheWrite, CacheRead: used.CacheRead,
			Output:      used.Output,
			CacheWrites: &cacheWrites{FiveMinutes: used.CacheWrite},
		},
	}
	if m.Stream {
		return whole.stream()
	}
	return document(whole)
}

func toolUse(name string, input json.RawMessage) messageBlock {
	return messageBlock{Type: "tool_use", ID: newID("toolu"), Name: name, Input: input}
}
