package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/job/gates"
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
	if ctx.Err() != nil {
		return ctx.Err()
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
	if err := a.score(ctx, ref, r, &outcome); err != nil {
		outcome.Outcome, outcome.Why = backtest.Void, err.Error()
	}
	outcome.Why = markup.Cut(a.Secrets.Redact(markup.Unfence(outcome.Why)), 1000)
	if err = cmp.Or(ctx.Err(), err); err == nil {
		err = a.record(outcome)
	}
	if err == nil && !r.State.Ended() {
		err = a.Cancel(ctx, r.ID, "It has been scored.")
	}
	if err != nil {
		return err
	}
	return a.Leave(a.repoID)
}

// start begins the run, or lets one go on that was interrupted or capped.
func (a attempt) start(ctx context.Context) (ref run.Ref, r run.Run, err error) {
	repo, request, err := a.Enter(ctx, local.Past{RepoID: a.repoID, Commit: a.task.Parent, Settings: a.variant.settings})
	ref = run.Ref{Repo: repo, Number: number}
	begun, failed := a.Store.LatestRun(ctx, a.repoID, number)
	if err = cmp.Or(err, failed); err != nil {
		return ref, r, err
	} else if begun != nil && (reachedEnd(*begun) || begun.State != run.Paused && begun.Cause != run.OverBudget) {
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

// score fills in the outcome. An error is the machine's.
func (a attempt) score(ctx context.Context, ref run.Ref, r run.Run, into *backtest.Attempt) error {
	calls, err := a.Store.Calls(ctx, r.ID)
	if err != nil {
		return err
	}
	// An agent that was started, and crashed or ran out of time, has had its turn.
	started := slices.ContainsFunc(calls, func(c store.CallRecord) bool { return c.Phase == r.Phase })
	if len(calls) == 0 || r.Cause == run.NotReady || r.Cause == run.Tripped && !started {
		return errors.New(r.Reason)
	}
	ready := reachedEnd(r) && r.Work.Changed()
	if into.Why = r.Reason; ready && a.variant.Name != Bare && r.Draft() {
		ready, into.Why = false, "It would be a draft. "+r.Caveats()[0]
	} else if ready {
		into.Why = ""
	}
	if !r.Work.Changed() {
		into.Outcome = backtest.RightlyStopped
		return nil
	}
	failing, err := a.test(ctx, ref, r, into)
	into.Outcome, into.Unmet = backtest.OutcomeOf(ready, len(failing) == 0), collect.First(failing, 10)
	return err
}

// test runs the real change's tests on the run's work, in place of any that the agent wrote or edited.
func (a attempt) test(ctx context.Context, ref run.Ref, r run.Run, into *backtest.Attempt) (failing []string, _ error) {
	j, err := a.Tools().Begin(ctx, run.Change{Ref: ref}, r)
	if err != nil {
		return nil, err
	}
	defer j.End()
	all, err := a.Tools().Mirrors.Open(ctx, hindsight)
	if err = cmp.Or(err, j.Restore(ctx)); err != nil {
		return nil, err
	}
	parent, work := r.Work.Trusted, r.Work.Head
	patch, err := j.Mirror.Patch(ctx, parent.Tree, work.Tree)
	into.Diff = markup.Cut(j.Redact(patch.Text), maxDiff)
	undone, failed := testsOf(ctx, j.Mirror, work, parent)
	theirs, unread := testsOf(ctx, all, parent, commitOf(a.task.Commit))
	if err = cmp.Or(err, failed, unread); err != nil {
		return nil, err
	}
	j.Run.ID, j.Run.Work.Head = 0, parent // so that it has the parent's setup, and a folder of its own
	runner := &gates.Runner{Job: j}
	failing, results, err := unmet(ctx, runner, a.task, work, slices.Concat(undone, theirs))
	if err != nil || len(failing) == 0 {
		return failing, err
	}
	// It is the agent's failure only if the real change passes here and now.
	whole, err := filesOf(ctx, all, parent, commitOf(a.task.Commit), func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	control, _, err := unmet(ctx, runner, a.task, parent, whole)
	if failing = slices.DeleteFunc(failing, func(name string) bool { return slices.Contains(control, name) }); len(failing) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("the real change now fails %s too\n%s", control[0], results[len(results)-1].Excerpt))
	}
	return failing, err
}
