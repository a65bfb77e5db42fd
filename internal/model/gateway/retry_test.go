package gateway

import (
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"colony.example/colony/internal/run/money"
)

const (
	anthropicOverload = `{"type":"error","error":{"type":"overloaded_error"}}`
	openAIOverload    = `{"type":"response.failed","response":{"error":{"code":"server_is_overloaded"}}}`
)

// failsFirst fails so many requests, and counts them all.
func failsFirst(n int64, failure, success http.HandlerFunc) (http.HandlerFunc, *atomic.Int64) {
	var tries atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		if tries.Add(1) <= n {
			failure(w, r)
		} else {
			success(w, r)
		}
	}, &tries
}

func TestTheAgentSeesNothingOfAnOutageThatPasses(t *testing.T) {
	for name, c := range map[string]struct {
		path    string
		failure http.HandlerFunc
		events  []string
	}{
		"an overload":               {messages, answers(529, anthropicOverload), anthropicEvents},
		"a rate limit":              {responses, answers(429, `{}`), openAIEvents},
		"within Anthropic's stream": {messages, streams(anthropicEvents[0], anthropicOverload), anthropicEvents},
		"within OpenAI's stream":    {responses, streams(openAIEvents[0], openAIOverload), openAIEvents},
	} {
		t.Run(name, func(t *testing.T) {
			upstream, _ := failsFirst(6, c.failure, streams(c.events...))
			r := modelRig(t, upstream)
			equal(t, "body", r.post(c.path, ask).body, sse(c.events...))
			entries := r.ledger.all()
			if len(entries) != 7 || entries[6].Actual.Cost != cost || r.Err() != nil {
				t.Errorf("the ledger has %+v, and the error is %v", entries, r.Err())
			}
		})
	}
}

func TestWhatIsNotRepeated(t *testing.T) {
	withHeader := func(name, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set(name, value)
			answers(529, anthropicOverload)(w, r)
		}
	}
	for name, failure := range map[string]http.HandlerFunc{
		"a bad key":                    answers(401, `{}`),
		"a bad request":                answers(400, `{}`),
		"a long wait":                  withHeader("Retry-After", "61"),
		"what the provider says so of": withHeader("X-Should-Retry", "false"),
		"a stream that has begun":      streams(anthropicEvents[0], anthropicEvents[1], anthropicOverload),
		"what may have been paid for":  func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		t.Run(name, func(t *testing.T) {
			upstream, tries := failsFirst(1, failure, streams(anthropicEvents...))
			modelRig(t, upstream).post(messages, ask)
			equal(t, "tries", tries.Load(), 1)
		})
	}
}

func TestRepeatsStopAtTheCap(t *testing.T) {
	r := modelRig(t, streams(anthropicEvents[0], anthropicOverload)) // which has counted its input
	r.ledger.limit = 1
	got := r.post(messages, ask)
	if _, capped := errors.AsType[*money.CapError](r.Err()); !capped || !got.stopsAgents() || len(r.ledger.all()) != 1 {
		t.Errorf("got %+v and %v, after %d tries", got, r.Err(), len(r.ledger.all()))
	}
}

func TestCloseEndsTheWaitForARepeat(t *testing.T) {
	asked := make(chan struct{})
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answers(529, anthropicOverload)(w, r)
		close(asked)
	}).URL
	r := newRig(t, Config{Upstreams: anthropicAt(url, ""), FirstPause: time.Hour}, Access{Account: &account})
	replied := make(chan reply)
	go func() { replied <- r.post(messages, ask) }()
	<-asked
	r.only()
	if got := <-replied; got.err == nil && got.status != http.StatusBadGateway {
		t.Errorf("got %+v", got)
	}
}
