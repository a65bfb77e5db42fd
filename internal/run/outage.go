package run

import (
	"errors"
	"time"
)

// OutageError marks a fault as someone else's and passing: GitHub or a model
// provider is down, limits Colony's rate, or rejects the operator's key. Work
// that meets one waits, and is not counted as failed.
type OutageError struct {
	Service    string
	RetryAfter time.Duration // zero when the service did not say
	Err        error
}

func (e *OutageError) Error() string { return e.Service + " is unavailable: " + e.Err.Error() }
func (e *OutageError) Unwrap() error { return e.Err }

// IsOutage reports whether an error is, or wraps, an OutageError.
func IsOutage(err error) bool {
	_, ok := errors.AsType[*OutageError](err)
	return ok
}
