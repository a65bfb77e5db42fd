package phase

import (
	"context"
	"slices"
	"strconv"

	"colony.example/colony/internal/check/guard"
	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
)

// maxKeptDiff bounds the copy of the change that people are shown.
const maxKeptDiff = 2 << 20

// verify gathers all the evidence about the run's head that code can: the
// guards, the gates, the criteria, tampering, and red then green.
func (a *attempt) verify(ctx context.Context) (run.Outcome, error) {
	work := a.run.Work
	v := evidence.Verification{Subject: work.Subject(), Partial: a.run.BetweenTasks()}
	gates, err := a.gatesFor(ctx, work.Head)
	if err != nil {
		return nil, err
	}
	criteria := work.Spec.Commands()
	if v.Partial {
		gates, criteria = nil, nil
	}
	onBase, err := a.baseline(ctx, gates)
	if err != nil {
		return nil, err
	}
	for i, command := range work.Spec.Verification {
		gates = append(gates, evidence.Gate{Name: "verification " + strconv.Itoa(i+1), Command: command})
	}
	onHead, met, err := a.measure(ctx, work.Head, gates, criteria)
	if err != nil {
		return nil, err
	}
	for _, result := range met {
		result.Already = result.Holds && work.Spec.HeldOnBase(result.Criterion)
		v.Criteria = append(v.Criteria, result)
	}
	for _, result := range onHead {
		if a.run.Flow != run.FixCIFlow { // which is there to make things green, and inherits nothing
			result = result.Against(onBase)
		}
		v.Gates = append(v.Gates, result.Brief())
	}
	patch, err := a.mirror.Patch(ctx, work.MergeBase.Tree, work.Head.Tree)
	if a.keep(record.DiffArtifact, []byte(markup.Cut(a.Text.Secrets.Redact(patch.Text), maxKeptDiff))); err != nil || v.Partial {
		return run.Verified{Verification: v}, err
	}
	v.Gates = append(v.Gates, notRun(a.run.Policy.Build.Gates, gates)...)
	if err := a.markInherited(ctx, &v); err != nil {
		return nil, err
	}
	if v.Violations, err = a.violations(ctx, work.Head); err != nil {
		return nil, err
	}
	err = a.prove(ctx, &v, onBase, onHead)
	return run.Verified{Verification: v}, err
}

func notRun(all, ran []evidence.Gate) (results []evidence.GateResult) {
	for _, g := range all {
		if g.CI {
			results = append(results, evidence.GateResult{Gate: g, Status: evidence.LeftToCI})
		} else if !slices.ContainsFunc(ran, g.Same) {
			results = append(results, evidence.GateResult{Gate: evidence.Gate{Name: g.Name}, Status: evidence.Skipped})
		}
	}
	return results
}

// violations holds one of the run's commits to the guards and the spec's exclusions.
func (a *attempt) violations(ctx context.Context, commit run.Commit) ([]evidence.Violation, error) {
	frozen, records := spec.Spec{Excluded: a.run.Work.Spec.Excluded}, a.recordPaths()
	guards := guard.Guards{
		Mirror: a.mirror, Secrets: a.Text.Secrets, Protected: a.run.Policy.Protected, Amendable: a.run.Flow.OnPull(),
		Excludes: func(path string) bool { return frozen.Excludes(path) && !slices.Contains(records, path) },
	}
	return a.ownViolations(ctx, func(parent run.Commit) ([]evidence.Violation, error) {
		if parent.Tree == commit.Tree {
			return nil, nil
		}
		guards.Base = parent
		return guards.Check(ctx, commit)
	})
}

// ownViolations blames the run only for what people had not already pushed. In a merge, that is
// all that differs from git's own result or, in a file where git had none, from both sides.
func (a *attempt) ownViolations(ctx context.Context, since func(parent run.Commit) ([]evidence.Violation, error)) ([]evidence.Violation, error) {
	work := a.run.Work
	if !work.Merging() {
		return since(work.Start)
	}
	merged, err := a.plainMerge(ctx)
	if err != nil {
		return nil, err
	}
	found, err := since(merged)
	if err != nil || len(work.Conflicts) == 0 {
		return found, err
	}
	conflicted := func(v evidence.Violation) bool { return slices.Contains(work.Conflicts, v.Path) }
	found = slices.DeleteFunc(found, conflicted)
	ours, err := since(work.Start)
	if err != nil {
		return nil, err
	}
	theirs, err := since(work.Incoming)
	for _, v := range ours {
		if conflicted(v) && slices.ContainsFunc(theirs, func(other evidence.Violation) bool { return other.Path == v.Path && other.Content == v.Content }) {
			found = append(found, v)
		}
	}
	return found, err
}
