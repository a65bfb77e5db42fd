package modelsim_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/dev/sim/modelsim"
)

func TestRefusalsNeverReachTheScript(t *testing.T) {
	s := start(t, modelsim.Steps(modelsim.Text("Hello")))
	equal(t, post(t, s.URL+"/v1/messages", "sk-other", "{}").status, http.StatusUnauthorized)
	equal(t, post(t, s.URL+"/v1/responses", "", "{}").status, http.StatusUnauthorized)
	equal(t, post(t, s.URL+"/v1/messages", s.Key, "{").status, http.StatusBadRequest)
	equal(t, len(s.Requests()), 0)
}

func TestAnswerIsTextWithoutAToolForIt(t *testing.T) {
	s := start(t, func(r modelsim.Request) modelsim.Step {
		return modelsim.Answer([]string{string(r.Provider), r.System, r.Prompt})
	})
	messages := post(t, s.URL+"/v1/messages", s.Key, `{"system":"Be brief","messages":[{"role":"user","content":"Hi"}]}`)
	contains(t, messages.body, `"text":"[\"anthropic\",\"Be brief\",\"Hi\"]"`)
	responses := post(t, s.URL+"/v1/responses", s.Key, `{"instructions":"Be brief","input":"Hi"}`)
	contains(t, responses.body, `"text":"[\"openai\",\"Be brief\",\"Hi\"]"`)
}

func TestFail(t *testing.T) {
	s := start(t, modelsim.Steps(modelsim.Fail(http.StatusTooManyRequests, http.Header{"retry-after": {"30"}})))
	got := post(t, s.URL+"/v1/responses", s.Key, "{}")
	equal(t, got.status, http.StatusTooManyRequests)
	equal(t, got.header.Get("Retry-After"), "30")
	contains(t, got.body, "rate_limit_error")
	equal(t, len(s.Usage()), 0)
}

func TestHangHoldsOneConversationUntilClose(t *testing.T) {
	hanging := make(chan struct{})
	s := start(t, func(r modelsim.Request) modelsim.Step {
		if r.Prompt == "Hang" {
			close(hanging)
			return modelsim.Hang()
		}
		return modelsim.Text("Hello")
	})
	ended := make(chan reply)
	go func() { ended <- post(t, s.URL+"/v1/responses", s.Key, `{"input":"Hang"}`) }()
	<-hanging
	contains(t, post(t, s.URL+"/v1/responses", s.Key, `{"input":"Hi"}`).body, "Hello")

	s.Close()
	if got := <-ended; got.err == nil {
		t.Errorf("the hanging request was answered with %d", got.status)
	}
}

func start(t *testing.T, script modelsim.Script) *modelsim.Server {
	s := modelsim.Start(script)
	t.Cleanup(s.Close)
	return s
}

type reply struct {
	status int
	header http.Header
	body   string
	err    error
}

func post(t *testing.T, url, key, body string) reply {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return reply{err: err}
	}
	req.Header.Set("Authorization", "Bearer "+key)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return reply{err: err}
	}
	defer resp.Body.Close()
	got, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header, string(got), err}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want it to contain %q", got, want)
	}
}
