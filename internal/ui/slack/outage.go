package slack

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	sdk "github.com/slack-go/slack"

	"colony.example/colony/internal/run"
)

// transient lists the error codes that say nothing about the request: Slack is failing, or rejects the operator's token.
var transient = []string{
	"fatal_error", "internal_error", "ratelimited", "request_timeout", "service_unavailable",
	"account_inactive", "invalid_auth", "token_expired", "token_revoked",
}

// throttle remembers until when Slack has limited each method, so that every request waits, not just the one that was told.
type throttle struct {
	mu    sync.Mutex
	until map[string]time.Time
}

func (t *throttle) left(method string) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Until(t.until[method])
}

func (t *throttle) hold(method string, d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.until == nil {
		t.until = map[string]time.Time{}
	}
	t.until[method] = time.Now().Add(d)
}

// call calls a method unless it is limited. Any failure but a considered refusal is an outage.
func call[T any](t *throttle, method string, do func() (T, error)) (result T, err error) {
	if left := t.left(method); left > 0 {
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
		t.hold(method, limit.RetryAfter)
	}
	return result, outage
}
