package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"colony.example/colony/internal/model/egress"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
)

// maxInFlight bounds a session's model requests, and so how far it can overshoot a cap. Further ones wait their turn.
const maxInFlight = 4

// Session serves the model endpoints and the egress proxy to one box.
type Session struct {
	*egress.Proxy
	gateway *Gateway
	access  Access
	token   string
	slots   chan struct{}

	ctx      context.Context
	cancel   context.CancelFunc
	requests sync.WaitGroup

	counted atomic.Pointer[provider.CountedPrompt] // the latest

	mu       sync.Mutex // also orders new requests with Close
	capped   error
	failure  error
	rejected error
}

// Open starts a session, which the caller must close.
func (g *Gateway) Open(access Access) *Session {
	for _, hook := range []*func(){&access.OnActivity, &access.OnServed} {
		if *hook == nil {
			*hook = func() {}
		}
	}
	s := &Session{gateway: g, access: access, token: "colony-" + rand.Text(), slots: make(chan struct{}, maxInFlight)}
	s.Proxy = g.network.Open(access.Hosts, access.AnyPublicHost, g.config.Log)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Token stands in for the providers' keys until the session is closed.
func (s *Session) Token() string { return s.token }

// Err says why the agent was turned away, if it was: a *money.CapError, or else
// the *fault.Outage or the ledger's failure that met its latest request.
func (s *Session) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.capped, s.failure)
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
	s.cancel()
	s.mu.Unlock()
	s.requests.Wait()
}

func (s *Session) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.admit() {
		s.refuse(w, errors.New("this call has ended"))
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

	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		s.Proxy.ServeHTTP(w, r)
		return
	}
	for _, protocol := range provider.Protocols {
		if r.Method == http.MethodPost && protocol.Serves(r.URL.Path) {
			s.serveModel(w, r, protocol)
			return
		}
	}
	writeError(w, http.StatusNotFound, "not_found_error", "the gateway serves only requests to a model")
}

func (s *Session) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.requests.Add(1)
	return true
}

// onClose arranges for Close to call f. Once release returns, f is not running
// and never will.
func (s *Session) onClose(f func()) (release func()) {
	done := make(chan struct{})
	stop := context.AfterFunc(s.ctx, func() {
		defer close(done)
		f()
	})
	return func() {
		if !stop() {
			<-done
		}
	}
}

// Access is what one session may reach.
type Access struct {
	Account  *run.Account       // nil for no model access
	Protocol *provider.Protocol // nil for any
	// Persistent says that the program repeats a request that gets a 429, whatever else that says.
	Persistent bool
	// Model is the configured model, if there is one. Any other must have a
	// price, and no higher a one: an agent's CLI gives small jobs to a cheaper model.
	Model         string
	Hosts         []string // see egress.Network.Open
	AnyPublicHost bool
	OnActivity    func() // called, perhaps concurrently, as a model's bytes flow; may be nil
	OnServed      func() // likewise, when a provider has begun to answer a request
}

// checkModel keeps an agent from choosing a model that costs more than anyone
// agreed to, or than the ledger would record.
func (a Access) checkModel(model string, prices price.List, e *provider.Endpoint) error {
	rate, priced := prices.Find(model)
	switch agreed, limited := prices.Find(a.Model); {
	case model == a.Model && e != nil && e.Free():
	case !priced:
		return &UnpricedError{model}
	case limited && rate.Exceeds(agreed):
		return fmt.Errorf("the model %s costs more than %s, which `model` is set to", model, a.Model)
	}
	return nil
}

// UnpricedError refuses a model whose spending could not be counted. Its text is Markdown.
type UnpricedError struct{ Model string }

func (e *UnpricedError) Error() string {
	return fmt.Sprintf("The model `%s` has no price, so its spending could not be capped. Choose another `model`, or "+
		"add `%[1]s: {input: 3, output: 15}`, with its real dollars per million tokens, to the file that "+
		"`COLONY_PRICES_FILE` names, and restart Colony.", e.Model)
}
