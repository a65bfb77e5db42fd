package gateway

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/money"
)

const (
	chat       = "/openai/v1/chat/completions"
	gemini     = "/gemini/v1beta/models/model:streamGenerateContent?alt=sse"
	streamed   = `{"model":"model","stream":true}`
	chatUsage  = `"usage":{"prompt_tokens":600,"completion_tokens":50,` + chatCached + `}`
	chatCached = `"prompt_tokens_details":{"cached_tokens":300,"cache_write_tokens":200}`
	chatText   = `{"choices":[{"delta":{"content":"hello"}}]}`
	chatStop   = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
	geminiText = `{"candidates":[{"content":{"parts":[{"text":"hello"}]}}],"usageMetadata":{"promptTokenCount":600}}`
	geminiStop = `{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":600,` +
		`"cachedContentTokenCount":300,"candidatesTokenCount":30,"thoughtsTokenCount":20}}`
)

func rigAt(t *testing.T, p *provider.Provider, upstream http.HandlerFunc) *rig {
	t.Helper()
	at := provider.Upstream{BaseURL: serve(t, upstream).URL, Key: realKey, Region: "ca-central-1"}
	return newRig(t, Config{Upstreams: provider.Upstreams{p.Name: at}}, Access{Account: &account})
}

func sends(contentType, format string, parts ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for _, part := range parts {
			fmt.Fprintf(w, format, part)
		}
	}
}

func data(events ...string) http.HandlerFunc {
	return sends("text/event-stream", "data: %s\n\n", events...)
}

func TestChatAndGeminiAreMetered(t *testing.T) {
	uncached := money.Usage{Input: 300, CacheRead: 300, Output: 50}
	for name, c := range map[string]struct {
		path     string
		upstream http.HandlerFunc
		want     money.Usage // zero for an estimate
	}{
		"a chat":                {chat, data(chatText, chatStop, `{"choices":[],`+chatUsage+`}`, "[DONE]"), usage},
		"with no [DONE]":        {chat, data(chatText, chatStop, `{"choices":[],`+chatUsage+`}`), usage},
		"whole":                 {chat, answers(200, `{"choices":[{"finish_reason":"stop"}],`+chatUsage+`}`), usage},
		"with no count":         {chat, data(chatText, chatStop, "[DONE]"), money.Usage{}},
		"cut after some counts": {chat, data(`{"choices":[{"delta":{}}],` + chatUsage + `}`), money.Usage{}},
		"with reasoning only in the total": {chat, answers(200,
			`{"usage":{"prompt_tokens":600,"completion_tokens":10,"total_tokens":650,`+chatCached+`}}`), usage},
		"Gemini":       {gemini, data(geminiText, geminiStop), uncached},
		"Gemini whole": {"/gemini/v1beta/models/model:generateContent", answers(200, geminiStop), uncached},
		"Gemini cut":   {gemini, data(geminiText), money.Usage{}},
	} {
		t.Run(name, func(t *testing.T) {
			p := provider.Gemini
			if c.path == chat {
				p = provider.OpenRouter
			}
			r := rigAt(t, p, c.upstream)
			reply := r.post(c.path, streamed)
			got := r.only().Actual
			equal(t, "cut", reply.err != nil, strings.Contains(name, "cut"))
			if c.want != (money.Usage{}) {
				equal(t, "usage", got.Usage, c.want)
			}
			equal(t, "estimated", got.Estimated, c.want == money.Usage{})
		})
	}
}

func TestAChatStreamIsAlwaysCountedAndNeverMultiplied(t *testing.T) {
	r := rigAt(t, provider.OpenRouter, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		equal(t, "body", string(body), `{"model":"model","stream":true,"stream_options":{"include_usage":true}}`+"\n")
	})
	r.post(chat, `{"model":"model","stream":true,"stream_options":{"include_usage":false},"n":9,"models":["costly"]}`)
	r.only()
}

