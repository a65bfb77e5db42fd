package provider

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
)

// Gemini is Google's API for its own models.
var Gemini = &Provider{
	Name:        "gemini",
	Speaks:      []*Protocol{GenerateContent},
	KeyVariable: "GEMINI_API_KEY",
	URLVariable: "GOOGLE_GEMINI_BASE_URL",
	DefaultURL:  "https://generativelanguage.googleapis.com",
	keyHeader:   "X-Goog-Api-Key",
	freePath:    "/v1beta/models",
	address: func(_ Upstream, out *outgoing) {
		method := "generateContent"
		if out.query.Del("beta"); out.streamed {
			method = "streamGenerateContent"
			out.query.Set("alt", "sse")
		}
		out.path = "/v1beta/models/" + url.PathEscape(out.model) + ":" + method
		out.body.remove("model", "stream")
	},
}

// GenerateContent is Gemini's protocol, in which each field can be spelt in two ways.
var GenerateContent = &Protocol{
	Name:        "Gemini's protocol",
	Maker:       "gemini",
	KeyVariable: "GEMINI_API_KEY",
	URLVariable: "GOOGLE_GEMINI_BASE_URL",
	Mount:       "/gemini",
	ReadEvent:   readGemini,
	ReadBody:    readGemini,
	models:      regexp.MustCompile(`^gemini-`),
	namingPath:  regexp.MustCompile(`^/v1(?:beta)?/models/([^/:]+):(?:generateContent|(streamGenerateContent))$`),
	headers:     []string{"User-Agent", "X-Goog-Api-Client"},
	forwarded: []string{
		"contents", "tools", "systemInstruction", "toolConfig", "generationConfig", "safetySettings",
		"system_instruction", "tool_config", "generation_config", "safety_settings",
	},
	refused: []string{"cachedContent", "cached_content"},
	history: "contents",
	opaque: []string{
		"args", "response", "parameters", "parametersjsonschema", "responseschema", "responsejsonschema",
		"parameters_json_schema", "response_schema", "response_json_schema",
	},
	runsLocally: func(tool fields) bool {
		for member := range tool { // a tool has no type, and can be of several kinds at once
			if member != "functiondeclarations" && member != "function_declarations" {
				return false
			}
		}
		return true
	},
	messages: map[string]error{"API key not valid": ErrKey, "API key expired": ErrKey},
}

// readGemini reads a whole response, or one piece of a stream. The counts in each piece are cumulative.
func readGemini(r *Response, data []byte) {
	var piece struct {
		Model      string `json:"modelVersion"`
		Error      *Failure
		Feedback   struct{ BlockReason string } `json:"promptFeedback"`
		Candidates []struct {
			Content      json.RawMessage
			FinishReason string
		}
		Usage struct {
			Prompt   int64 `json:"promptTokenCount"` // the cached ones too
			Cached   int64 `json:"cachedContentTokenCount"`
			Output   int64 `json:"candidatesTokenCount"`
			Thoughts int64 `json:"thoughtsTokenCount"`
		} `json:"usageMetadata"`
	}
	if json.Unmarshal(data, &piece) != nil {
		r.Served = true
		return
	}
	r.Model, r.Stopped = cmp.Or(piece.Model, r.Model), r.Stopped || piece.Feedback.BlockReason != ""
	r.Ended, r.Failure = piece.Error != nil, piece.Error
	for _, candidate := range piece.Candidates {
		r.Served, r.Stopped = true, r.Stopped || candidate.FinishReason != ""
		r.Seen += int64(len(candidate.Content))
	}
	if u := piece.Usage; u.Prompt > 0 {
		r.Counted = r.Stopped
		r.countWithin(u.Prompt, 0, u.Cached, u.Output+u.Thoughts)
	}
}
