package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"colony.example/colony/internal/model/egress"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/fault"
)

func TestProviderErrorsCostNothingAndHideTheKey(t *testing.T) {
	failure := func(status int, kind, message, retryAfter string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", retryAfter)
			answers(status, fmt.Sprintf(`{"error":{"type":%q,"message":"%s %s"}}`, kind, message, realKey))(w, r)
		}
	}
	for name, c := range map[string]struct {
		upstream http.HandlerFunc
		status   int // 0 for the reply that stops agents
		cause    error
		wait     time.Duration
	}{
		"a bad request":     {failure(400, "invalid_request_error", "prompt is too long", ""), 400, nil, 0},
		"a forbidden model": {failure(403, "model_not_found", "", ""), 403, nil, 0},
		"a bad key":         {failure(401, "authentication_error", "", ""), 0, provider.ErrKey, 0},
		"no quota":          {failure(429, "insufficient_quota", "", ""), 0, provider.ErrQuota, 0},
		"no credit": {
			failure(400, "invalid_request_error", "Your credit balance is too low", ""), 0, provider.ErrQuota, 0,
		},
		"a lasting limit": {failure(429, "rate_limit_error", "", ""), 0, provider.ErrRate, 0},
		"a long limit":    {failure(429, "rate_limit_error", "", "3600"), 0, provider.ErrRate, time.Hour},
		"overload":        {failure(529, "overloaded_error", "", ""), 0, provider.ErrDown, 0},
		"a proxy's page":  {answers(502, "<html>"+realKey), 0, provider.ErrDown, 0},
		"a redirect":      {http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP, 502, nil, 0},
		"a failed stream": {streams(openAIEvents[0],
			`{"type":"response.failed","response":{"error":{"code":"server_error","message":"`+realKey+`"}}}`),
			0, provider.ErrDown, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := modelRig(t, c.upstream)
			got := r.post(responses, ask)
			if got.stopsAgents() != (c.status == 0) || c.status != 0 && got.status != c.status {
				t.Errorf("got %+v", got)
			}
			if seen := fmt.Sprint(got, r.Err()); strings.Contains(seen, realKey) {
				t.Errorf("the key shows in %s", seen)
			}
			r.expectNothingSpent()
			outage, ok := errors.AsType[*fault.Outage](r.Err())
			if !errors.Is(r.Err(), c.cause) || ok && (outage.RetryAfter != c.wait || outage.Service != "openai") {
				t.Errorf("got %#v, want %v", r.Err(), c.cause)
			}
		})
	}
}

func TestASuccessEndsAnOutage(t *testing.T) {
	script := []http.HandlerFunc{
		streams(anthropicEvents[0], anthropicEvents[1], `{"type":"error","error":{"type":"overloaded_error"}}`),
		streams(anthropicEvents...),
		streams(anthropicEvents[:1]...),
		answers(200, anthropicBody),
	}
	var step atomic.Int64
	r := modelRig(t, func(w http.ResponseWriter, r *http.Request) { script[step.Add(1)-1](w, r) })
	var outages, cut []bool
	for range script {
		cut = append(cut, r.post(messages, ask).err != nil)
		_, outage := errors.AsType[*fault.Outage](r.Err())
		outages = append(outages, outage)
	}
	equal(t, "outages", outages, []bool{true, false, true, false})
	equal(t, "cut off for the agent", cut, []bool{false, false, true, false})
}

func TestAnUnreachableProviderCostsNothing(t *testing.T) {
	unreachable := func(_ context.Context, _, address string) (net.Conn, error) {
		return nil, errors.New("no route to " + address)
	}
	r := newRig(t, Config{
		Upstreams: anthropicAt("", realKey), Network: egress.Config{Dial: unreachable},
	}, Access{Account: &account})
	equal(t, "stopped", r.post(messages, ask).stopsAgents(), true)
	r.expectNothingSpent()
	equal(t, "error", fmt.Sprint(r.Err()), "anthropic is unavailable: no route to api.anthropic.com:443")
}

func (r *rig) expectNothingSpent() {
	r.t.Helper()
	r.Close()
	entries := r.ledger.all()
	if len(entries) == 0 || slices.ContainsFunc(entries, func(e entry) bool { return !e.Settled || e.Actual.Cost > 0 }) {
		r.t.Errorf("the ledger has %+v", entries)
	}
}
