package modelsim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// geminiRequest is a conversation in Gemini's protocol, whose path has the model and says whether to stream.
type geminiRequest struct {
	model  string
	stream bool

	SystemInstruction geminiContent
	Contents          []geminiContent
	Tools             []tool
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text   string          `json:"text,omitempty"`
	Call   *geminiFunction `json:"functionCall,omitempty"`
	Result *geminiFunction `json:"functionResponse,omitempty"`
}

type geminiFunction struct {
	Name     string          `json:"name"`
	Args     json.RawMessage `json:"args,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
}

func (s *Server) serveGemini(w http.ResponseWriter, r *http.Request) {
	model, method, _ := strings.Cut(r.PathValue("call"), ":")
	g := &geminiRequest{model: model, stream: method == "streamGenerateContent" && r.FormValue("alt") == "sse"}
	if !g.stream && method != "generateContent" {
		http.NotFound(w, r)
		return
	}
	s.converse(func(body []byte) (conversation, error) {
		return g, cmp.Or(lacks(body, "model", "stream"), json.Unmarshal(body, g))
	})(w, r)
}

func (g *geminiRequest) request() Request {
	r := Request{Provider: Gemini, Model: g.model, Tools: names(g.Tools)}
	for _, part := range g.SystemInstruction.Parts {
		r.System += part.Text
	}
	for _, message := range g.Contents {
		for _, part := range message.Parts {
			if part.Result != nil {
				r.ToolResults = append(r.ToolResults, string(part.Result.Response))
			} else if message.Role == "user" {
				r.hear(part.Text)
			}
		}
	}
	return r
}

type geminiResponse struct {
	Model      string            `json:"modelVersion"`
	Candidates []geminiCandidate `json:"candidates"`
	Usage      geminiUsage       `json:"usageMetadata"`
}

type geminiCandidate struct {
	Content geminiContent `json:"content"`
	Finish  string        `json:"finishReason,omitempty"`
}

// geminiUsage counts the cache within the prompt, and thoughts apart from the output.
type geminiUsage struct {
	Prompt   int64 `json:"promptTokenCount"`
	Cached   int64 `json:"cachedContentTokenCount,omitempty"`
	Output   int64 `json:"candidatesTokenCount,omitempty"`
	Thoughts int64 `json:"thoughtsTokenCount,omitempty"`
	Total    int64 `json:"totalTokenCount"`
}

func (g *geminiRequest) respond(step Step, bill func(output []byte) Usage) response {
	part := geminiPart{Text: step.text}
	if name, arguments, calls := step.invocation(g.Tools); calls {
		part = geminiPart{Call: &geminiFunction{Name: name, Args: arguments}}
	}
	used, said := bill(mustMarshal(part)), geminiContent{"model", []geminiPart{part}}
	prompt, thoughts := used.Input+used.CacheRead, used.Output/3
	usage := geminiUsage{prompt, used.CacheRead, used.Output - thoughts, thoughts, prompt + used.Output}
	if !g.stream {
		return document(geminiResponse{g.model, []geminiCandidate{{said, "STOP"}}, usage})
	}
	return unnamed(
		mustMarshal(geminiResponse{g.model, []geminiCandidate{{said, ""}}, geminiUsage{Prompt: prompt, Total: prompt}}),
		mustMarshal(geminiResponse{g.model, []geminiCandidate{{geminiContent{"model", []geminiPart{}}, "STOP"}}, usage}),
	)
}
