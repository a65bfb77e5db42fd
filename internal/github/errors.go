package github

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run/fault"
)

// apiError is a request that GitHub answered with a refusal.
type apiError struct {
	status  int
	message string
}

func (e *apiError) Error() string { return fmt.Sprintf("GitHub answered %d: %s", e.status, e.message) }

// hasStatus is false for an outage: the 403 of a rate limit forbids nothing.
func hasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*apiError](err)
	return ok && !fault.IsOutage(err) && slices.Contains(statuses, refusal.status)
}

// isInvalid reports whether GitHub has refused a request's content, and says so in these words.
func isInvalid(err error, words string) bool {
	return hasStatus(err, http.StatusUnprocessableEntity) && strings.Contains(err.Error(), words)
}

// IsGone reports whether something does not exist, or no longer does, as far as the App can see.
func IsGone(err error) bool { return hasStatus(err, http.StatusNotFound, http.StatusGone) }

func unlessGone(err error) error {
	if IsGone(err) {
		return nil
	}
	return err
}

func refusedIfForbidden(err error) error {
	if hasStatus(err, http.StatusForbidden, http.StatusUnprocessableEntity) {
		return fault.Refusal(err.Error())
	}
	return err
}

func wrap(err error, activity string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", activity, err)
}

// withoutURL keeps a signed link, which is a credential, out of an error.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// classify goes by status and headers, because the SDK's typed errors miss a rate limit that comes as a 429.
func classify(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return err // waiting will not help; the operator must name the CA
	}
	if limit, ok := errors.AsType[*gh.RateLimitError](err); ok {
		return outage(errors.New(limit.Message), max(time.Until(limit.Rate.Reset.Time), time.Second))
	}
	if limit, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		return outage(errors.New(limit.Message), orMinute(limit.GetRetryAfter()))
	}
	if minting, ok := errors.AsType[*ghinstallation.HTTPError](err); ok {
		if minting.Response == nil {
			return outage(err, 0)
		}
		defer minting.Response.Body.Close()
		refusal := classify(gh.CheckResponse(minting.Response))
		if fault.IsOutage(refusal) {
			return refusal
		}
		// Not wrapped: this 404 is about the installation, not about what was asked for.
		return errors.New("no token for the installation: " + refusal.Error())
	}
	if answer, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return classifyAnswer(answer)
	}
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return outage(err, 0)
	}
	return err
}

func classifyAnswer(answer *gh.ErrorResponse) error {
	status, header := answer.Response.StatusCode, answer.Response.Header
	parts := []string{answer.Message}
	for _, detail := range answer.Errors {
		// Only a custom error is sure to have a message.
		parts = append(parts, cmp.Or(detail.Message, fmt.Sprintf("(%s %s: %s)", detail.Resource, detail.Field, detail.Code)))
	}
	if needs := header.Get("X-Accepted-GitHub-Permissions"); needs != "" && status == http.StatusForbidden {
		parts = append(parts, "(the App needs "+needs+")")
	}
	refusal := &apiError{status: status, message: strings.TrimSpace(strings.Join(parts, " "))}

	seconds, _ := strconv.Atoi(header.Get("Retry-After"))
	retryAfter := time.Duration(seconds) * time.Second
	switch {
	case status >= http.StatusInternalServerError:
		return outage(refusal, retryAfter)
	case status != http.StatusForbidden && status != http.StatusTooManyRequests:
		return refusal
	case retryAfter > 0:
		return outage(refusal, retryAfter)
	case header.Get("X-RateLimit-Remaining") == "0":
		reset, _ := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
		return outage(refusal, orMinute(time.Until(time.Unix(reset, 0))))
	case status == http.StatusTooManyRequests || strings.Contains(answer.Message, "rate limit"):
		return outage(refusal, time.Minute)
	}
	return refusal
}

func outage(err error, retryAfter time.Duration) error {
	return &fault.Outage{Service: "GitHub", RetryAfter: retryAfter, Err: err}
}

// orMinute is GitHub's advice for a limit that names no end.
func orMinute(wait time.Duration) time.Duration {
	if wait <= 0 {
		return time.Minute
	}
	return wait
}
