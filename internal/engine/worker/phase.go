package worker

import (
	"context"
	"errors"
	"time"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/job/prepare"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
)

func (w worker) runPhase(ctx context.Context, job queue.Job) error {
	change, r, err := w.Store.RunOfJob(ctx, job.ID)
	if err != nil {
		return unlessFenced(err)
	}
	if pause := time.Until(r.NotBefore); pause > 0 {
		return queue.Snooze(pause)
	}
	if r.State == run.Waiting {
		return w.commit(ctx, job, change, func(r run.Run) (run.Move, store.Next) { return r.Wake(), store.Next{} })
	}

	defer w.sweep(ctx)
	started := time.Now()
	var result phase.Result
	err = panics.Catch(func() (err error) {
		result, err = w.phases.Run(ctx, change, r)
		return err
	})
	panics.Log(w.Log.With("run", r.ID), err)
	took := max(time.Since(started), time.Millisecond)
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		// A person took the run away, or the server is stopping and River keeps the job. Neither is a failure.
		w.interrupted(ctx, change, r, took)
		return ctx.Err()
	}
	committed := w.commit(ctx, job, change, func(r run.Run) (run.Move, store.Next) {
		if err != nil {
			return w.Breaker.Fail(r, err, time.Now()), store.Next{Took: took}
		}
		if _, onlyRead := result.Outcome.(run.Informed); onlyRead { // which is no attempt at the phase
			took = 0
		}
		return r.Advance(result.Outcome), store.Next{Took: took, Artifacts: result.Artifacts, Memories: result.Memories}
	})
	if errors.Is(committed, store.ErrFenced) {
		w.interrupted(ctx, change, r, took)
	}
	return committed
}

func (w worker) interrupted(ctx context.Context, change run.Change, r run.Run, took time.Duration) {
	if err := w.Store.RecordInterruption(context.WithoutCancel(ctx), change, r, took); err != nil {
		w.Log.Warn("recording an interrupted phase's time", "run", r.ID, "error", err)
	}
}

// A decision gives a run's move, and what else to store with it.
type decision func(run.Run) (run.Move, store.Next)

// commit applies decide to the run as it now stands: a person may have amended
// it meanwhile. It outlasts ctx, so that a stop loses no finished phase.
func (w worker) commit(ctx context.Context, job queue.Job, change run.Change, decide decision) error {
	var step Step
	transition := func(c store.Current) store.Next {
		move, next := decide(*c.Run)
		before, after := *c.Run, move.Run
		step = Step{Phase: before.Phase, Took: next.Took, Failed: after.Streak.Failures > 0, Move: move}
		next.Moves = []run.Move{move}
		next.Children, next.External = after.Children(before), backlog.FromProposal(after)
		if w.Publisher != nil {
			next.Notices, next.Events = w.Publisher.Replies(change, before, after), intake.FollowUps(change, before, after)
		}
		switch {
		case before.Request.Local != nil: // nothing follows its pull request
		case c.Pull != nil && before.Flow.OnPull():
			next.Pull = new(c.Pull.After(before, after))
		case after.Flow.OpensPull() && after.Work.Delivered && !before.Work.Delivered:
			next.Pull, next.ReconcileAt = new(pr.State{}.After(before, after)), time.Now()
		}
		return next
	}
	err := w.persist(ctx, func(ctx context.Context) error { return w.Store.Transition(ctx, store.ByJob(job), transition) })
	if cycle, ok := errors.AsType[*backlog.CycleError](err); ok { // a person has made a new sub-issue wait for its epic
		return w.commit(ctx, job, change, func(r run.Run) (run.Move, store.Next) {
			return r.Advance(run.Halted{Cause: run.NotReady, Reason: cycle.Error()}), store.Next{}
		})
	}
	if err != nil {
		return unlessFenced(err)
	}
	r := step.Move.Run
	w.Log.Info(step.Move.Event, "run", r.ID, "repository", change.Repo.String(), "number", change.Number,
		"state", r.State, "phase", r.Phase, "reason", r.Reason)
	if w.Observe != nil {
		w.Observe(step)
	}
	return nil
}

func (w worker) sweep(ctx context.Context) {
	if err := w.phases.SweepCheckouts(context.WithoutCancel(ctx)); err != nil {
		w.Log.Warn("removing finished runs' checkouts", "error", err)
	}
}

func (w worker) checkup(ctx context.Context, job queue.Job) error {
	repo, err := w.Store.Repo(ctx, job.Subject)
	if err != nil {
		return err
	}
	found, err := w.examine(ctx, w.Phases.Tools, repo, run.Request{})
	if outage, ok := errors.AsType[*fault.Outage](err); ok {
		return queue.Snooze(max(outage.RetryAfter, 12*w.Breaker.Backoff))
	} else if err != nil {
		return err
	}
	return w.Store.SaveCheckup(ctx, repo, found)
}

// warm is only a saving, so a failure is left for the next run to meet and report.
func (w worker) warm(ctx context.Context, job queue.Job) error {
	repo, err := w.Store.BeginWarming(ctx, job.Subject)
	if err == nil {
		err = prepare.Warm(ctx, w.Phases.Tools, repo)
	}
	w.Log.Info("warmed", "repository", repo.String(), "error", err)
	return nil
}
