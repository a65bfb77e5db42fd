package slack

import (
	"errors"
	"fmt"
	"slices"
	"time"

	sdk "github.com/slack-go/slack"

	"colony.example/colony/internal/run"
)

// transient lists the errors that say nothing about the request: Slack is failing, or rejects the operator's token.
var transient = []string{
	"fatal_error", "internal_error", "ratelimited", "request_timeout", "service_unavailable",
	"account_inactive", "invalid_auth", "token_expired", "token_revoked",
}

// call calls a method unless it is limited. Any failure but a considered refusal is an outage.
func call[T any](w *web, method string, do func() (T, error)) (result T, err error) {
	stored, _ := w.limited.Load(method)
	until, _ := stored.(time.Time)
	if left := time.Until(until); left > 0 {
		return result, &run.OutageError{Service: "Slack", RetryAfter: left, Err: errors.New(method + " is rate-limited")}
	}
	if result, err = do(); err == nil {
		return result, nil
	}
	err = fmt.Errorf("%s: %w", method, err)
	if answer, refused := errors.AsType[sdk.SlackErrorResponse](err); refused && !slices.Contains(transient, answer.Err) {
		return result, err
	}
	outage := &run.OutageError{Service: "Slack", Err: err}
	if limit, limited := errors.AsType[*sdk.RateLimitedError](err); limited {
		outage.RetryAfter = limit.RetryAfter
		w.limited.Store(method, time.Now().Add(limit.RetryAfter))
	}
	return result, outage
}
