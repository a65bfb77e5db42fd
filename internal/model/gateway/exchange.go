package gateway

import (
	"bytes"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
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
	*endpoint
	session  *Session
	ctx      context.Context
	request  *provider.Request
	entry    int64
	began    time.Time
	response provider.Response
	settled  bool
}

func (s *Session) serveModel(w http.ResponseWriter, r *http.Request, e *endpoint) {
	ctx := r.Context()
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		panic(http.ErrAbortHandler)
	}
	req, err := s.accept(w, r, e)
	if err != nil {
		s.record(&s.rejected, err)
		refuse(w, err)
		return
	}
	s.counted.Load().Tighten(req)
	s.forwardWithRetries(w, r, e, req)
}

// forward answers the agent, unless it meets an outage that may pass and has sent the agent nothing yet.
func (x *exchange) forward(w http.ResponseWriter, r *http.Request) (retryable *fault.Outage) {
	if err := x.reserve(); err != nil {
		refuse(w, err)
		return nil
	}
	x.began = time.Now()
	defer x.settle()
	x.session.access.OnActivity()
	response, err := x.send(r)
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

func (s *Session) accept(w http.ResponseWriter, r *http.Request, e *endpoint) (*provider.Request, error) {
	switch bearer := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case !s.isToken(r.Header.Get("X-Api-Key")) && !s.isToken(bearer):
		return nil, errors.New("the request lacks this call's token")
	case s.access.Account == nil:
		return nil, errors.New("this command may not use a model")
	case s.access.Provider != "" && s.access.Provider != e.Name:
		return nil, fmt.Errorf("this call may use %s, but not %s", s.access.Provider, e.Name)
	case !e.Ready():
		return nil, fmt.Errorf("the server has no key for %s", e.Name)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err != nil {
		return nil, fmt.Errorf("the request is incomplete, or larger than %d MiB", maxRequest>>20)
	}
	req, err := e.Parse(body)
	if err != nil {
		return nil, err
	}
	return req, s.access.checkModel(req.Model, e)
}

func (s *Session) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(s.token)) == 1
}

// hungUp reports whether the agent or Colony has ended the exchange.
func (x *exchange) hungUp() bool { return x.ctx.Err() != nil }

// send builds the provider's request from nothing but the allowed parts of the agent's.
func (x *exchange) send(from *http.Request) (*http.Response, error) {
	target := *x.url
	if query := target.Query(); from.URL.Query().Get("beta") == "true" {
		query.Set("beta", "true")
		target.RawQuery = query.Encode()
	}
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(x.ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) }, // the client retries only what it has not sent
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(x.request.Body))
	if err != nil {
		return nil, err
	}
	for _, name := range x.Headers {
		if values := from.Header.Values(name); values != nil {
			r.Header[name] = values
		}
	}
	r.Header.Set("Content-Type", "application/json")
	x.Authorize(r, x.Upstream)
	response, err := x.session.gateway.client.Do(r)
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
func (s *Session) forwardWithRetries(w http.ResponseWriter, r *http.Request, e *endpoint, req *provider.Request) {
	pauses := retry.WithJitterPercent(25, retry.NewExponential(s.gateway.config.FirstPause))
	pauses = retry.WithMaxDuration(longestWait, retry.WithMaxRetries(6, pauses))
	for {
		x := &exchange{endpoint: e, session: s, ctx: r.Context(), request: req}
		outage := x.forward(w, r)
		if outage == nil {
			return
		}
		pause, enough := pauses.Next()
		if enough || outage.RetryAfter > longestWait {
			refuse(w, outage) // or the agent's own retries would each wait as long again
			return
		}
		select {
		case <-time.After(max(pause, outage.RetryAfter)):
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		}
	}
}