func TestChatAndGeminiMakeTheProviderFetchAndRunNothing(t *testing.T) {
	for body, path := range map[string]string{
		`"web_search_options":{}`:                                              chat,
		`"plugins":[{"id":"web"}]`:                                             chat,
		`"tools":[{"type":"openrouter:web_search"}]`:                           chat,
		`"messages":[{"content":[{"image_url":{"url":"https://x.test/"}}]}]`:   chat,
		`"messages":[{"content":[{"file":{"file_data":"https://x.test/a"}}]}]`: chat,
		`"tools":[{"googleSearch":{}}]`:                                        gemini,
		`"tools":[{"functionDeclarations":[],"url_context":{}}]`:               gemini,
		`"tools":{"codeExecution":{}}`:                                         gemini,
		`"contents":[{"parts":[{"fileData":{"fileUri":"https://x.test/"}}]}]`:  gemini,
		`"contents":[{"parts":[{"file_data":{"file_uri":"files/a"}}]}]`:        gemini,
		`"cachedContent":"cachedContents/a"`:                                   gemini,
		`"generationConfig":{"candidateCount":8}`:                              gemini,
		`"generation_config":{"candidate_count":"8"}`:                          gemini,
	} {
		r := rigAt(t, map[string]*provider.Provider{chat: provider.OpenAI, gemini: provider.Gemini}[path], answers(200, ""))
		if got := r.post(path, `{"model":"model",`+body+`}`); !got.stopsAgents() || len(r.ledger.all()) > 0 {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}

func TestEachProvidersFailuresAreUnderstood(t *testing.T) {
	chunk := `{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(anthropicEvents[0])) + `"}`
	frames := func(exception string) http.HandlerFunc {
		return sends("application/vnd.amazon.eventstream", "%s", modelsim.Frame("event", "chunk", []byte(chunk)),
			modelsim.Frame("exception", exception, []byte(`{"message":"Later."}`)))
	}
	for name, c := range map[string]struct {
		provider *provider.Provider
		path     string
		upstream http.HandlerFunc
		want     error
	}{
		"Bedrock throttles": {provider.Bedrock, messages, frames("throttlingException"), provider.ErrRate},
		"Bedrock fails":     {provider.Bedrock, messages, frames("modelStreamErrorException"), provider.ErrDown},
		"Bedrock objects":   {provider.Bedrock, messages, frames("validationException"), nil},
		"Bedrock denies":    {provider.Bedrock, messages, answers(403, `{"message":"Not authorized"}`), provider.ErrKey},
		"Gemini's bad key": {
			provider.Gemini, gemini, answers(400, `{"error":{"code":400,"message":"API key not valid."}}`), provider.ErrKey,
		},
		"Gemini's stream":     {provider.Gemini, gemini, data(`{"error":{"code":503}}`), provider.ErrDown},
		"OpenRouter's stream": {provider.OpenRouter, chat, data(`{"error":{"code":402},"choices":[{}]}`), provider.ErrQuota},
	} {
		t.Run(name, func(t *testing.T) {
			r := rigAt(t, c.provider, c.upstream)
			if r.post(c.path, streamed); !errors.Is(r.Err(), c.want) {
				t.Errorf("got %v, want %v", r.Err(), c.want)
			}
		})
	}
}

func TestAnAgentLearnsNothingOfACloudsCredentials(t *testing.T) {
	const session = "the-session-token"
	for _, variable := range []string{
		"AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY=secret", "AWS_SESSION_TOKEN=" + session, "HOME=" + t.TempDir(),
		"AWS_PROFILE=", "AWS_CONFIG_FILE=", "AWS_SHARED_CREDENTIALS_FILE=", "AWS_EC2_METADATA_DISABLED=true",
		"GOOGLE_APPLICATION_CREDENTIALS=/no/such/account.json",
	} {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	quoting := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "You sent "+r.Header.Get("X-Amz-Security-Token"), http.StatusBadRequest)
	})
	at := provider.Upstream{BaseURL: quoting.URL, Region: "us-east-1", Project: "p"}

	r := newRig(t, Config{Upstreams: provider.Upstreams{"bedrock": at}}, Access{Account: &account})
	equal(t, "an error that quotes them", r.post(messages, ask).body, "You sent [redacted]\n")

	r = newRig(t, Config{Upstreams: provider.Upstreams{"vertex": at}}, Access{Account: &account})
	got := r.post(messages, ask)
	if !got.stopsAgents() || strings.Contains(got.body+r.Err().Error(), "account.json") ||
		!errors.Is(r.Err(), provider.ErrIdentity) || len(r.ledger.all()) > 0 {
		t.Errorf("with none to be found: %+v, and %v", got, r.Err())
	}
}

func TestACloudIsNotSentTheBetaFlagsThatItRefuses(t *testing.T) {
	for _, p := range []*provider.Provider{provider.Bedrock, provider.Vertex} {
		e, _ := p.Open(provider.Upstream{BaseURL: "https://cloud.test", Key: realKey}, nil, nil)
		parsed, _ := provider.Messages.Parse(messages, []byte(ask))
		from := httptest.NewRequest(http.MethodPost, messages, nil)
		from.Header.Set("Anthropic-Beta", "structured-outputs-2025-11-13, effort-2025-11-24")
		request, _ := e.NewRequest(t.Context(), parsed, from)
		sent, err := httputil.DumpRequest(request, true)
		if err != nil || strings.Contains(string(sent), "structured") || !strings.Contains(string(sent), "effort") {
			t.Errorf("%s is sent %s (%v)", p.Name, sent, err)
		}
	}
}
