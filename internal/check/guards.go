package check

import (
	"context"
	"slices"

	"colony.example/colony/internal/check/guard"
	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

// guards looks for what may not be pushed, and for changes that only a person may allow.
type guards struct{}

func (guards) Run(ctx context.Context, c *Change) (evidence.Result, error) {
	own, err := c.Violations(ctx, c.Run.Work.Head)
	return evidence.Violations{Own: own}, err
}

// Violations holds one of the run's commits to the guards and the spec's exclusions.
func (c *Change) Violations(ctx context.Context, commit vcs.Commit) ([]evidence.Violation, error) {
	frozen := spec.Spec{Excluded: c.Run.Work.Spec.Excluded}
	g := guard.Guards{
		Mirror: c.Mirror, Secrets: c.Secrets, Protected: c.Run.Policy.Protected, Amendable: c.Run.Flow.OnPull(),
		Excludes: func(path string) bool { return frozen.Excludes(path) && !slices.Contains(c.Records, path) },
	}
	return c.own(ctx, func(parent vcs.Commit) ([]evidence.Violation, error) {
		if g.Base = parent; parent.Tree == commit.Tree {
			return nil, nil
		}
		return g.Check(ctx, commit)
	})
}

// own blames the run only for what people had not already pushed. In a merge, that is
// all that differs from git's own result or, in a file where git had none, from both sides.
func (c *Change) own(
	ctx context.Context, since func(vcs.Commit) ([]evidence.Violation, error),
) ([]evidence.Violation, error) {
	work := c.Run.Work
	if !work.Merging() {
		return since(work.Start)
	}
	if err := c.restoreMerge(ctx); err != nil {
		return nil, err
	}
	found, err := since(c.Run.Work.Combined)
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
		same := func(other evidence.Violation) bool { return other.Path == v.Path && other.Content == v.Content }
		if conflicted(v) && slices.ContainsFunc(theirs, same) {
			found = append(found, v)
		}
	}
	return found, err
}

// restoreMerge makes git's own merge again if the mirror lacks it. One with conflicts was only borrowed.
func (c *Change) restoreMerge(ctx context.Context) error {
	work := &c.Run.Work
	if c.Mirror.Has(ctx, work.Combined) {
		return nil
	}
	merged, _, err := c.Mirror.Combine(ctx, workspace.Draft{
		Base: work.Start, Parent: work.Start, Incoming: work.Incoming, Merge: true, Author: work.Author, Message: "Merge",
	}, nil)
	if err != nil {
		return err
	}
	work.Combined = merged.Head
	return c.Mirror.Borrow(ctx, merged)
}
