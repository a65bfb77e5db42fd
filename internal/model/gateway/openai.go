package gateway

import (
	"cmp"
	"encoding/json"

	"colony.example/colony/internal/run/money"
)

var openAI = &protocol{
	provider: money.OpenAI,
	baseURL:  "https://api.openai.com/v1",
	mount:    OpenAIPath,
	path:     "/responses",
	// Not X-Codex-Exclude, which can take the usage out of a response.
	headers: []string{
		"User-Agent", "Originator", "Session-Id", "Thread-Id", "X-Client-Request-Id", "X-Codex-Beta-Features",
		"X-Codex-Turn-Metadata", "X-Codex-Turn-State", "X-Codex-Window-Id", "X-Openai-Internal-Codex-Responses-Lite",
	},
	forwarded: []string{
		"model", "input", "instructions", "max_output_tokens", "stream", "stream_options", "tools", "tool_choice",
		"parallel_tool_calls", "reasoning", "text", "include", "truncation", "temperature", "top_p", "service_tier",
		"prompt_cache_key", "metadata", "client_metadata", "safety_identifier", "user",
	},
	// Each of these runs on, or draws on, what the provider has stored.
	refused:     []string{"background", "previous_response_id", "conversation", "prompt"},
	outputLimit: "max_output_tokens",
	history:     "input",
	stores:      true,
	opaque:      []string{"parameters", "output_schema", "schema", "arguments", "metadata", "client_metadata"},
	runsLocally: openAIRunsLocally,
	readEvent:   readOpenAIEvent,
	readBody:    readOpenAIBody,
}

func openAIRunsLocally(tool fields) bool {
	switch tool["type"] {
	case "function", "custom", "local_shell", "apply_patch":
		return true
	case "namespace", "allowed_tools": // the tools within are screened in their turn
		return true
	case "tool_search":
		return tool["execution"] == "client"
	default:
		return false
	}
}

type openAIResponse struct {
	Model string    `json:"model"`
	Error *apiError `json:"error"`
	Usage *struct {
		Input   int64 `json:"input_tokens"` // the cached ones too
		Details struct {
			CacheRead  int64 `json:"cached_tokens"`
			CacheWrite int64 `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		Output *int64 `json:"output_tokens"`
	} `json:"usage"`
	service
}

func readOpenAIResponse(r *reading, response openAIResponse) {
	r.model, r.service, r.failure = response.Model, response.or(r.service), response.Error
	if u := response.Usage; u != nil && u.Output != nil {
		r.counted = true
		r.tokens = r.atLeast(tokens{Usage: money.Usage{
			Input:      u.Input - u.Details.CacheRead - u.Details.CacheWrite,
			CacheWrite: u.Details.CacheWrite,
			CacheRead:  u.Details.CacheRead,
			Output:     *u.Output,
		}})
	}
}

func readOpenAIEvent(r *reading, data []byte) {
	var event struct {
		Type     string          `json:"type"`
		Response openAIResponse  `json:"response"`
		Delta    json.RawMessage `json:"delta"`
		Code     string          `json:"code"`
		Error    *apiError       `json:"error"`
	}
	if json.Unmarshal(data, &event) != nil {
		r.served = true
		return
	}
	switch event.Type {
	case "response.created", "response.queued", "response.in_progress", "keepalive":
		r.service = event.Response.or(r.service)
	case "response.completed", "response.incomplete", "response.failed":
		r.ended = true
		readOpenAIResponse(r, event.Response)
	case "error":
		r.ended, r.failure = true, cmp.Or(event.Error, &apiError{Code: event.Code})
	default:
		r.served = true
		r.seen += int64(len(event.Delta))
	}
}

func readOpenAIBody(r *reading, data []byte) {
	var response openAIResponse
	if json.Unmarshal(data, &response) == nil {
		readOpenAIResponse(r, response)
	}
}
