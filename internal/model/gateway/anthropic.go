package gateway

import (
	"encoding/json"
	"regexp"

	"colony.example/colony/internal/run/money"
)

var anthropic = &protocol{
	provider:  money.Anthropic,
	baseURL:   "https://api.anthropic.com",
	mount:     AnthropicPath,
	path:      "/v1/messages",
	keyHeader: "X-Api-Key",
	headers:   []string{"Anthropic-Version", "Anthropic-Beta", "User-Agent", "X-App", "X-Claude-Code-Session-Id"},
	forwarded: []string{
		"model", "messages", "system", "max_tokens", "stream", "tools", "tool_choice", "thinking",
		"output_config", "output_format", "context_management", "cache_control", "metadata",
		"stop_sequences", "temperature", "top_k", "top_p", "service_tier", "speed", "inference_geo",
	},
	refused:     []string{"mcp_servers", "container"},
	outputLimit: "max_tokens",
	opaque:      []string{"input", "input_schema", "input_examples", "schema", "metadata"},
	runsLocally: func(tool fields) bool { return anthropicLocalTool.MatchString(tool["type"]) },
	hourCache:   true,
	readEvent:   readAnthropicEvent,
	readBody:    readAnthropicBody,
}

// anthropicLocalTool also matches the types of tool_choice.
var anthropicLocalTool = regexp.MustCompile(`^(|custom|(bash|text_editor|computer|memory)_\d+|auto|any|tool|none)$`)

type anthropicMessage struct {
	Model string          `json:"model"`
	Usage *anthropicUsage `json:"usage"`
}

type anthropicUsage struct {
	Input      int64  `json:"input_tokens"`
	CacheWrite int64  `json:"cache_creation_input_tokens"`
	CacheRead  int64  `json:"cache_read_input_tokens"`
	Output     *int64 `json:"output_tokens"`
	Writes     struct {
		Hour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	// Iterations include the provider's own compaction, which the rest leaves out.
	Iterations []anthropicUsage `json:"iterations"`
	service
}

func (u anthropicUsage) tokens() tokens {
	t := tokens{Usage: money.Usage{Input: u.Input, CacheWrite: u.CacheWrite, CacheRead: u.CacheRead}, hourWrites: u.Writes.Hour}
	if u.Output != nil {
		t.Output = *u.Output
	}
	var sum tokens
	for _, iteration := range u.Iterations {
		sum = sum.plus(iteration.tokens())
	}
	return t.atLeast(sum)
}

// readAnthropicUsage takes in counts that are cumulative, and may leave out
// those that have not changed.
func readAnthropicUsage(r *reading, u *anthropicUsage) (hasOutput bool) {
	if u == nil {
		return false
	}
	r.tokens = r.atLeast(u.tokens())
	r.service = u.or(r.service)
	return u.Output != nil
}

func readAnthropicEvent(r *reading, data []byte) {
	var event struct {
		Type    string           `json:"type"`
		Message anthropicMessage `json:"message"`
		Usage   *anthropicUsage  `json:"usage"`
		Delta   json.RawMessage  `json:"delta"`
		Error   apiError         `json:"error"`
	}
	if json.Unmarshal(data, &event) != nil {
		r.served = true
		return
	}
	switch event.Type {
	case "ping":
	case "message_start":
		r.model = event.Message.Model
		readAnthropicUsage(r, event.Message.Usage)
	case "message_delta":
		r.counted = readAnthropicUsage(r, event.Usage)
	case "message_stop":
		r.ended = true
	case "error":
		r.ended, r.failure = true, &event.Error
	default:
		r.served, r.counted = true, false
		r.seen += int64(len(event.Delta))
	}
}

func readAnthropicBody(r *reading, data []byte) {
	var message anthropicMessage
	if json.Unmarshal(data, &message) == nil {
		r.model = message.Model
		r.counted = readAnthropicUsage(r, message.Usage)
	}
}
