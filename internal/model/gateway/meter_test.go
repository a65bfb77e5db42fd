package gateway

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"colony.example/colony/internal/model/egress"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/money"
)

func TestWholeResponsesAreMeteredExactly(t *testing.T) {
	crlf := strings.ReplaceAll(sse(openAIEvents...), "\n", "\r\n")
	for name, c := range map[string]struct {
		path     string
		provider money.Provider
		upstream http.HandlerFunc
		body     string
	}{
		"Anthropic stream": {messages, provider.Anthropic.Name, streams(anthropicEvents...), sse(anthropicEvents...)},
		"Anthropic body":   {messages, provider.Anthropic.Name, answers(200, anthropicBody), anthropicBody},
		"OpenAI stream":    {responses, provider.OpenAI.Name, streams(openAIEvents...), sse(openAIEvents...)},
		"OpenAI body":      {responses, provider.OpenAI.Name, answers(200, openAIBody), openAIBody},
		"compressed, with CRLF": {responses, provider.OpenAI.Name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
			w.Header().Set("Content-Encoding", "gzip")
			compressed := gzip.NewWriter(w)
			fmt.Fprint(compressed, crlf)
			compressed.Close()
		}, crlf},
	} {
		t.Run(name, func(t *testing.T) {
			r := modelRig(t, c.upstream)
			equal(t, "body", r.post(c.path, ask).body, c.body)
			e := r.only()
			equal(t, "charge", e.Actual, money.Charge{Provider: c.provider, Model: "model", Usage: usage, Cost: cost})
			if e.Account != account || !e.Estimate.Estimated || e.Estimate.Cost < cost || r.Err() != nil {
				t.Errorf("entry %+v, error %v", e, r.Err())
			}
		})
	}
}

func TestSurcharges(t *testing.T) {
	for name, c := range map[string]struct {
		path, body string
		cost       money.Amount
		estimated  bool
	}{
		"hour-long writes": {
			messages,
			`{"usage":{"cache_creation_input_tokens":30,"cache_creation":{"ephemeral_1h_input_tokens":10},"output_tokens":0}}`,
			20*3 + 10*4, false,
		},
		"compaction": {
			messages, `{"usage":{"output_tokens":1,"iterations":[{"input_tokens":50,"output_tokens":9},{"output_tokens":1}]}}`,
			200, false,
		},
		"fast mode":        {messages, `{"usage":{"output_tokens":10,"speed":"fast"}}`, 600, true},
		"priority":         {responses, `{"service_tier":"priority","usage":{"output_tokens":10}}`, 250, true},
		"a costlier model": {messages, `{"model":"claude-opus-5","usage":{"output_tokens":10}}`, 250, false},
		"a cheaper model":  {messages, `{"model":"claude-haiku-4-5","usage":{"output_tokens":10}}`, 100, false},
		"negative counts":  {messages, `{"usage":{"input_tokens":-1000,"output_tokens":10}}`, 100, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := modelRig(t, answers(200, c.body))
			r.post(c.path, ask)
			if got := r.only().Actual; got.Cost != c.cost || got.Estimated != c.estimated {
				t.Errorf("got %+v, want %d, estimated %t", got, c.cost, c.estimated)
			}
		})
	}
}

func TestUncountedResponsesSettleAtTheirUpperBound(t *testing.T) {
	for name, c := range map[string]struct {
		path     string
		upstream http.HandlerFunc
	}{
		"cut off": {responses, streams(openAIEvents[:2]...)},
		"failed half way": {
			responses, streams(openAIEvents[1], `{"type":"response.failed","response":{"error":{"code":"server_error"}}}`),
		},
		"no usage":        {responses, answers(200, `{"output":"hello"}`)},
		"no output count": {messages, answers(200, `{"usage":{}}`)},
		"not JSON":        {messages, answers(200, "hello")},
		"no answer":       {messages, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		"unknown encoding": {messages, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "br")
			fmt.Fprint(w, anthropicBody)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := modelRig(t, c.upstream)
			r.post(c.path, ask)
			e := r.only()
			equal(t, "charge", e.Actual, e.Estimate)
			if e.Actual.Usage.Output != 1000 || e.Actual.Usage.CacheWrite < int64(len(ask)) {
				t.Errorf("%+v is no upper bound", e.Actual)
			}
		})
	}
}

