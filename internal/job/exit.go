package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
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

// BeginWrite comes before a write that people can see, and ends the phase if it has been asked to stop,
// or has a remark to read first.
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

// CheckMerge ends the run if the pull request cannot be merged. Before the
// judging, it lets pass what time alone may put right.
func (j *Job) CheckMerge(ctx context.Context, facts pr.Facts, final bool) (status pr.Status, err error) {
	if reason := facts.Lapsed(j.Run.Request); reason != "" {
		return status, Conclude(run.NotMerged, "%s", reason)
	}
	if status, err = j.Target.PullStatus(ctx, j.Repo, facts, true); err != nil {
		return status, err
	}
	pull, err := j.Store.Pull(ctx, j.Repo.ID, j.Number)
	if err != nil {
		return status, err
	}
	ready := status.Readiness(j.Run.Policy, time.Now(), j.CIPatience)
	hold := cmp.Or(pull, &pr.State{}).WhyHeld(status, !j.Run.Request.Automatic)
	if cause, why := status.Objection(j.Run.Policy, ready, hold, final); cause != "" {
		return status, Exit{run.Concluded{Cause: cause, Reason: strings.Join(why, " ")}}
	}
	return status, nil
}
