// Package push gets a run's verified commits onto a branch. It looks before each write, so any of it can be repeated,
// and it never overwrites. What the target turns down is a fault.Refusal.
package push

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
)

// Pusher pushes one job's work.
type Pusher struct {
	*job.Job
	// Violations holds one of the run's commits to the guards.
	Violations func(context.Context, vcs.Commit) ([]evidence.Violation, error)
}

var errOvertaken = job.Exit{Outcome: run.Overtaken{}}

// NewBranch pushes a build, and fills in the delivery's base, branch and head.
func (p Pusher) NewBranch(ctx context.Context, d *pr.Delivery) error {
	branches, err := p.Fetch(ctx)
	if err != nil {
		return err
	}
	if _, exists := branches[d.Base]; !exists && p.Run.Work.SideBranch {
		return job.Withdraw("The base branch was deleted.")
	} else if !exists { // renamed during the run
		if d.Base, err = p.Target.DefaultBranch(ctx, p.Repo); err != nil {
			return err
		}
	}
	// The branch is the one that an earlier attempt pushed, or else a new one.
	p.Run.Work.BaseBranch = d.Base
	first, pushed := naming.Branch(p.Job, branches), false
	d.Branch = first
	for n := 2; isTaken(d.Branch, branches); n++ {
		if pushed, err = p.findPushed(ctx, d, branches); err != nil {
			return err
		} else if pushed {
			break
		}
		d.Branch = fmt.Sprintf("%s-%d", first, n)
	}
	if err := RefuseDuplicate(ctx, p.Job, branches, d.Branch); err != nil || pushed {
		return err
	}
	if !p.Mirror.Contains(ctx, branches[d.Base], p.Run.Work.MergeBase) { // the push would bring back what was purged
		return errOvertaken
	}
	return p.create(ctx, d)
}

// isTaken reports whether there is a branch of a name, or under it.
func isTaken(name string, branches map[string]vcs.Commit) bool {
	for other := range branches {
		if other == name || strings.HasPrefix(other, name+"/") {
			return true
		}
	}
	return false
}

// RefuseDuplicate ends the run if any of the branches but one has an open pull request for the same base.
func RefuseDuplicate(ctx context.Context, j *job.Job, branches map[string]vcs.Commit, except string) error {
	for _, name := range slices.Sorted(maps.Keys(branches)) {
		if j.Number < 0 || name == except || !naming.OwnsBranch(j, name) {
			continue
		}
		pull, err := j.Target.OpenPull(ctx, j.Repo, name)
		if err != nil {
			return err
		}
		if pull != nil && pull.Base == j.Run.Work.BaseBranch {
			return job.Exit{Outcome: run.Duplicate{PullRequest: *pull}}
		}
	}
	return nil
}

// Onto creates or extends the branch that the delivery names.
func (p Pusher) Onto(ctx context.Context, d *pr.Delivery) error {
	if pushed, _, err := p.fetchPushed(ctx, d); err != nil || pushed {
		return err
	}
	return p.create(ctx, d)
}

// create looks again after a refusal: the push of a server that died may have been on its way, and got there first.
func (p Pusher) create(ctx context.Context, d *pr.Delivery) (refusal error) {
	if d.Head, refusal = p.push(ctx, d.Branch); !fault.IsRefusal(refusal) {
		return refusal
	}
	pushed, branches, err := p.fetchPushed(ctx, d)
	if err != nil || pushed {
		return err
	}
	// To GitHub, a new branch that has older workflows than its base is changing them. So it must move onto the base.
	if tip, exists := branches[d.Base]; exists && p.Run.Request.Local == nil {
		if changed, err := p.changesWorkflows(ctx, p.Run.Work.MergeBase, tip); err != nil || changed {
			return cmp.Or(err, error(errOvertaken))
		}
	}
	return p.offerInstead(ctx, refusal)
}

// Append extends the pull request's branch.
func (p Pusher) Append(ctx context.Context, d *pr.Delivery) (refusal error) {
	if pushed, err := p.checkUnmoved(ctx, d); err != nil || pushed {
		return err
	}
	if d.Head, refusal = p.push(ctx, d.Branch); !fault.IsRefusal(refusal) {
		return refusal
	}
	if pushed, err := p.checkUnmoved(ctx, d); err != nil || pushed { // somebody may have been quicker
		return err
	}
	return p.offerInstead(ctx, refusal)
}

// checkUnmoved finds the run's work on the pull request's branch, or else makes sure that nobody has moved the branch.
func (p Pusher) checkUnmoved(ctx context.Context, d *pr.Delivery) (pushed bool, err error) {
	branches, err := p.Fetch(ctx)
	switch tip, exists := branches[d.Branch]; {
	case err != nil:
		return false, err
	case !exists:
		return false, job.Withdraw("The branch was deleted.")
	case tip != p.Run.Work.Start:
		if pushed, err = p.findPushed(ctx, d, branches); err != nil || pushed {
			return pushed, err
		}
		return false, errOvertaken
	case p.Run.Work.Merging() && !p.Mirror.Contains(ctx, branches[d.Base], p.Run.Work.Incoming):
		return false, errOvertaken // the merge would bring back what was purged
	}
	return false, nil
}

func (p Pusher) fetchPushed(
	ctx context.Context, d *pr.Delivery,
) (pushed bool, branches map[string]vcs.Commit, err error) {
	if branches, err = p.Fetch(ctx); err == nil {
		pushed, err = p.findPushed(ctx, d, branches)
	}
	return pushed, branches, err
}

// findPushed sets the delivery's head if its branch has the work already.
// It goes by the tree and the trailer, since a commit that GitHub signed has a hash of its own.
func (p Pusher) findPushed(ctx context.Context, d *pr.Delivery, branches map[string]vcs.Commit) (bool, error) {
	tip, exists := branches[d.Branch]
	if !exists {
		return false, nil
	}
	commits, err := p.Mirror.Saying(ctx, p.Run.Work.Start, tip, naming.Trailer(p.Job))
	i := slices.IndexFunc(commits, func(c vcs.Commit) bool { return c.Tree == p.Run.Work.Head.Tree })
	if i >= 0 {
		d.Head = commits[i]
	}
	return i >= 0, err
}
