package call

import (
	"context"
	"errors"
	"sync"
	"time"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

// whileRunnerIsWell makes a call unless the runner is paused. An outage pauses
// the runner for every run, so that one call at a time, and not each run in
// turn, finds out when it is over. The call tells onTraffic when the provider answers.
func (c Caller) whileRunnerIsWell(ctx context.Context, call func(onTraffic func()) error) error {
	runner := c.Run.Policy.Agents[c.Run.Phase].Runner
	// The others wait this long for a probe to reach the provider before one of them tries too.
	admission, err := c.Store.AdmitCall(ctx, runner, 12*c.Breaker.Backoff)
	if err != nil {
		return err
	}
	var pause record.Pause
	resume := func() error { return nil }
	if admission.Pause != nil {
		pause = *admission.Pause
		resume = sync.OnceValue(func() error { return c.Store.ResumeRunner(context.WithoutCancel(ctx), runner) })
	}
	if !admission.Allowed {
		return &fault.Outage{Service: pause.Service, RetryAfter: time.Until(pause.Until), Err: errors.New(pause.Reason)}
	}

	err = call(func() { _ = resume() }) // its error is kept for below
	outage, down := errors.AsType[*fault.Outage](err)
	switch {
	case err == nil:
		return resume()
	case !down:
		return haltIfUnpriced(err)
	}
	streak := run.Streak{Waits: pause.Probes}
	rest, _ := c.Breaker.Retry(&streak, outage)
	pause = record.Pause{Service: outage.Service, Reason: outage.Err.Error(), Probes: streak.Waits}
	pause.Until = time.Now().Add(rest)
	return errors.Join(err, c.Store.PauseRunner(ctx, runner, pause))
}
