package gateway

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sethvargo/go-retry"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/fault"
)

const (
	maxRequest    = 32 << 20
	ledgerTimeout = time.Minute
)

// An exchange is one model request that the ledger has admitted.
type exchange struct {
	*provider.Endpoint
	session  *Session
	ctx      context.Context
	request  *provider.Request
	entry    int64
	began    time.Time
	sent     http.Header
	response provider.Response
	settled  bool
}

func (s *Session) serveModel(w http.ResponseWriter, r *http.Request, protocol *provider.Protocol) {
	ctx := r.Context()
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		panic(http.ErrAbortHandler)
	}
	req, err := s.accept(w, r, protocol)
	if err != nil {
		s.record(&s.rejected, err)
		s.refuse(w, err)
		return
	}
	s.counted.Load().Tighten(req)
	s.forwardWithRetries(w, r, req)
}

// forward answers the agent, unless it meets an outage that may pass and has sent the agent nothing yet.
func (x *exchange) forward(w http.ResponseWriter, r *http.Request) (retryable *fault.Outage) {
	request, err := x.NewRequest(x.ctx, x.request, r)
	if err != nil {
		// The library's own words may name an account, and so are only for the operator.
		x.session.gateway.config.Log.Error("no request can be made", "provider", x.Name, "error", err)
		x.session.refuse(w, x.outage(provider.ErrIdentity, 0))
		return nil
	}
	if err := x.reserve(); err != nil {
		x.session.refuse(w, err)
		return nil
	}
	x.began = time.Now()
	defer x.settle()
	x.session.access.OnActivity()
	response, err := x.send(request)
	if err != nil {
		// One that may have reached the model is charged at its estimate, so repeating it is the agent's choice.
		if outage := x.lost(err); outage != nil && x.response == unspent {
			return outage
		}
		writeError(w, http.StatusBadGateway, "api_error", "the provider did not answer")
		return nil
	}
	defer response.Body.Close()
	return x.relay(w, response)
}

func (s *Session) accept(w http.ResponseWriter, r *http.Request, p *provider.Protocol) (*provider.Request, error) {
	bearer, e := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), s.gateway.Endpoint(p)
	switch {
	case !slices.ContainsFunc([]string{bearer, r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key")}, s.isToken):
		return nil, errors.New("the request lacks this call's token")
	case s.access.Account == nil:
		return nil, errors.New("this command may not use a model")
	case s.access.Protocol != nil && s.access.Protocol != p:
		return nil, fmt.Errorf("this call may use %s, but not %s", s.access.Protocol.Name, p.Name)
	case e == nil:
		return nil, fmt.Errorf("the server has no key for %s", p.Maker)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err != nil {
		return nil, fmt.Errorf("the request is incomplete, or larger than %d MiB", maxRequest>>20)
	}
	req, err := p.Parse(r.URL.Path, body)
	if err != nil {
		return nil, err
	}
	return req, s.access.checkModel(req.Model, s.gateway.config.Prices, e)
}

func (s *Session) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(s.token)) == 1
}

// hungUp reports whether the agent or Colony has ended the exchange.
func (x *exchange) hungUp() bool { return x.ctx.Err() != nil }

func (x *exchange) send(r *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(x.ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) }, // the client retries only what it has not sent
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	x.sent = r.Header
	response, err := x.Do(r.WithContext(ctx))
	if err != nil && !connected.Load() {
		x.response = unspent
	}
	return response, err
}

// longestWait is how long the gateway rides out an outage, and the longest Retry-After that it sits out. Past that, the
// call ends, and its run waits without a worker.
const longestWait = time.Minute

// forwardWithRetries repeats a request until the provider takes it. The agent programs give up within seconds, which
// would throw away a whole conversation. Each try has its own entry in the ledger, and meets the caps.
func (s *Session) forwardWithRetries(w http.ResponseWriter, r *http.Request, req *provider.Request) {
	pauses := retry.WithJitterPercent(25, retry.NewExponential(s.gateway.config.FirstPause))
	pauses = retry.WithMaxDuration(longestWait, retry.WithMaxRetries(6, pauses))
	for {
		x := &exchange{Endpoint: s.gateway.Endpoint(req.Protocol), session: s, ctx: r.Context(), request: req}
		outage := x.forward(w, r)
		if outage == nil {
			return
		}
		pause, enough := pauses.Next()
		if enough || outage.RetryAfter > longestWait {
			s.refuse(w, outage) // or the agent's own retries would each wait as long again
			return
		}
		select {
		case <-time.After(max(pause, outage.RetryAfter)):
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
}
