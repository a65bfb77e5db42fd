package check

import (
	"context"
	"slices"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/workspace"
)

// redThenGreen runs the change's tests on the base commit, where they should fail.
type redThenGreen struct{}

func (redThenGreen) Run(ctx context.Context, c *Change) (evidence.Result, error) {
	work := c.Run.Work
	if len(c.Found.With(evidence.Failed)) > 0 || (!c.Run.JudgesWhole() && !work.Changed()) {
		return nil, nil
	}
	plan := proof.PlanRed(c.whole)
	if len(plan.Gates) == 0 {
		return plan.Read(c.onBase, nil, c.onHead), nil
	}
	changes, err := c.Mirror.Changes(ctx, work.MergeBase, work.Head)
	if err != nil {
		return nil, err
	}
	files := make([]workspace.File, len(plan.Files))
	for i, edit := range plan.Files {
		files[i] = workspace.File{Path: edit.Path, Content: edit.New}
		if j := slices.Index(workspace.Paths(changes), edit.Path); j >= 0 && edit.New != nil {
			files[i].Mode = changes[j].New.Mode
		}
	}
	draft := workspace.Draft{Base: work.MergeBase, Parent: work.MergeBase, Author: work.Author, Message: "Only the tests"}
	tests, err := c.Mirror.Write(ctx, files, draft)
	if err == nil {
		err = c.Mirror.Borrow(ctx, tests)
	}
	if err != nil {
		return nil, err
	}
	withTests, _, err := c.Runner.Measure(ctx, tests.Head, plan.Gates, nil)
	return plan.Read(c.onBase, withTests, c.onHead), err
}
