package phase

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/suggest"
)

// prepare freezes the settings and the commits that the run stands on, and
// finds out what would make spending pointless before anything is spent.
func (a *attempt) prepare(ctx context.Context) (run.Outcome, error) {
	work := &a.run.Work
	work.Base = run.Base{Threads: work.Threads, Spec: work.Spec}
	branches, err := a.trust(ctx)
	if err != nil {
		return nil, err
	}
	if work.Author, err = a.Source.Author(ctx, a.change.Repo); err != nil {
		return nil, err
	}
	canPush := func(ctx context.Context) error { return a.checkPush(ctx, branches) }

	var steps []func(context.Context) error
	switch a.run.Flow {
	case run.SpecFlow, run.LearnFlow, run.ProposeFlow, run.EpicFlow:
		steps = append(steps, a.standOnBase(branches))
	case run.BuildFlow:
		notYetBuilt := func(ctx context.Context) error { return a.refuseDuplicate(ctx, branches, "") }
		steps = append(steps, a.standOnBase(branches), notYetBuilt, a.lintSpec, canPush, a.checkGrants, a.findExtras, a.measureBase, a.trySpec)
	default:
		onPull := func(ctx context.Context) error { return a.standOnPull(ctx, branches) }
		steps = append(steps, onPull, canPush, a.checkGrants, a.findExtras, a.measureBase)
	}
	for _, step := range append(steps, a.fetchImages) {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return run.Prepared{Policy: a.run.Policy, Base: work.Base}, nil
}

// trust stands the run on the default branch, takes its policy from there, and returns all the branches.
func (a *attempt) trust(ctx context.Context) (map[string]run.Commit, error) {
	frozen := a.run.Work.Overtaken > 0 || a.run.Work.Stale
	if !frozen {
		if err := a.readSettings(ctx); err != nil {
			return nil, err
		}
	}
	name, err := a.defaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	branches, err := a.fetch(ctx)
	if err != nil {
		return nil, err
	}
	tip, exists := branches[name]
	if !exists {
		return nil, halt(run.NotReady, "The repository is empty: `%s` has no commit to build on.", name)
	}
	work := &a.run.Work
	work.BaseBranch, work.Trusted, work.MergeBase, work.Start = name, tip, tip, tip

	tree, err := a.mirror.Tree(ctx, tip)
	if err != nil || frozen {
		return branches, err
	}
	if err := instructions.CheckOverrides(tree); err != nil {
		return nil, halt(run.NotReady, "%v.", err)
	}
	subjects, err := a.mirror.Subjects(ctx, tip)
	a.run.Policy.Build, a.run.Policy.Convention = detect.Resolve(a.run.Policy.Build, tree), convention.Detect(subjects, tree)
	return branches, err
}

func (a *attempt) defaultBranch(ctx context.Context) (string, error) {
	if home := a.run.Request.Checkout().Home; home != "" {
		return home, nil
	}
	return a.Source.DefaultBranch(ctx, a.change.Repo)
}

// standOnBase moves the run from the default branch to the one that the request or the settings name.
func (a *attempt) standOnBase(branches map[string]run.Commit) func(context.Context) error {
	return func(context.Context) error {
		work := &a.run.Work
		name := cmp.Or(a.run.Request.Base, a.run.Policy.Base, work.BaseBranch)
		tip, exists := branches[name]
		if !exists {
			return halt(run.NotReady, "There is no branch %s to build on. The nearest is %s.",
				a.Text.Code(name, 200), a.Text.Code(suggest.Nearest(name, slices.Sorted(maps.Keys(branches))), 200))
		}
		work.BaseBranch, work.MergeBase, work.Start, work.SideBranch = name, tip, tip, name != work.BaseBranch
		return nil
	}
}

func (a *attempt) readSettings(ctx context.Context) error {
	files, err := a.Source.Settings(ctx, a.change.Repo)
	if err != nil {
		return err
	}
	if a.run.Policy, err = config.Parse(files...); err != nil {
		return halt(run.NotReady, "The settings need mending.\n%s", markup.Fence(err.Error(), ""))
	}
	a.run.Policy.Timeouts.Idle = cmp.Or(a.run.Request.Checkout().Idle, a.run.Policy.Timeouts.Idle)
	if a.run.Flow == run.GatesFlow {
		return nil
	}
	return a.checkRunners(ctx)
}

// refuseDuplicate ends the run if any of the branches but one has an open pull request for the same base.
func (a *attempt) refuseDuplicate(ctx context.Context, branches map[string]run.Commit, except string) error {
	if a.change.Number < 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(branches)) {
		if stems := a.branchStems(); name == except || (!strings.HasPrefix(name, stems[0]) && !strings.HasPrefix(name, stems[1])) {
			continue
		}
		pull, err := a.Destination.OpenPull(ctx, a.change.Repo, name)
		if err != nil {
			return err
		}
		if pull != nil && pull.Base == a.run.Work.BaseBranch {
			return earlyError{run.Duplicate{PullRequest: *pull}}
		}
	}
	return nil
}
