// Package fault has the two kinds of error that are not failures: outages and refusals.
package fault

import (
	"errors"
	"time"
)

// Outage marks a fault as someone else's and passing: GitHub or a model
// provider is down, limits Colony's rate, or rejects the operator's key. Work
// that meets one waits, and is not counted as failed.
type Outage struct {
	Service    string
	RetryAfter time.Duration // zero when the service did not say
	Err        error
}

func (e *Outage) Error() string { return e.Service + " is unavailable: " + e.Err.Error() }

func (e *Outage) Unwrap() error { return e.Err }

// IsOutage reports whether an error is, or wraps, an Outage.
func IsOutage(err error) bool { return errors.As(err, new(*Outage)) }

// A Refusal tells a person why a command does not apply to a run, or why a target turned something down.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// IsRefusal reports whether an error is, or wraps, a Refusal.
func IsRefusal(err error) bool { return errors.As(err, new(Refusal)) }
