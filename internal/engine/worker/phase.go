package worker

import (
	"context"
	"errors"
	"time"

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/pr"
)

func (w worker) runPhase(ctx context.Context, job queue.Job) error {
	change, r, err := w.Store.Owned(ctx, job.ID)
	if err != nil {
		return unlessFenced(err)
	}
	if rest := time.Until(r.NotBefore); rest > 0 {
		return queue.Snooze(rest)
	}
	if r.State == run.Waiting {
		return w.commit(ctx, job, change, func(r run.Run) store.Next { return store.Next{Moves: []run.Move{r.Wake()}} })
	}

	defer w.sweep(ctx)
	started := time.Now()
	var result phase.Result
	err = panics.Catch(func() (err error) {
		result, err = w.Phases.Run(ctx, change, r)
		return err
	})
	panics.Log(w.Log.With("run", r.ID), err)
	took := max(time.Since(started), time.Millisecond)
	if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		// A person took the run away, or the server is stopping and River keeps the job. Neither is a failure.
		w.interrupted(ctx, change, r, took)
		return ctx.Err()
	}
	committed := w.commit(ctx, job, change, func(r run.Run) store.Next {
		next := store.Next{Took: took}
		if err != nil {
			next.Moves = []run.Move{w.Breaker.Fail(r, err, time.Now())}
		} else {
			next.Moves, next.Artifacts, next.Memories = []run.Move{r.Advance(result.Outcome)}, result.Artifacts, result.Memories
		}
		return next
	})
	if errors.Is(committed, store.ErrFenced) {
		w.interrupted(ctx, change, r, took)
	}
	return committed
}

func (w worker) interrupted(ctx context.Context, change run.Change, r run.Run, took time.Duration) {
	if err := w.Store.Interrupted(context.WithoutCancel(ctx), change, r, took); err != nil {
		w.Log.Warn("recording an interrupted phase's time", "run", r.ID, "error", err)
	}
}

// commit applies decide to the run as it now stands: a person may have amended
// it meanwhile. It outlasts ctx, so that a stop loses no finished phase.
func (w worker) commit(ctx context.Context, job queue.Job, change run.Change, decide func(run.Run) store.Next) error {
	var next store.Next
	var phase run.Phase
	transition := func(c store.Current) store.Next {
		next, phase = decide(*c.Run), c.Run.Phase
		before, after := *c.Run, next.Moves[0].Run
		next.Children, next.Errand = after.Children(before), backlog.FromProposal(after)
		switch {
		case before.Request.Local != nil: // nothing follows its pull request
		case c.Pull != nil && before.Flow.OnPull():
			next.Pull = new(c.Pull.After(before, after))
		case after.Flow == run.BuildFlow && after.Work.Delivered && !before.Work.Delivered:
			next.Pull, next.LookAt = new(pr.State{}.After(before, after)), time.Now()
		}
		return next
	}
	err := w.persist(ctx, func(ctx context.Context) error { return w.Store.Transition(ctx, store.ByJob(job), transition) })
	if cycle, ok := errors.AsType[*backlog.CycleError](err); ok { // a person has made a new sub-issue wait for its epic
		return w.commit(ctx, job, change, func(r run.Run) store.Next {
			return store.Next{Moves: []run.Move{r.Advance(run.Halted{Cause: run.NotReady, Reason: cycle.Error()})}}
		})
	}
	if err != nil {
		return unlessFenced(err)
	}
	move := next.Moves[0]
	w.Log.Info(move.Event, "run", move.Run.ID, "repository", change.Repo.String(), "number", change.Number,
		"state", move.Run.State, "phase", move.Run.Phase, "reason", move.Run.Reason)
	if w.Observe != nil {
		w.Observe(Step{Phase: phase, Took: next.Took, Failed: move.Run.Streak.Failures > 0, Move: move})
	}
	return nil
}

func (w worker) sweep(ctx context.Context) {
	if err := w.Phases.SweepCheckouts(context.WithoutCancel(ctx)); err != nil {
		w.Log.Warn("removing finished runs' checkouts", "error", err)
	}
}
