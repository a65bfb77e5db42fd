package provider

import (
	"cmp"
	"encoding/json"
	"regexp"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/text/collect"
)

// OpenAI serves both of its protocols. With a base URL, it also stands for vLLM, llama.cpp, Ollama and the like.
var OpenAI = &Provider{
	Name:        "openai",
	Speaks:      []*Protocol{Responses, Chat},
	KeyVariable: "OPENAI_API_KEY",
	URLVariable: "OPENAI_BASE_URL",
	DefaultURL:  "https://api.openai.com/v1",
	freePath:    "/models",
}

// Responses is OpenAI's newer protocol.
var Responses = &Protocol{
	Name:        "OpenAI's Responses",
	Maker:       "openai",
	KeyVariable: "OPENAI_API_KEY",
	URLVariable: "OPENAI_BASE_URL",
	Mount:       "/openai/v1",
	models:      regexp.MustCompile(`^(gpt-|o)\d`),
	path:        "/responses",
	ReadEvent:   readOpenAIEvent,
	ReadBody:    readOpenAIBody,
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
	refused:      []string{"background", "previous_response_id", "conversation", "prompt"},
	outputLimits: []string{"max_output_tokens"},
	history:      "input",
	impose:       func(top document) { top["store"] = json.RawMessage("false") },
	opaque:       []string{"parameters", "output_schema", "schema", "arguments", "metadata", "client_metadata"},
	runsLocally:  openAIRunsLocally,
	causes: map[string]error{
		"model_not_found":    errRequest, // some come as 403, and other models still work
		"insufficient_quota": ErrQuota, "rate_limit_exceeded": ErrRate, "slow_down": ErrRate,
		"server_error": ErrDown, "server_is_overloaded": ErrDown,
	},
}

func openAIRunsLocally(tool fields) bool {
	// The tools within a namespace or allowed_tools are screened in their turn.
	return collect.OneOf(tool["type"], "function", "custom", "local_shell", "apply_patch", "namespace", "allowed_tools") ||
		tool["type"] == "tool_search" && tool["execution"] == "client"
}

type openAIResponse struct {
	Model string
	Error *Failure
	Usage *struct {
		Input   int64 `json:"input_tokens"` // the cached ones too
		Details struct {
			CacheRead  int64 `json:"cached_tokens"`
			CacheWrite int64 `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		Output *int64 `json:"output_tokens"`
	}
	price.Options
}

func readOpenAIResponse(r *Response, response openAIResponse) {
	r.Model, r.Options, r.Failure = response.Model, response.Or(r.Options), response.Error
	if u := response.Usage; u != nil && u.Output != nil {
		r.Counted = true
		r.countWithin(u.Input, u.Details.CacheWrite, u.Details.CacheRead, *u.Output)
	}
}

func readOpenAIEvent(r *Response, data []byte) {
	var event struct {
		Type     string
		Response openAIResponse
		Delta    json.RawMessage
		Code     code
		Error    *Failure
	}
	if json.Unmarshal(data, &event) != nil {
		r.Served = true
		return
	}
	switch event.Type {
	case "response.created", "response.queued", "response.in_progress", "keepalive":
		r.Options = event.Response.Or(r.Options)
	case "response.completed", "response.incomplete", "response.failed":
		r.Ended = true
		readOpenAIResponse(r, event.Response)
	case "error":
		r.Ended, r.Failure = true, cmp.Or(event.Error, &Failure{Code: event.Code})
	default:
		r.Served = true
		r.Seen += int64(len(event.Delta))
	}
}

func readOpenAIBody(r *Response, data []byte) {
	var response openAIResponse
	if json.Unmarshal(data, &response) == nil {
		readOpenAIResponse(r, response)
	}
}
