package job

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"colony.example/colony/internal/run"
)

// Exit is the error with which any step of a phase ends it, with an outcome.
type Exit struct{ Outcome run.Outcome }

func (e Exit) Error() string {
	if halted, ok := e.Outcome.(run.Halted); ok {
		return halted.Reason
	}
	return fmt.Sprintf("the phase ended early: %+v", e.Outcome)
}

// Halt blocks the run until a person acts.
func Halt(cause run.Cause, format string, args ...any) error {
	return Exit{run.Halted{Cause: cause, Reason: fmt.Sprintf(format, args...)}}
}

// Conclude ends a run that has nothing more to do.
func Conclude(cause run.Cause, format string, args ...any) error {
	return Exit{run.Concluded{Cause: cause, Reason: fmt.Sprintf(format, args...)}}
}

// Withdraw cancels a run whose purpose has gone.
func Withdraw(reason string) error { return Exit{run.Withdrawn{Reason: reason}} }

// IsExit reports whether an error ends the phase with an outcome.
func IsExit(err error) bool { return errors.As(err, new(Exit)) }

// BeginWrite comes before a write that people can see, and ends the phase if it has been asked to stop.
// left says what it has written so far.
func (j *Job) BeginWrite(ctx context.Context, left string) error {
	if j.Run.Request.Local != nil { // Ctrl-C ends the process, so nothing could wait for the phase
		return nil
	}
	allowed, err := j.Store.BeginWrite(ctx, j.Run)
	if err == nil && !allowed {
		return Exit{run.Stopped{Left: left}}
	}
	return err
}

// BeginDelivery is BeginWrite for work that is wanted only while its issue or pull request is open.
func (j *Job) BeginDelivery(ctx context.Context, left string) error {
	open, err := j.Target.IsOpen(ctx, j.Repo, j.Number)
	switch {
	case err != nil:
		return err
	case !open:
		return Withdraw(strings.TrimSpace("It was closed before the work could be delivered. " + left))
	}
	return j.BeginWrite(ctx, left)
}
