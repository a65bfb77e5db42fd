package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/check"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/gates"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// score fills in the outcome. An error is the machine's.
func (a attempt) score(ctx context.Context, ref run.Ref, r run.Run, report run.Report, into *backtest.Attempt) error {
	calls, err := a.Store.Calls(ctx, r.ID)
	if err != nil {
		return err
	}
	// An agent that reached its model, and then crashed or ran out of time, has had its turn.
	hadTurn := r.Streak.Waits < run.MaxWaits &&
		slices.ContainsFunc(report.Spend, func(s run.Spend) bool { return s.Phase == r.Phase && s.Cost > 0 })
	if len(calls) == 0 || r.Cause == run.NotReady || r.Cause == run.Tripped && !hadTurn {
		return errors.New(r.Reason)
	}
	ready := reachedEnd(r) && r.Work.Changed()
	if into.Why = r.Reason; ready && a.variant.Name != Bare && r.Draft() {
		ready, into.Why = false, "It would be a draft. "+strings.Join(r.Caveats(), " ")
	} else if ready {
		into.Why = ""
	}
	if !r.Work.Changed() {
		into.Outcome = backtest.RightlyStopped
		return nil
	}
	j, err := a.Tools().Begin(ctx, run.Change{Ref: ref}, r)
	if err != nil {
		return err
	}
	defer j.End()
	if err := j.Restore(ctx); err != nil {
		return err
	}
	patch, err := j.Mirror.Patch(ctx, r.Work.Trusted.Tree, r.Work.Head.Tree)
	if err != nil {
		return err
	}
	failing, err := a.test(ctx, j)
	into.Diff = markup.Cut(j.Redact(patch.Text), maxDiff)
	into.Outcome, into.Unmet = backtest.OutcomeOf(ready, len(failing) == 0), collect.First(failing, 10)
	return err
}

// test runs the real change's tests on a job's work. They take the place of any that the agent wrote or edited, and
// so do the real scripts and settings where the agent changed how tests are run.
func (a attempt) test(ctx context.Context, j *job.Job) ([]string, error) {
	parent, work, theirs := j.Run.Work.Trusted, j.Run.Work.Head, commitOf(a.task.Commit)
	runner := &gates.Runner{Job: j}
	diff, err := (&check.Change{Run: j.Run, Mirror: j.Mirror, Runner: runner}).Diff(ctx)
	if err != nil {
		return nil, err
	}
	scripts := diff.Scripts()
	judges := func(name string) bool { return language.IsTestFile(name) || slices.Contains(scripts, name) }
	undone, err := filesOf(ctx, j.Mirror, work, parent, judges)
	whole, failed := filesOf(ctx, a.future, parent, theirs, func(string) bool { return true })
	if err = cmp.Or(err, failed); err != nil {
		return nil, err
	}
	laid := slices.Concat(undone, collect.Filter(whole, func(f workspace.File) bool { return judges(f.Path) }))

	j.Run.ID, j.Run.Work.Head = 0, parent // so that it has the parent's setup, and a folder of its own
	failing, _, err := unmet(ctx, runner, a.task, work, laid)
	if err != nil || len(failing) == 0 {
		return nil, err
	}
	// A failure is the agent's only if the real change passes here and now, and the work then fails again.
	control, results, err := unmet(ctx, runner, a.task, parent, whole)
	if failing = collect.Without(failing, control, strings.TrimSpace); err != nil {
		return nil, err
	} else if len(failing) == 0 {
		return nil, fmt.Errorf("the real change now fails %s too\n%s", control[0], results[len(results)-1].Excerpt)
	}
	again, _, err := unmet(ctx, runner, a.task, work, laid)
	return collect.Filter(failing, func(name string) bool { return slices.Contains(again, name) }), err
}
