package gateway

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

const (
	maxRequest    = 32 << 20
	ledgerTimeout = time.Minute
)

// An exchange is one model request that the ledger has admitted.
type exchange struct {
	*endpoint
	session *Session
	ctx     context.Context
	request *request
	entry   int64
	began   time.Time
	reading reading
	settled bool
}

func (s *Session) serveModel(w http.ResponseWriter, r *http.Request, e *endpoint) {
	ctx := r.Context()
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		panic(http.ErrAbortHandler)
	}
	req, err := s.accept(w, r, e)
	if err != nil {
		s.record(&s.rejected, err)
		refuse(w, err)
		return
	}
	s.counted.Load().tighten(req)
	s.persist(w, r, e, req)
}

// forward answers the agent, unless it meets an outage that may pass and has sent the agent nothing yet.
func (x *exchange) forward(w http.ResponseWriter, r *http.Request) (passing *run.OutageError) {
	if err := x.reserve(); err != nil {
		refuse(w, err)
		return nil
	}
	x.began = time.Now()
	defer x.settle()
	x.session.active()
	response, err := x.send(r)
	if err != nil {
		// One that may have reached the model is booked at its estimate, so repeating it is the agent's choice.
		if outage := x.lost(err); outage != nil && x.reading == unspent {
			return outage
		}
		writeError(w, http.StatusBadGateway, "api_error", "the provider did not answer")
		return nil
	}
	defer response.Body.Close()
	return x.relay(w, response)
}

func (s *Session) accept(w http.ResponseWriter, r *http.Request, e *endpoint) (*request, error) {
	switch {
	case !s.isToken(r.Header.Get("X-Api-Key")) && !s.isToken(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
		return nil, errors.New("the request lacks this call's token")
	case s.grant.Account == nil:
		return nil, errors.New("this command may not use a model")
	case s.grant.Provider != "" && s.grant.Provider != e.provider:
		return nil, fmt.Errorf("this call may use %s, but not %s", s.grant.Provider, e.provider)
	case !e.ready():
		return nil, fmt.Errorf("the server has no key for %s", e.provider)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err != nil {
		return nil, fmt.Errorf("the request is incomplete, or larger than %d MiB", maxRequest>>20)
	}
	req, err := e.parse(body)
	if err != nil {
		return nil, err
	}
	return req, s.grant.checkModel(req.model, e)
}

func (s *Session) isToken(text string) bool {
	return subtle.ConstantTimeCompare([]byte(text), []byte(s.token)) == 1
}

func (s *Session) active() {
	if s.grant.OnActivity != nil {
		s.grant.OnActivity()
	}
}

func (s *Session) served() {
	if s.grant.OnServed != nil {
		s.grant.OnServed()
	}
}

// reserve returns an error that is fit for the agent to see.
func (x *exchange) reserve() (err error) {
	s := x.session
	ctx, cancel := x.ledgerContext()
	defer cancel()
	x.entry, err = s.gateway.ledger.Reserve(ctx, *s.grant.Account, x.charge(x.request.output))
	if err == nil {
		return nil
	}
	if capped, ok := errors.AsType[*money.CapError](err); ok {
		s.record(&s.capped, capped)
		return capped
	}
	s.record(&s.fault, fmt.Errorf("recording a model request: %w", err))
	return errors.New("the request could not be recorded")
}

// ledgerContext outlasts the request, so that no entry is left half made.
func (x *exchange) ledgerContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(x.ctx), ledgerTimeout)
}

func (x *exchange) charge(maxOutput int64) money.Charge {
	return x.reading.charge(x.protocol, x.request, maxOutput, x.prices)
}

// maxOutput is the most that the model can have written, now that the exchange is over.
func (x *exchange) maxOutput() int64 {
	if x.hungUp() && !x.request.streamed {
		// With nothing to send until the end, the provider may not notice, and finish.
		return x.request.output
	}
	return min(x.request.output, x.reading.outputWithin(time.Since(x.began), x.request))
}

// hungUp reports whether the agent or Colony has ended the exchange.
func (x *exchange) hungUp() bool { return x.ctx.Err() != nil }

// settle is called before the agent is sent the end of a response, so that its
// next request meets a ledger that is up to date.
func (x *exchange) settle() {
	if x.settled {
		return
	}
	x.settled = true
	if counted := x.reading.prompt(); x.reading.counted && counted > 0 {
		x.session.counted.Store(countPrompt(x.request, counted))
	}
	ctx, cancel := x.ledgerContext()
	defer cancel()
	if err := x.session.gateway.ledger.Settle(ctx, x.entry, x.charge(x.maxOutput())); err != nil {
		x.session.gateway.log.ErrorContext(ctx, "a model request stays in the ledger at its estimate", "entry", x.entry, "error", err)
	}
}
