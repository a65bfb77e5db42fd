package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/fault"
)

func (x *exchange) relayError(w http.ResponseWriter, response *http.Response) (retryable *fault.Outage) {
	x.response = unspent
	x.settle()
	failure, body := provider.ReadFailure(response.Body)
	outage := x.noteOutage(failure, response.StatusCode, retryAfter(response.Header.Get("Retry-After")))
	switch {
	case transient(outage) && response.Header.Get("X-Should-Retry") != "false":
		return outage
	case outage != nil:
		x.session.refuse(w, outage)
	case response.StatusCode < http.StatusBadRequest:
		writeError(w, http.StatusBadGateway, "api_error", "the provider's base URL redirects")
	default:
		x.writeHeader(w, response)
		_, _ = w.Write(x.redact(body))
	}
	return nil
}

// transient tells the outages that end by themselves from those that need the operator.
func transient(outage *fault.Outage) bool {
	return outage != nil && (errors.Is(outage, provider.ErrRate) || errors.Is(outage, provider.ErrDown))
}

// noteOutage records what a provider's error means for the session. It returns nil if the request itself was at fault.
// The status is 0 for an error within a response.
func (x *exchange) noteOutage(failure provider.Failure, status int, wait time.Duration) *fault.Outage {
	cause := failure.Cause(status)
	if cause == nil {
		x.session.record(&x.session.failure, nil)
		return nil
	}
	if status != 0 {
		cause = fmt.Errorf("%w (HTTP %d)", cause, status)
	}
	return x.outage(cause, wait)
}

func (x *exchange) outage(cause error, wait time.Duration) *fault.Outage {
	outage := &fault.Outage{Service: string(x.Name), RetryAfter: wait, Err: cause}
	x.session.record(&x.session.failure, outage)
	return outage
}

// lost settles an exchange whose connection failed. That is an outage, unless
// it was the agent or Colony that hung up.
func (x *exchange) lost(cause error) *fault.Outage {
	hungUp := x.hungUp()
	x.settle()
	if hungUp {
		return nil
	}
	if wrapped, ok := errors.AsType[*url.Error](cause); ok {
		cause = wrapped.Err // the URL may hold a credential
	}
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = errors.New("its response was cut off")
	}
	return x.outage(cause, 0)
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

// refuse sends the one reply at which both Claude Code and Codex stop at once. At any other, one of them retries, waits
// or tries another model. The programs that would repeat even that one stop at a 400.
func (s *Session) refuse(w http.ResponseWriter, reason error) {
	w.Header().Set("X-Should-Retry", "false")
	if s.access.Persistent {
		writeError(w, http.StatusBadRequest, "invalid_request_error", reason.Error())
	} else {
		writeError(w, http.StatusTooManyRequests, "insufficient_quota", reason.Error())
	}
}

func writeError(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(provider.Refusal(kind, message).Body())
}
