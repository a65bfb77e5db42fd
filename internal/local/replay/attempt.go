package replay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// An attempt is one variant's run on one task, in a repository of its own.
type attempt struct {
	*round
	task    backtest.Task
	variant Variant
	repoID  int64
}

// number is that of every attempt's change. A negative one is no issue's.
const number = store.ExternalNumber - 1

func (a attempt) make(ctx context.Context) error {
	if err := cmp.Or(ctx.Err(), a.broken()); err != nil {
		return err
	}
	ref, r, err := a.start(ctx)
	if err == nil {
		r, err = a.await(ctx, r.ID)
	}
	if err == nil && r.Cause == run.OverBudget {
		err = a.capped(ctx)
	}
	if err != nil {
		return err
	}
	outcome := backtest.Attempt{Commit: a.task.Commit, Variant: a.variant.Name}
	report, err := a.Store.Report(ctx, r)
	working := collect.Filter(report.Spend, func(s run.Spend) bool { return s.Phase != run.PreparePhase })
	outcome.Cost, outcome.Took = run.TotalSpend(report.Spend).Cost, run.TotalSpend(working).Time
	if err := a.score(ctx, ref, r, report, &outcome); err != nil {
		outcome.Outcome, outcome.Why = backtest.Void, err.Error()
	}
	outcome.Why = markup.Cut(a.Secrets.Redact(markup.Unfence(outcome.Why)), 1000)
	if err = cmp.Or(ctx.Err(), err); err == nil {
		err = a.record(outcome)
	}
	if err != nil || outcome.Outcome == backtest.Void { // which keeps its work, for another try
		return err
	}
	return a.clear(ctx)
}

// clear ends the run, and frees its disk.
func (a attempt) clear(ctx context.Context) error {
	r, err := a.Store.LatestRun(ctx, a.repoID, number)
	if err == nil && r != nil && !r.State.Ended() {
		err = a.Cancel(ctx, r.ID, "It has been scored.")
	}
	return cmp.Or(err, a.Leave(ctx, a.repoID))
}

// start begins the run, or lets one go on that is unfinished.
func (a attempt) start(ctx context.Context) (ref run.Ref, r run.Run, err error) {
	repo, request, err := a.Enter(ctx, local.Past{RepoID: a.repoID, Commit: a.task.Parent, Settings: a.variant.settings})
	ref = run.Ref{Repo: repo, Number: number}
	begun, failed := a.Store.LatestRun(ctx, a.repoID, number)
	if err = cmp.Or(err, failed); err != nil {
		return ref, r, err
	} else if begun != nil && !unfinished(*begun) {
		return ref, *begun, nil
	} else if err := a.capped(ctx); err != nil {
		return ref, r, err
	} else if begun != nil {
		return ref, *begun, a.Store.Control(ctx, begun.ID, func(r run.Run, _ money.Amount) (run.Move, error) {
			return r.CarryOn(local.You), nil
		})
	}

	request.Actor, request.At, request.Batch = local.You, time.Now(), a.batch
	request.Title, request.Body, request.Local.Prompts = a.task.Title, a.task.Text, a.variant.prompts
	if request.Local.Until = run.DecidePhase; a.variant.Name == Bare {
		request.Local.Until = run.ImplementPhase
	}
	err = a.Store.Transition(ctx, store.ByTerminal(ref), func(store.Current) store.Next {
		return store.Next{Moves: []run.Move{run.Start(run.BuildFlow, request)}}
	})
	begun, failed = a.Store.LatestRun(ctx, a.repoID, number)
	return ref, *cmp.Or(begun, &r), cmp.Or(err, failed)
}

// reachedEnd tells the pause that comes in place of delivery from any other.
func reachedEnd(r run.Run) bool { return r.State == run.Paused && r.Request.Checkout().Until == "" }

// unfinished reports whether a run was interrupted, capped, or stopped by what may have been the machine.
func unfinished(r run.Run) bool {
	causes := []run.Cause{run.OverBudget, run.NotReady, run.Tripped}
	return r.State == run.Paused && !reachedEnd(r) || slices.Contains(causes, r.Cause)
}

func (a attempt) await(ctx context.Context, id int64) (run.Run, error) {
	var said string
	for ticks := time.Tick(100 * time.Millisecond); ; {
		r, err := a.Store.Run(ctx, id)
		if err != nil || !r.State.Scheduled() && r.State != run.Backlogged {
			return r, err
		}
		if r.State == run.Waiting && r.Reason != said {
			said = r.Reason
			a.mu.Lock()
			a.watcher.Waiting(said)
			a.mu.Unlock()
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return r, ctx.Err()
		}
	}
}
