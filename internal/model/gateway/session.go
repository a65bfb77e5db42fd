package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxInFlight bounds a session's model requests, and so how far it can
	// overshoot a cap. Further ones wait their turn.
	maxInFlight = 4
	// The lists of hosts are published, and sandboxed code chooses their contents.
	maxUsed    = 200
	maxRefused = 20
)

// Session serves the model endpoints and the egress proxy to one box.
type Session struct {
	gateway *Gateway
	grant   Access
	token   string
	turns   chan struct{}

	life     context.Context
	end      context.CancelFunc
	requests sync.WaitGroup

	used, refused hostSet
	counted       atomic.Pointer[countedPrompt] // the latest

	mu       sync.Mutex // also orders new requests with Close
	capped   error
	fault    error
	rejected error
}

// Open starts a session, which the caller must close.
func (g *Gateway) Open(grant Access) *Session {
	life, end := context.WithCancel(context.Background())
	return &Session{
		gateway: g,
		grant:   grant,
		token:   "colony-" + rand.Text(),
		turns:   make(chan struct{}, maxInFlight),
		life:    life,
		end:     end,
		used:    hostSet{limit: maxUsed},
		refused: hostSet{limit: maxRefused},
	}
}

// Token stands in for the providers' keys until the session is closed.
func (s *Session) Token() string { return s.token }

// Used lists the hosts that were reached, sorted, as Grant.Hosts takes them.
func (s *Session) Used() []string { return s.used.sorted() }

// Refused lists the hosts that were asked for and not allowed, like Used.
func (s *Session) Refused() []string { return s.refused.sorted() }

// Err says why the agent was turned away, if it was: a *run.CapError, or else
// the *run.OutageError or the ledger's failure that met its latest request.
func (s *Session) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.capped != nil {
		return s.capped
	}
	return s.fault
}

// Rejected says what was wrong with the last model request that the gateway
// would not forward, if any. It explains a failed agent, since Codex reports
// every refusal as an exhausted quota.
func (s *Session) Rejected() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rejected
}

func (s *Session) record(field *error, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*field = err
}

// Close ends the token, the tunnels and the requests in flight, and returns
// once all of those are settled.
func (s *Session) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.requests.Wait()
}

func (s *Session) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.admit() {
		refuse(w, errors.New("this call has ended"))
		return
	}
	defer s.requests.Done()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer s.onClose(func() {
		cancel()
		// A client that neither reads nor writes must not hold up Close.
		conn := http.NewResponseController(w)
		_, _ = conn.SetReadDeadline(time.Now()), conn.SetWriteDeadline(time.Now())
	})()
	r = r.WithContext(ctx)

	switch e := s.gateway.endpoints[r.URL.Path]; {
	case r.Method == http.MethodConnect:
		s.tunnel(w, r)
	case r.URL.IsAbs():
		s.fetch(w, r)
	case r.Method == http.MethodPost && e != nil:
		s.serveModel(w, r, e)
	default:
		writeError(w, http.StatusNotFound, "not_found_error", "the gateway serves only the Messages and Responses endpoints")
	}
}

func (s *Session) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.requests.Add(1)
	return true
}

// onClose arranges for Close to call f. Once release returns, f is not running
// and never will.
func (s *Session) onClose(f func()) (release func()) {
	done := make(chan struct{})
	stop := context.AfterFunc(s.life, func() {
		defer close(done)
		f()
	})
	return func() {
		if !stop() {
			<-done
		}
	}
}