// The provider sends no more until the agent has had the first events, so this
// also shows that nothing is held back.
func TestAnInterruptedStreamIsPaidFor(t *testing.T) {
	for name, interrupt := range map[string]func(*rig, io.Closer){
		"by the agent": func(_ *rig, body io.Closer) { body.Close() },
		"by Close":     func(r *rig, _ io.Closer) { r.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			stopped := make(chan struct{})
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				streams(anthropicEvents[:2]...)(w, r)
				<-r.Context().Done()
				close(stopped)
			}).URL
			var activity atomic.Int64
			r := newRig(t, Config{Upstreams: anthropicAt(url, "")}, Access{
				Account: &account, OnActivity: func() { activity.Add(1) },
			})
			response, err := http.DefaultClient.Do(r.request(messages, ask))
			check(t, err)
			defer response.Body.Close()
			_, err = io.ReadFull(response.Body, make([]byte, len(sse(anthropicEvents[:2]...))))
			check(t, err)
			interrupt(r, response.Body)
			<-stopped

			bound := usage
			bound.Output = 1000
			equal(t, "charge", r.only().Actual, money.Charge{
				Provider: provider.Anthropic.Name, Model: "model", Usage: bound, Cost: 11_100, Estimated: true,
			})
			if activity.Load() < 2 || r.Err() != nil {
				t.Errorf("%d signs of activity, error %v", activity.Load(), r.Err())
			}
		})
	}
}

func TestAnUnfinishedResponseIsBoundedByHowLongItRan(t *testing.T) {
	const limit, burst = 1_000_000, 500_000
	long := strings.Repeat("a", burst)
	for name, c := range map[string]struct {
		path           string
		stream, hangUp bool
		events         []string
		least, most    int64
	}{
		"a stream that is cut":        {responses, true, false, openAIEvents[:2], outputMargin, burst},
		"a stream that is hung up on": {messages, true, true, anthropicEvents[:2], outputMargin, burst},
		"a body that is cut":          {messages, false, false, nil, outputMargin, burst},
		"a body that is hung up on":   {messages, false, true, nil, limit, limit},
		"a burst from OpenAI": {
			responses, true, false, []string{`{"type":"response.output_text.delta","delta":"` + long + `"}`}, burst, limit - 1,
		},
		"a burst from Anthropic": {
			messages, true, false,
			[]string{`{"type":"content_block_delta","delta":{"text":"` + long + `"}}`}, burst, limit - 1,
		},
		"a count that was reported": {
			messages, true, false,
			[]string{`{"type":"message_start","message":{"usage":{"output_tokens":500000}}}`}, burst, limit - 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var r *rig
			r = modelRig(t, func(w http.ResponseWriter, request *http.Request) {
				streams(c.events...)(w, request)
				if c.hangUp {
					r.Close()
				}
			})
			body := fmt.Sprintf(`{"model":"model","stream":%t,"max_tokens":%d,"max_output_tokens":%[2]d}`, c.stream, limit)
			r.post(c.path, body)
			e := r.only()
			equal(t, "what a crash would have left", e.Estimate.Usage.Output, limit)
			if got := e.Actual.Usage.Output; got < c.least || got > c.most || !e.Actual.Estimated {
				t.Errorf("got %+v, want an estimate of %d to %d tokens of output", e.Actual, c.least, c.most)
			}
		})
	}
	for _, body := range []string{`{"model":"model"}`, `{"model":"gpt-5.5","service_tier":"priority"}`} {
		equal(t, "ten seconds' output for "+body, newExchange(t, body).maxOutput(10*time.Second), 42_000)
	}
}

