package phase

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// programExists tells a spec's commands from its prose.
func (a *attempt) programExists(tree *workspace.Tree) func(string) bool {
	return func(program string) bool {
		_, inRepo := fs.Stat(tree, path.Clean(program))
		_, onPath := a.Sandbox.LookPath(program)
		return onPath == nil || (inRepo == nil && path.Base(program) != program)
	}
}

// lintErrors is nil for a spec that can be used.
func lintErrors(s spec.Spec) (err error) {
	for _, problem := range s.Problems {
		if problem.Error {
			err = errors.Join(err, fmt.Errorf("%s: %s", problem.Item, problem.Message))
		}
	}
	return err
}

// adopt fills in the parts of a run's spec that it lacks, so that the issue's own always stand.
func adopt(own run.Spec, s spec.Spec) run.Spec {
	if len(own.Criteria) == 0 {
		own.Criteria = s.Criteria
	}
	if len(own.Exclusions) == 0 {
		own.Exclusions, own.Excluded = s.Exclusions, s.Excluded
	}
	own.Verification = append(own.Verification, s.Verification...)
	for _, problem := range s.Problems {
		own.Warnings = append(own.Warnings, problem.Item+": "+problem.Message)
	}
	return own
}

func (a *attempt) issueSpec(tree *workspace.Tree) spec.Spec {
	if a.run.Request.Local != nil { // the command has seen to what it depends on
		return spec.ParseFile(a.run.Request.Body, a.programExists(tree), func(words string) string { return words })
	}
	return spec.Parse(a.run.Request.Body, a.programExists(tree))
}

func (a *attempt) lintSpec(ctx context.Context) error {
	if a.run.Work.Carried != nil { // it is frozen, with what the plan added
		return nil
	}
	tree, err := a.mirror.Tree(ctx, a.run.Work.Trusted)
	if err != nil {
		return err
	}
	written := a.issueSpec(tree)
	if err := lintErrors(written); err != nil {
		return halt(run.BadSpec, "%s", markup.Fence(err.Error(), ""))
	}
	a.run.Work.Spec = adopt(run.Spec{}, written)
	return nil
}

// trySpec runs the issue's criteria on the base commit. If all hold there, they ask for nothing.
func (a *attempt) trySpec(ctx context.Context) (err error) {
	s := &a.run.Work.Spec
	if s.OnBase, err = a.criteriaOnBase(ctx, *s); err != nil {
		return err
	}
	if asksNothing(*s) && a.run.Work.Carried == nil {
		return halt(run.BadSpec, "%s Add one that fails today.", HoldsAlready)
	}
	return nil
}

// HoldsAlready begins the reason of a run whose spec asks for nothing.
const HoldsAlready = "Every acceptance criterion holds already on the base commit, so none can show that the work was done."

func asksNothing(s run.Spec) bool {
	return len(s.OnBase) > 0 && len(s.Prose()) == 0 && !slices.ContainsFunc(s.OnBase, func(c evidence.CriterionResult) bool { return !c.Holds })
}

// markInherited finds which of the unmet criteria did not hold on the pull request before the run.
func (a *attempt) markInherited(ctx context.Context, v *evidence.Verification) (err error) {
	if !a.run.Flow.OnPull() || len(v.Unmet()) == 0 {
		return nil
	}
	work, before := a.run.Work, v.Criteria
	if work.Changed() {
		_, before, err = a.measure(ctx, work.Start, nil, work.Spec.Commands())
	}
	for i, c := range before {
		v.Criteria[i].Inherited = !c.Holds
	}
	return err
}

func (a *attempt) criteriaOnBase(ctx context.Context, s run.Spec) ([]evidence.CriterionResult, error) {
	if len(s.Commands()) == 0 {
		return nil, nil
	}
	c, setup, err := a.setUpFresh(ctx, a.run.Work.MergeBase)
	if err != nil {
		return nil, err
	}
	if setup.Status != evidence.Passed {
		return nil, a.setupFailure(setup)
	}
	return a.runCriteria(ctx, c, a.run.Work.MergeBase, s.Commands())
}

func (a *attempt) runCriteria(ctx context.Context, c checkout, commit run.Commit, criteria []evidence.Criterion) (results []evidence.CriterionResult, err error) {
	err = inTurn(ctx, a, c, commit, criteria, func(b box, command sandbox.Command, criterion evidence.Criterion) error {
		var stdout, stderr capped
		command.Args, command.Stdout, command.Stderr = []string{"sh", "-c", criterion.Command}, &stdout, &stderr
		code, stopped, err := a.shell(ctx, b, command, 0)
		result := evidence.CriterionResult{Criterion: criterion, Output: markup.Cut(a.Text.Secrets.Redact(stdout.String()+stderr.String()), 3000)}
		switch {
		case stopped != nil:
			result.Got = stopped.Error()
		case stdout.overflowed && criterion.Expectation != "":
			result.Got = "it printed too much to be judged"
		case code == 0 && testoutput.RanNoTest(stdout.String()+stderr.String()):
			result.Got = "it ran no test"
		default:
			result.Holds, result.Got = spec.Holds(criterion, code, stdout.String(), stderr.String())
		}
		results = append(results, result)
		return err
	})
	return results, err
}
