package gateway

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/model/egress"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/money"
)

func TestTheProviderSeesOnlyWhatIsAllowed(t *testing.T) {
	for name, c := range map[string]struct {
		path      string
		upstream  provider.Upstream
		uri, body string
		header    http.Header
	}{
		"Anthropic": {messages, provider.Upstream{Key: realKey}, "/base/v1/messages?beta=true",
			`{"max_tokens":1,"model":"model"}`,
			http.Header{"X-Api-Key": {realKey}, "Anthropic-Beta": {"sent"}}},
		"a company's gateway": {messages, provider.Upstream{Key: realKey, Bearer: true}, "/base/v1/messages?beta=true",
			`{"max_tokens":1,"model":"model"}`,
			http.Header{"Authorization": {"Bearer " + realKey}, "Anthropic-Beta": {"sent"}}},
		"OpenAI": {responses, provider.Upstream{Key: realKey}, "/base/responses?beta=true", `{"model":"model","store":false}`,
			http.Header{"Authorization": {"Bearer " + realKey}, "Originator": {"sent"}}},
		"no key": {responses, provider.Upstream{}, "/base/responses?beta=true", `{"model":"model","store":false}`,
			http.Header{"Originator": {"sent"}}},
	} {
		t.Run(name, func(t *testing.T) {
			c.upstream.BaseURL = serve(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				equal(t, "body", strings.TrimSpace(string(body)), c.body)
				equal(t, "URI", r.RequestURI, c.uri)
				equal(t, "encoding", r.Header.Get("Accept-Encoding"), "gzip")
				for _, routine := range []string{"Accept-Encoding", "Content-Length", "Content-Type", "User-Agent"} {
					r.Header.Del(routine)
				}
				equal(t, "header", r.Header, c.header)
				w.Header().Set("Openai-Organization", "the operator's")
			}).URL + "/base/"
			r := newRig(t, Config{
				Upstreams: provider.Upstreams{"anthropic": c.upstream, "openai": c.upstream},
			}, Access{Account: &account})
			request := r.request(c.path+"?stream=false&beta=true",
				`{"model":"other","model":"model","MODEL":"other","max_tokens":9,"max_tokens":1,
				"store":true,"Background":true,"MCP_servers":[{}],
"Tools":[{"type":"web_search"}],"api_base":"http://elsewhere.test"}`)
			request.Header.Set("X-Api-Key", r.Token())
			for _, name := range []string{
				"Anthropic-Beta", "Originator", "X-Codex-Exclude", "Openai-Project", "Accept-Encoding", "Cookie",
			} {
				request.Header.Set(name, "sent")
			}
			got := do(http.DefaultClient, request)
			if got.status != http.StatusOK || got.header.Get("Openai-Organization") != "" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestWhoIsRefused(t *testing.T) {
	var forwarded atomic.Int64
	cfg := Config{Upstreams: anthropicAt(serve(t, func(http.ResponseWriter, *http.Request) { forwarded.Add(1) }).URL, "")}
	agent, gate := newRig(t, cfg, Access{Account: &account}), newRig(t, cfg, Access{})
	ended := newRig(t, cfg, Access{Account: &account})
	ended.Close()
	borrowed, bare := agent.request(messages, ask), agent.request(messages, ask)
	borrowed.Header.Set("Authorization", "Bearer "+gate.Token())
	bare.Header.Del("Authorization")

	for name, request := range map[string]*http.Request{
		"another session's token": borrowed,
		"no token":                bare,
		"no account":              gate.request(messages, ask),
		"a closed session":        ended.request(messages, ask),
		"a provider with no key":  agent.request(responses, ask),
		"too large":               agent.request(messages, ask+strings.Repeat(" ", maxRequest)),
	} {
		if got := do(http.DefaultClient, request); !got.stopsAgents() {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	for _, path := range []string{
		"/", messages + "/batches", messages + "/../files", responses + "/resp_1", provider.Responses.Mount + "/files",
	} {
		equal(t, path, agent.post(path, ask).status, http.StatusNotFound)
	}
	equal(t, "forwarded", forwarded.Load(), 0)
	agent.post(messages, ask)
	equal(t, "forwarded with all in order", forwarded.Load(), 1)
	equal(t, "ready", []bool{
		agent.gateway.Endpoint(provider.Messages) != nil, agent.gateway.Endpoint(provider.Responses) != nil,
	}, []bool{true, false})
}

func TestACapStopsTheNextRequest(t *testing.T) {
	r := modelRig(t, streams(anthropicEvents...))
	r.ledger.limit = 2 * cost
	for range 2 {
		equal(t, "status", r.post(messages, ask).status, http.StatusOK)
	}
	got := r.post(messages, ask)
	_, capped := errors.AsType[*money.CapError](r.Err())
	if !capped || !got.stopsAgents() || !strings.Contains(got.body, "its cap") {
		t.Errorf("got %+v and %v", got, r.Err())
	}
}

func TestNothingIsForwardedUnrecorded(t *testing.T) {
	r := modelRig(t, func(http.ResponseWriter, *http.Request) { t.Error("forwarded") })
	r.ledger.broken = errors.New("disk full")
	got := r.post(messages, ask)
	if !got.stopsAgents() || strings.Contains(got.body, "disk") || !errors.Is(r.Err(), r.ledger.broken) {
		t.Errorf("got %+v and %v", got, r.Err())
	}
}

func TestAFailureToSettleGoesToTheGivenLog(t *testing.T) {
	var log strings.Builder
	r := newRig(t, Config{
		Upstreams: anthropicAt(serve(t, answers(200, anthropicBody)).URL, ""), Log: slog.New(slog.NewJSONHandler(&log, nil)),
	}, Access{Account: &account})
	r.ledger.stuck = errors.New("disk full")
	r.post(messages, ask)
	r.Close()
	if !strings.Contains(log.String(), `"error":"disk full"`) {
		t.Errorf("the log holds %q", log.String())
	}
}

func TestAFloodOvershootsOnlyByTheRequestsInFlight(t *testing.T) {
	arrived, answer := make(chan struct{}, 100), make(chan struct{})
	r := modelRig(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived <- struct{}{}
		<-answer
		fmt.Fprint(w, anthropicBody)
	})
	r.ledger.limit = 1
	var flood sync.WaitGroup
	for range 10 * maxInFlight {
		flood.Go(func() { r.post(messages, ask) })
	}
	for range maxInFlight {
		<-arrived
	}
	close(answer)
	flood.Wait()
	equal(t, "requests paid for", len(r.ledger.all()), maxInFlight)
}

func TestCloseDoesNotWaitForAStalledAgent(t *testing.T) {
	r := modelRig(t, answers(200, anthropicBody))
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	check(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: x\r\nX-Api-Key: %s\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n",
		messages, r.Token())
	_, err = conn.Read(make([]byte, 1)) // the gateway is now waiting for the body
	check(t, err)
	r.Close()
	equal(t, "entries", len(r.ledger.all()), 0)
}

func TestNewRefusesBadSettings(t *testing.T) {
	for want, cfg := range map[string]Config{
		"base URL for openai": {Upstreams: provider.Upstreams{"openai": {BaseURL: "user:password@localhost:11434"}}},
		`"10.0.0.0/33"`:       {Network: egress.Config{AllowPrivate: []string{"10.0.0.0/33"}}},
	} {
		_, err := New(cfg, &ledger{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "password") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCloseCutsTunnels(t *testing.T) {
	host := strings.TrimPrefix(serve(t, answers(200, "")).URL, "http://")
	r := newRig(t, Config{Network: egress.Config{AllowPrivate: []string{host}}}, Access{Hosts: []string{host}})
	connect := func() (net.Conn, string) {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
		check(t, err)
		t.Cleanup(func() { conn.Close() })
		fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: x\r\n\r\n", host)
		start := make([]byte, len("HTTP/1.1 200"))
		_, err = io.ReadFull(conn, start)
		check(t, err)
		return conn, string(start)
	}
	tunnel, before := connect()
	r.Close()
	_, err := io.ReadAll(tunnel)
	check(t, err)
	_, after := connect()
	equal(t, "answers", []string{before, after}, []string{"HTTP/1.1 200", "HTTP/1.1 429"})
	equal(t, "used", r.Used(), []string{host})
}
