package provider

import (
	"bytes"
	"cmp"
	"encoding/json"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/text/collect"
)

// OpenRouter serves many makers' models. With a base URL, it stands for any server that should get only Chat.
var OpenRouter = &Provider{
	Name:        "openrouter",
	Speaks:      []*Protocol{Chat},
	KeyVariable: "OPENROUTER_API_KEY",
	URLVariable: "OPENROUTER_BASE_URL",
	DefaultURL:  "https://openrouter.ai/api/v1",
	freePath:    "/key", // anyone may list its models
}

// Chat is OpenAI's older protocol, which most other servers speak.
var Chat = &Protocol{
	Name:        "OpenAI's Chat Completions",
	Maker:       "openai",
	KeyVariable: Responses.KeyVariable,
	URLVariable: Responses.URLVariable,
	Mount:       Responses.Mount,
	ReadEvent:   readChatEvent,
	ReadBody:    readChatEvent,
	path:        "/chat/completions",
	headers:     []string{"User-Agent"},
	// Not n, which multiplies the output, nor OpenRouter's models and provider, which choose another price.
	forwarded: []string{
		"model", "messages", "max_tokens", "max_completion_tokens", "stream", "tools", "tool_choice", "parallel_tool_calls",
		"response_format", "reasoning", "reasoning_effort", "verbosity", "temperature", "top_p", "top_k", "stop", "seed",
		"frequency_penalty", "presence_penalty", "service_tier", "prompt_cache_key", "user",
	},
	refused: []string{"web_search_options", "plugins"},
	impose: func(top document) {
		if top.streamed() { // a stream has no counts unless they are asked for
			top["stream_options"] = json.RawMessage(`{"include_usage":true}`)
		}
	},
	outputLimits: []string{"max_tokens", "max_completion_tokens"},
	history:      "messages",
	opaque:       []string{"parameters", "schema", "arguments"},
	runsLocally:  func(tool fields) bool { return collect.OneOf(tool["type"], "function", "custom", "allowed_tools") },
}

type chatResponse struct {
	Model   string
	Error   *Failure
	Choices []struct {
		Delta  json.RawMessage
		Finish string `json:"finish_reason"`
	}
	Usage *struct {
		Prompt  int64 `json:"prompt_tokens"` // the cached ones too
		Details struct {
			CacheRead  int64 `json:"cached_tokens"`
			CacheWrite int64 `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		Output *int64 `json:"completion_tokens"`
		Total  int64  `json:"total_tokens"` // on some servers, only this has the reasoning
	}
	price.Options
}

func readChatEvent(r *Response, data []byte) {
	var chunk chatResponse
	if json.Unmarshal(data, &chunk) != nil {
		r.Served, r.Ended = true, string(bytes.TrimSpace(data)) == "[DONE]"
		return
	}
	for _, choice := range chunk.Choices {
		r.Served, r.Stopped = r.Served || chunk.Error == nil, r.Stopped || choice.Finish != ""
		r.Seen += int64(len(choice.Delta))
	}
	r.Model, r.Options = cmp.Or(chunk.Model, r.Model), chunk.Or(r.Options)
	r.Ended, r.Failure = chunk.Error != nil, chunk.Error
	if u := chunk.Usage; u != nil && u.Output != nil {
		r.Counted = r.Stopped || len(chunk.Choices) == 0 // some servers count as they go
		r.countWithin(u.Prompt, u.Details.CacheWrite, u.Details.CacheRead, max(*u.Output, u.Total-u.Prompt))
	} else if !r.Stopped && len(chunk.Choices) > 0 {
		r.Counted = false
	}
}
