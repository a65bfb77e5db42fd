package modelsim

import "encoding/json"

type message struct {
	ID         string         `json:"id"`
	Type       string         `json:"type"`
	Role       string         `json:"role"`
	Model      string         `json:"model"`
	Content    []messageBlock `json:"content"`
	StopReason *string        `json:"stop_reason"`
	Usage      messageUsage   `json:"usage"`
}

type messageBlock struct {
	Type  string          `json:"type"`
	Text  *string         `json:"text,omitempty"`
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type messageUsage struct {
	Input       int64        `json:"input_tokens,omitempty"`
	CacheWrite  int64        `json:"cache_creation_input_tokens,omitempty"`
	CacheWrites *cacheWrites `json:"cache_creation,omitempty"`
	CacheRead   int64        `json:"cache_read_input_tokens,omitempty"`
	Output      int64        `json:"output_tokens,omitempty"`
}

type cacheWrites struct {
	FiveMinutes int64 `json:"ephemeral_5m_input_tokens"`
	OneHour     int64 `json:"ephemeral_1h_input_tokens"`
}

type messageEvent struct {
	Type    string        `json:"type"`
	Message *message      `json:"message,omitempty"`
	Index   *int          `json:"index,omitempty"`
	Block   *messageBlock `json:"content_block,omitempty"`
	Delta   messageDelta  `json:"delta,omitzero"`
	Usage   messageUsage  `json:"usage,omitzero"`
}

func (e messageEvent) name() string { return e.Type }

type messageDelta struct {
	Type        string  `json:"type,omitempty"`
	Text        *string `json:"text,omitempty"`
	PartialJSON string  `json:"partial_json,omitempty"`
	StopReason  *string `json:"stop_reason,omitempty"`
}

// stream sends a message of one block. As with Anthropic, the output count at
// the start is a placeholder that the one at the end replaces.
func (m message) stream() response {
	start := m
	start.Content, start.StopReason, start.Usage.Output = []messageBlock{}, nil, 1

	block := m.Content[0]
	var delta messageDelta
	if block.Text != nil {
		delta, block.Text = messageDelta{Type: "text_delta", Text: block.Text}, new("")
	} else {
		delta, block.Input = messageDelta{Type: "input_json_delta", PartialJSON: string(block.Input)}, json.RawMessage("{}")
	}
	return stream(
		messageEvent{Type: "message_start", Message: &start},
		messageEvent{Type: "content_block_start", Index: new(0), Block: &block},
		messageEvent{Type: "content_block_delta", Index: new(0), Delta: delta},
		messageEvent{Type: "content_block_stop", Index: new(0)},
		messageEvent{
			Type: "message_delta", Delta: messageDelta{StopReason: m.StopReason}, Usage: messageUsage{Output: m.Usage.Output},
		},
		messageEvent{Type: "message_stop"},
	)
}
