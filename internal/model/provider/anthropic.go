package provider

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/model/price"
)

// Anthropic serves the Messages API.
var Anthropic = &Provider{
	Name:           "anthropic",
	Speaks:         []*Protocol{Messages},
	KeyVariable:    "ANTHROPIC_API_KEY",
	URLVariable:    "ANTHROPIC_BASE_URL",
	BearerVariable: "ANTHROPIC_AUTH_TOKEN",
	DefaultURL:     "https://api.anthropic.com",
	keyHeader:      "X-Api-Key",
	freePath:       "/v1/models",
}

// Messages is Anthropic's protocol.
var Messages = &Protocol{
	Name:        "Anthropic's Messages",
	Maker:       "anthropic",
	KeyVariable: "ANTHROPIC_API_KEY",
	URLVariable: "ANTHROPIC_BASE_URL",
	Mount:       "/anthropic",
	HourCache:   true,
	models:      regexp.MustCompile(`^claude-|anthropic\.claude-`),
	path:        "/v1/messages",
	headers:     []string{"Anthropic-Version", "Anthropic-Beta", "User-Agent", "X-App", "X-Claude-Code-Session-Id"},
	freeHeaders: http.Header{"Anthropic-Version": {"2023-06-01"}},
	ReadEvent:   readAnthropicEvent,
	ReadBody:    readAnthropicBody,
	forwarded: []string{
		"model", "messages", "system", "max_tokens", "stream", "tools", "tool_choice", "thinking",
		"output_config", "output_format", "context_management", "cache_control", "metadata",
		"stop_sequences", "temperature", "top_k", "top_p", "service_tier", "speed", "inference_geo",
	},
	refused:      []string{"mcp_servers", "container"},
	outputLimits: []string{"max_tokens"},
	opaque:       []string{"input", "input_schema", "input_examples", "schema", "metadata"},
	runsLocally:  func(tool fields) bool { return anthropicLocalTool.MatchString(tool["type"]) },
	causes: map[string]error{
		"authentication_error": ErrKey, "billing_error": ErrQuota, "rate_limit_error": ErrRate,
		"overloaded_error": ErrDown, "api_error": ErrDown, "timeout_error": ErrDown,
	},
	messages: map[string]error{"Your credit balance is too low": ErrQuota, "You have reached your specified": ErrQuota},
}

// snapshots has the dates of the models that Bedrock and Vertex know only by their date.
var snapshots = map[string]string{
	"claude-opus-4": "20250514", "claude-opus-4-1": "20250805", "claude-opus-4-5": "20251101",
	"claude-sonnet-4": "20250514", "claude-sonnet-4-5": "20250929", "claude-haiku-4-5": "20251001",
}

var anthropicName = regexp.MustCompile(`^(claude-[a-z]+(?:-\d{1,2})+?)(?:-0)?(?:-(\d{8}))?$`)

// snapshot splits one of Anthropic's own names for a model. Any other name is a cloud's, and gives ok false.
func snapshot(model string) (name, date string, ok bool) {
	parts := anthropicName.FindStringSubmatch(model)
	if parts == nil {
		return model, "", false
	}
	return parts[1], cmp.Or(parts[2], snapshots[parts[1]]), true
}

// needlessBeta matches the flags that opencode sends whether it uses them or not. Bedrock and Vertex refuse the first.
var needlessBeta = regexp.MustCompile(`^(structured-outputs|fine-grained-tool-streaming)-`)

// takeBetas removes a request's beta flags, and returns those that are for Bedrock or Vertex.
func takeBetas(header http.Header) []string {
	betas := strings.Fields(strings.ReplaceAll(strings.Join(header.Values("Anthropic-Beta"), " "), ",", " "))
	header.Del("Anthropic-Beta")
	return slices.DeleteFunc(betas, needlessBeta.MatchString)
}

// anthropicLocalTool also matches the types of tool_choice.
var anthropicLocalTool = regexp.MustCompile(`^(|custom|(bash|text_editor|computer|memory)_\d+|auto|any|tool|none)$`)

type anthropicMessage struct {
	Model string
	Usage *anthropicUsage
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
	Iterations []anthropicUsage
	price.Options
}

func (u anthropicUsage) tokens() price.Tokens {
	t := price.Tokens{HourWrites: u.Writes.Hour}
	t.Input, t.CacheWrite, t.CacheRead = u.Input, u.CacheWrite, u.CacheRead
	if u.Output != nil {
		t.Output = *u.Output
	}
	var sum price.Tokens
	for _, iteration := range u.Iterations {
		sum = sum.Plus(iteration.tokens())
	}
	return t.AtLeast(sum)
}

// readAnthropicUsage takes in counts that are cumulative, and may leave out
// those that have not changed.
func readAnthropicUsage(r *Response, u *anthropicUsage) (hasOutput bool) {
	if u == nil {
		return false
	}
	r.Tokens = r.AtLeast(u.tokens())
	r.Options = u.Or(r.Options)
	return u.Output != nil
}

func readAnthropicEvent(r *Response, data []byte) {
	var event struct {
		Type    string
		Message anthropicMessage
		Usage   *anthropicUsage
		Delta   json.RawMessage
		Error   Failure
	}
	if json.Unmarshal(data, &event) != nil {
		r.Served = true
		return
	}
	switch event.Type {
	case "ping":
	case "message_start":
		r.Model = event.Message.Model
		readAnthropicUsage(r, event.Message.Usage)
	case "message_delta":
		r.Counted = readAnthropicUsage(r, event.Usage)
	case "message_stop":
		r.Ended = true
	case "error":
		r.Ended, r.Failure = true, &event.Error
	default:
		r.Served, r.Counted = true, false
		r.Seen += int64(len(event.Delta))
	}
}

func readAnthropicBody(r *Response, data []byte) {
	var message anthropicMessage
	if json.Unmarshal(data, &message) == nil {
		r.Model = message.Model
		r.Counted = readAnthropicUsage(r, message.Usage)
	}
}
