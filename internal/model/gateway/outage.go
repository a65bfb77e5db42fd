package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"colony.example/colony/internal/run"
)

// The causes of an outage. They stand in for the provider's own words, which
// may quote the key or the agent.
var (
	errKey   = errors.New("it rejected the key")
	errQuota = errors.New("the account's quota or credit is used up")
	errRate  = errors.New("it is limiting requests")
	errDown  = errors.New("it is overloaded or failing")
)

func (x *exchange) relayError(w http.ResponseWriter, response *http.Response) (passing *run.OutageError) {
	x.reading = unspent
	x.settle()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	var parsed errorBody
	_ = json.Unmarshal(body, &parsed) // failing that, the status decides

	outage := x.noteOutage(parsed.Error, response.StatusCode, retryAfter(response.Header.Get("Retry-After")))
	switch {
	case mayPass(outage) && response.Header.Get("X-Should-Retry") != "false":
		return outage
	case outage != nil:
		refuse(w, outage)
	case response.StatusCode < http.StatusBadRequest:
		writeError(w, http.StatusBadGateway, "api_error", "the provider's base URL redirects")
	default:
		x.writeHeader(w, response)
		_, _ = w.Write(x.redact(body))
	}
	return nil
}

// mayPass tells the outages that end by themselves from those that need the operator.
func mayPass(outage *run.OutageError) bool {
	return outage != nil && (errors.Is(outage, errRate) || errors.Is(outage, errDown))
}

// noteOutage records what a provider's error means for the session. It returns nil if the request itself was at fault.
// The status is 0 for an error within a response.
func (x *exchange) noteOutage(e apiError, status int, wait time.Duration) *run.OutageError {
	cause := e.cause(status)
	if cause == nil {
		x.session.record(&x.session.fault, nil)
		return nil
	}
	if status != 0 {
		cause = fmt.Errorf("%w (HTTP %d)", cause, status)
	}
	outage := &run.OutageError{Service: string(x.provider), RetryAfter: wait, Err: cause}
	x.session.record(&x.session.fault, outage)
	return outage
}

func (e apiError) cause(status int) error {
	is := func(names ...string) bool { return slices.Contains(names, e.Type) || slices.Contains(names, e.Code) }
	switch {
	case is("model_not_found"): // some come as 403, and other models still work
		return nil
	case status == http.StatusUnauthorized, status == http.StatusForbidden, is("authentication_error"):
		return errKey
	case status == http.StatusPaymentRequired, is(quotaCode, "billing_error"),
		// Anthropic sends these as bad requests.
		strings.HasPrefix(e.Message, "Your credit balance is too low"),
		strings.HasPrefix(e.Message, "You have reached your specified"):
		return errQuota
	case status == http.StatusTooManyRequests, is("rate_limit_error", "rate_limit_exceeded", "slow_down"):
		return errRate
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout,
		status == 0 && is("overloaded_error", "api_error", "timeout_error", "server_error", "server_is_overloaded"):
		return errDown
	default:
		return nil
	}
}

// lost settles an exchange whose connection failed. That is an outage, unless
// it was the agent or Colony that hung up.
func (x *exchange) lost(cause error) *run.OutageError {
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
	outage := &run.OutageError{Service: string(x.provider), Err: cause}
	x.session.record(&x.session.fault, outage)
	return outage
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
