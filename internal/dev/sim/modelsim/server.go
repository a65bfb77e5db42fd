// Package modelsim is a scripted model provider on loopback, for tests and the
// benchmark. It speaks the makers' protocols, directly and as the clouds serve them, well
// enough that the real agent programs run their real tools.
package modelsim

import (
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
)

// Server is a running provider. Its fields are read-only.
type Server struct {
	URL string // Anthropic's and Gemini's base URL; OpenAI's is URL + "/v1"
	Key string // the only API key it accepts; it begins each secret that the server hands out

	script Script
	http   *http.Server

	mu       sync.Mutex
	requests []Request
	usage    map[string]Usage
	cache    cache // nil unless it bills by bytes
}

// Usage counts tokens. Input leaves out those written to or read from the cache.
type Usage struct {
	Input, CacheWrite, CacheRead, Output int64
}

// PerResponse is what every response reports, until BillByBytes. No count is a small
// multiple or sum of the others, so a meter that mixes them up gets a wrong total.
var PerResponse = Usage{Input: 1009, CacheWrite: 2213, CacheRead: 5003, Output: 307}

// Start serves a script. Like httptest.NewServer, it panics if it cannot listen.
func Start(script Script) *Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(fmt.Errorf("starting the model simulator: %w", err))
	}
	s := &Server{
		URL: "http://" + listener.Addr().String(), Key: "sk-sim-" + rand.Text(), script: script, usage: map[string]Usage{},
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", s.converse(parseMessages))
	mux.Handle("POST /v1/responses", s.converse(parseResponses))
	mux.Handle("POST /v1/chat/completions", s.converse(parseChat))
	mux.HandleFunc("POST /v1beta/models/{call}", s.serveGemini)
	s.http = &http.Server{Handler: s.withClouds(s.authenticate(mux, "X-Api-Key", "X-Goog-Api-Key"))}
	go s.http.Serve(listener) //nolint:errcheck // It returns only once Close has closed it.
	return s
}

// Close stops the server and drops its connections, hanging ones too.
func (s *Server) Close() { s.http.Close() }

// Requests returns every request that the script was asked about, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Usage returns the totals of all complete responses, by model.
func (s *Server) Usage() map[string]Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.usage)
}

// authenticate takes the key in one of some headers, or as a bearer token.
func (s *Server) authenticate(next http.Handler, headers ...string) http.Handler {
	return admit(next, func(r *http.Request) bool {
		return bears(r, s.Key) || slices.ContainsFunc(headers, func(name string) bool { return r.Header.Get(name) == s.Key })
	})
}

func bears(r *http.Request, token string) bool {
	return r.Header.Get("Authorization") == "Bearer "+token
}

func admit(next http.Handler, known func(*http.Request) bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if known(r) {
			next.ServeHTTP(w, r)
		} else {
			writeError(w, http.StatusUnauthorized, "invalid API key")
		}
	})
}

// A conversation is a request in one of the protocols.
type conversation interface {
	request() Request
	respond(step Step, bill func(output []byte) Usage) response
}

func (s *Server) converse(parse func(body []byte) (conversation, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		c, err := parse(body)
		if err != nil {
			writeError(w, http.StatusBadRequest, err.Error())
			return
		}
		request := c.request()
		request.Turn, request.Header = len(request.ToolResults), r.Header.Clone()
		s.record(request)

		switch step := s.script(request); step.kind {
		case stepFail:
			for name, values := range step.header {
				w.Header()[http.CanonicalHeaderKey(name)] = values
			}
			writeError(w, step.status, step.text)
		case stepHang:
			<-r.Context().Done()
			panic(http.ErrAbortHandler)
		case stepCut:
			begun := c.respond(Text("Half an answer"), func([]byte) Usage { return PerResponse })
			begun.parts = begun.parts[:len(begun.parts)/2]
			begun.write(w)
			panic(http.ErrAbortHandler)
		default:
			c.respond(step, func(output []byte) Usage { return s.charge(request, body, output) }).write(w)
		}
	}
}

func (s *Server) record(r Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
}

// BillByBytes has the server count a token for every four bytes, and keep a prompt cache, which starts empty.
func (s *Server) BillByBytes() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cache = cache{}
}

func (s *Server) charge(r Request, body, output []byte) Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	used, total := PerResponse, s.usage[r.Model]
	if s.cache != nil {
		used = s.cache.bill(r, body)
		used.Output = tokens(len(output))
	}
	if r.Provider == Gemini { // which has no price for a write
		used.Input, used.CacheWrite = used.Input+used.CacheWrite, 0
	}
	total.Input += used.Input
	total.CacheWrite += used.CacheWrite
	total.CacheRead += used.CacheRead
	total.Output += used.Output
	s.usage[r.Model] = total
	return used
}
