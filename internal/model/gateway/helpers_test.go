package gateway

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

const (
	realKey   = "sk-the-real-key"
	messages  = "/anthropic/v1/messages"
	responses = "/openai/v1/responses"

	// A token of input costs 2 micro-dollars, of output 10, a cache write 3 and a read 1.
	testPrices = "model: {input: 2, output: 10, cache_write: 3, cache_read: 1}"
	ask        = `{"model":"model","max_tokens":1000,"max_output_tokens":1000}`
)

var (
	account = run.Account{RunID: 7, Phase: "review", Persona: "security", Call: "call-1"}
	// usage is what the canned responses report, and cost what that comes to.
	usage = money.Usage{Input: 100, CacheWrite: 200, CacheRead: 300, Output: 50}
	cost  = money.Amount(1600)

	anthropicEvents = []string{
		`{"type":"message_start","message":{"id":"m","role":"assistant","content":[],"model":"model","usage":` +
			`{"input_tokens":100,"cache_creation_input_tokens":200,"cache_read_input_tokens":300,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"hello"}}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":50}}`,
		`{"type":"message_stop"}`,
	}
	anthropicBody = `{"model":"model","usage":` +
		`{"input_tokens":100,"cache_creation_input_tokens":200,"cache_read_input_tokens":300,"output_tokens":50}}`
	openAIBody = `{"id":"r","model":"model","usage":{"input_tokens":600,` +
		`"input_tokens_details":{"cached_tokens":300,"cache_write_tokens":200},"output_tokens":50,"total_tokens":650}}`
	openAIEvents = []string{
		`{"type":"response.created","response":{"id":"r","model":"model","usage":null}}`,
		`{"type":"response.output_text.delta","delta":"hello"}`,
		`{"type":"response.completed","response":` + openAIBody + `}`,
	}
)

type entry struct {
	Account          run.Account
	Estimate, Actual money.Charge
	Settled          bool
}

// ledger refuses once what is settled reaches its limit.
type ledger struct {
	mu      sync.Mutex
	entries []entry
	limit   money.Amount
	broken  error
	stuck   error // fails Settle
}

func (l *ledger) Reserve(_ context.Context, account run.Account, estimate money.Charge) (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var spent money.Amount
	for _, e := range l.entries {
		spent += e.Actual.Cost
	}
	if l.broken != nil {
		return 0, l.broken
	}
	if l.limit > 0 && spent >= l.limit {
		return 0, &money.CapError{Cap: money.CallCap, Limit: int64(l.limit)}
	}
	l.entries = append(l.entries, entry{Account: account, Estimate: estimate})
	return int64(len(l.entries) - 1), nil
}

func (l *ledger) Settle(ctx context.Context, id int64, actual money.Charge) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stuck != nil {
		return l.stuck
	}
	if ctx.Err() == nil {
		l.entries[id].Actual, l.entries[id].Settled = actual, true
	}
	return ctx.Err()
}

func (l *ledger) all() []entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}

// A rig is a session that is being served.
type rig struct {
	*Session
	t      *testing.T
	url    string
	ledger *ledger
}

func newRig(t *testing.T, cfg Config, access Access) *rig {
	t.Helper()
	prices, err := price.Load([]byte(testPrices))
	check(t, err)
	cfg.Prices, cfg.FirstPause = prices, max(cfg.FirstPause, time.Microsecond)
	r := &rig{t: t, ledger: &ledger{}}
	g, err := New(cfg, r.ledger)
	check(t, err)
	r.Session = g.Open(access)
	r.url = serve(t, r.ServeHTTP).URL
	t.Cleanup(r.Close)
	return r
}

// modelRig has one handler play both providers.
func modelRig(t *testing.T, upstream http.HandlerFunc) *rig {
	t.Helper()
	url := serve(t, upstream).URL
	cfg := Config{
		Upstreams: provider.Upstreams{
			"anthropic": {BaseURL: url, Key: realKey}, "openai": {BaseURL: url + "/v1", Key: realKey},
		},
	}
	return newRig(t, cfg, Access{Account: &account})
}

func anthropicAt(url, key string) provider.Upstreams {
	return provider.Upstreams{"anthropic": {BaseURL: url, Key: key}}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func (r *rig) request(path, body string) *http.Request {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, r.url+path, strings.NewReader(body))
	check(r.t, err)
	request.Header.Set("Authorization", "Bearer "+r.Token())
	return request
}

func (r *rig) post(path, body string) reply { return do(http.DefaultClient, r.request(path, body)) }

// only closes the session and returns the ledger's one entry.
func (r *rig) only() entry {
	r.t.Helper()
	r.Close()
	entries := r.ledger.all()
	if len(entries) != 1 || !entries[0].Settled {
		r.t.Fatalf("want one settled entry, got %+v", entries)
	}
	return entries[0]
}

type reply struct {
	status int
	header http.Header
	body   string
	err    error
}

func do(client *http.Client, request *http.Request) reply {
	response, err := client.Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(body), err}
}

func (r reply) stopsAgents() bool {
	return r.status == http.StatusTooManyRequests && r.header.Get("X-Should-Retry") == "false" &&
		r.header.Get("Retry-After") == "" &&
		strings.Contains(r.body, `"type":"insufficient_quota","code":"insufficient_quota"`)
}

func sse(events ...string) (text string) {
	for _, event := range events {
		text += fmt.Sprintf("event: %s\ndata: %s\n\n", strings.Split(event, `"`)[3], event)
	}
	return text
}

func streams(events ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, sse(events...))
		w.(http.Flusher).Flush()
	}
}

func answers(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
