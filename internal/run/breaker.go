package run

import (
	"errors"
	"fmt"
	"time"

	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
)

const (
	// MaxFailures is how many failures in a row trip the breaker.
	MaxFailures = 5
	// MaxWaits ends the waiting for an outage that has lasted about a day.
	MaxWaits = 300
	// DefaultBackoff is the pause after a first failure.
	DefaultBackoff = 5 * time.Second

	maxDoublings = 6
)

// Breaker decides what follows a failure, for every phase and every other loop.
type Breaker struct {
	Backoff time.Duration // the first pause; it doubles each time
}

// Streak counts one piece of work's setbacks since it last succeeded.
type Streak struct {
	Failures int `json:"failures"`
	Waits    int `json:"waits"`
}

// Retry adds err to the streak, and says how long to pause before the next
// attempt. It reports false when the breaker trips.
func (b Breaker) Retry(streak *Streak, err error) (time.Duration, bool) {
	if outage, ok := errors.AsType[*fault.Outage](err); ok {
		streak.Waits++
		return max(outage.RetryAfter, b.Pause(streak.Waits)), streak.Waits < MaxWaits
	}
	streak.Failures++
	return b.Pause(streak.Failures), streak.Failures < MaxFailures
}

// Pause is how long to wait after some attempts.
func (b Breaker) Pause(attempts int) time.Duration {
	return b.Backoff << min(attempts-1, maxDoublings)
}

// Fail handles an error from the run's phase.
func (b Breaker) Fail(r Run, err error, now time.Time) Move {
	if r.Phase == LearnPhase { // the work is delivered, and a lesson is not worth a person's attention
		move := r.Advance(Learnt{})
		move.Event = "learn given up"
		return move
	}
	if capped, ok := errors.AsType[*money.CapError](err); ok {
		return r.capped(capped)
	}
	pause, again := b.Retry(&r.Streak, err)
	outage := fault.IsOutage(err)
	switch {
	case !again && r.Stopping():
		Stopped{Left: fmt.Sprintf("Colony could not find out what had reached GitHub by then: %v", err)}.record(&r)
		r.carryOutStop()
	case !again && outage:
		r.stop(Blocked, Tripped, fmt.Sprintf("Gave up waiting after %d tries: %v", r.Streak.Waits, err))
	case !again:
		r.stop(Blocked, Tripped, fmt.Sprintf("The %s phase failed %d times in a row: %v", r.Phase, MaxFailures, err))
	case outage:
		r.State, r.NotBefore, r.Reason = Waiting, now.Add(pause), err.Error()
	default:
		r.State, r.NotBefore = Running, now.Add(pause)
		r.Reason = fmt.Sprintf("Attempt %d of %d failed, trying again: %v", r.Streak.Failures, MaxFailures, err)
	}
	return Move{Run: r, Event: string(r.Phase) + " failed"}
}

// Crash handles a phase that was cut short because Colony itself died. It
// restarts at once, but is counted, in case the phase is what kills Colony.
func (r Run) Crash() Move {
	return Breaker{}.Fail(r, errors.New("the server stopped unexpectedly"), time.Time{})
}

// Wake ends a wait. The streak stands until the phase finishes.
func (r Run) Wake() Move {
	streak := r.Streak
	r.proceed()
	r.Streak = streak
	return Move{Run: r, Event: "woke"}
}

func (r Run) capped(err *money.CapError) Move {
	reason := "Spending stopped: " + err.Error() + "."
	switch err.Cap {
	case money.RunCap, money.BatchCap, money.BatchTokenCap:
		r.stop(Blocked, OverBudget, reason)
	case money.CallCap:
		r.stop(Blocked, OverCallCap, reason)
	case money.TokenCap:
		r.stop(Blocked, OverTokens, reason)
	case money.RepositoryCap, money.ServerCap:
		r.State, r.NotBefore, r.Reason = Waiting, err.Resets, reason
	}
	return Move{Run: r, Event: "reached a cap"}
}