func newExchange(t *testing.T, body string) *exchange {
	request, err := provider.Responses.Parse("", []byte(body))
	check(t, err)
	return &exchange{
		Endpoint: &provider.Endpoint{Provider: provider.OpenAI}, ctx: t.Context(), request: request,
		session: &Session{gateway: &Gateway{config: Config{Prices: price.BuiltIn()}}},
	}
}

func TestAStreamThatIsCutAfterHalfAMinuteCostsCents(t *testing.T) {
	x := newExchange(t, `{"model":"gpt-5.5","stream":true}`)
	if got := x.charge(x.maxOutput(32 * time.Second)); got.Cost > money.Dollar || got.Usage.Output < 32*300 {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAConversationThatIsContinuedKeepsItsCount(t *testing.T) {
	long := `{"type":"message","content":"` + strings.Repeat("a", 100_000) + `"}`
	for name, c := range map[string]struct {
		next        string
		least, most int64
	}{
		"continued":      {`"model":"model","input":[` + long + `,{"type":"message"}]`, 600, 3000},
		"at length":      {`"model":"model","input":[` + long + `,` + long + `]`, 100_600, 103_000},
		"rewritten":      {`"model":"model","input":[{"type":"message"},` + long + `]`, 100_000, 103_000},
		"to another one": {`"model":"gpt-5","input":[` + long + `,{"type":"message"}]`, 100_000, 103_000},
	} {
		t.Run(name, func(t *testing.T) {
			upstream, _ := failsFirst(1, streams(openAIEvents...), streams(openAIEvents[:2]...))
			r := modelRig(t, upstream)
			r.post(responses, `{"model":"model","input":[`+long+`]}`)
			r.post(responses, `{`+c.next+`}`)
			if got := r.ledger.all()[1].Actual.Usage.CacheWrite; got < c.least || got > c.most {
				t.Errorf("its prompt is booked at %d tokens, want %d to %d", got, c.least, c.most)
			}
		})
	}
}

func TestALoginsTokensArePricedUnlessItNamesACost(t *testing.T) {
	for named, want := range map[money.Amount]money.Amount{0: cost, 7: 7} {
		r := newRig(t, Config{}, Access{})
		settle, err := r.gateway.Admit(t.Context(), account, provider.Anthropic.Name, "model")
		check(t, err)
		check(t, settle(money.Charge{Usage: usage, Cost: named}))
		equal(t, "cost", r.only().Actual.Cost, want)
	}
}

func TestAModelOnThisMachineIsFree(t *testing.T) {
	upstream := serve(t, answers(200, strings.Replace(anthropicBody, `"model":"model",`, "", 1)))
	// Whatever the name, every connection goes to that server.
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, upstream.Listener.Addr().String())
	}
	for name, c := range map[string]struct {
		upstream provider.Upstream
		model    string
		free     bool
	}{
		"with no key": {provider.Upstream{BaseURL: upstream.URL}, "qwen3-coder:30b", true},
		"with Ollama's stand-in": {
			provider.Upstream{BaseURL: "http://localhost:11434", Key: "ollama"}, "qwen3-coder:30b", true,
		},
		"unless it has a price":         {provider.Upstream{BaseURL: upstream.URL}, "model", false},
		"unless the server has a key":   {provider.Upstream{BaseURL: upstream.URL, Key: realKey}, "qwen3-coder:30b", false},
		"unless the server is not here": {provider.Upstream{BaseURL: "http://models.example.com"}, "qwen3-coder:30b", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Config{
				Upstreams: anthropicAt(c.upstream.BaseURL, c.upstream.Key), Network: egress.Config{Dial: dial},
			}, Access{Account: &account, Model: c.model})
			if reply := r.post(messages, `{"model":"`+c.model+`"}`); !c.free && c.model != "model" {
				equal(t, "refused", reply.stopsAgents() && len(r.ledger.all()) == 0, true)
				return
			}
			got := r.only()
			equal(t, "tokens", got.Actual.Usage, usage)
			equal(t, "free", got.Estimate.Cost+got.Actual.Cost == 0 && !got.Actual.Estimated, c.free)
		})
	}
}
