package worker

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/pr"
)

type phaseWorker struct {
	river.WorkerDefaults[store.PhaseJob]
	Config
}

func (w *phaseWorker) Work(ctx context.Context, job *river.Job[store.PhaseJob]) error {
	change, r, err := w.Store.Owned(ctx, job.ID)
	if err != nil {
		return unlessFenced(err)
	}
	if rest := time.Until(r.NotBefore); rest > 0 {
		return river.JobSnooze(rest)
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

func (w *phaseWorker) interrupted(ctx context.Context, change run.Change, r run.Run, took time.Duration) {
	if err := w.Store.Interrupted(context.WithoutCancel(ctx), change, r, took); err != nil {
		w.Log.Warn("recording an interrupted phase's time", "run", r.ID, "error", err)
	}
}

// commit applies decide to the run as it now stands: a person may have amended
// it meanwhile. It outlasts ctx, so that a stop loses no finished phase.
func (w *phaseWorker) commit(ctx context.Context, job *river.Job[store.PhaseJob], change run.Change, decide func(run.Run) store.Next) error {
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

func (w *phaseWorker) sweep(ctx context.Context) {
	if err := w.Phases.SweepCheckouts(context.WithoutCancel(ctx)); err != nil {
		w.Log.Warn("removing finished runs' checkouts", "error", err)
	}
}

// unlessFenced ends a job whose work has passed to another, and leaves any other error for River to retry.
func unlessFenced(err error) error {
	if errors.Is(err, store.ErrFenced) {
		return river.JobCancel(err)
	}
	return err
}
