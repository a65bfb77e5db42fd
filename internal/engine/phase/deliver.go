package phase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// deliver pushes the work, if there is any, and shows the result. It needs only
// the stored commits, and looks before each write, so it can be repeated from any point.
// Once people can see any of the result it shows the rest, even if it has been asked to stop.
func (a *attempt) deliver(ctx context.Context) (run.Outcome, error) {
	work := a.run.Work
	d := pr.Delivery{Change: a.change, Run: a.run, Base: work.BaseBranch, Branch: work.Branch, Head: work.Head}
	var out *run.PullRequest // that people can see the work on already
	var err error
	switch onto := a.run.Request.Checkout().Onto; {
	case onto != "" && work.Changed():
		d.Branch = onto
		err = a.pushOnto(ctx, &d)
	case a.run.Flow == run.BuildFlow:
		if err = a.pushNewBranch(ctx, &d); err == nil {
			out, err = a.beginPull(ctx, d)
		}
	case work.Changed() && !work.Fork:
		d.Head, err = a.appendToBranch(ctx)
		out = &run.PullRequest{Number: a.change.Number, Branch: d.Branch, Head: d.Head.SHA}
	case !work.Writing:
		err = a.beginWrite(ctx, "")
	}
	switch {
	case err != nil:
		return nil, err
	case a.run.Flow == run.EpicFlow:
		parts, err := a.Tracker.FileParts(ctx, a.change, a.run)
		return run.Filed{Parts: parts}, err
	case work.Changed() && work.Fork && a.run.Request.Checkout().Onto == "":
		return nil, a.offerToFork(ctx, d)
	}
	pull, err := a.show(ctx, d)
	if _, refused := errors.AsType[run.Refusal](err); refused {
		return nil, halt(run.PushRefused, "%v", err)
	}
	if err != nil && ctx.Err() == nil && out != nil && a.run.LastTryBeforeCancel() {
		return run.Delivered{PullRequest: *out}, nil
	}
	return run.Delivered{PullRequest: pull}, err
}

// beginWrite ends the phase if it is no longer wanted. left says what it has written so far.
func (a *attempt) beginWrite(ctx context.Context, left string) error {
	open, err := a.Source.IsOpen(ctx, a.change.Repo, a.change.Number)
	switch {
	case err != nil:
		return err
	case !open:
		return earlyError{run.Withdrawn{Reason: strings.TrimSpace("It was closed before the work could be delivered. " + left)}}
	}
	return a.unlessStopped(ctx, left)
}

func (a *attempt) unlessStopped(ctx context.Context, left string) error {
	if a.run.Request.Local != nil { // Ctrl-C ends the process, so nothing could wait for the phase
		return nil
	}
	allowed, err := a.Store.BeginWrite(ctx, a.run)
	if err == nil && !allowed {
		return earlyError{run.Stopped{Left: left}}
	}
	return err
}

// beginPull returns the pull request that an earlier attempt opened, or else makes sure that one is still wanted.
func (a *attempt) beginPull(ctx context.Context, d pr.Delivery) (*run.PullRequest, error) {
	err := a.beginWrite(ctx, "The branch `"+d.Branch+"` was pushed, and has no pull request.")
	if _, unwanted := errors.AsType[earlyError](err); !unwanted {
		return nil, err
	}
	if opened, failed := a.Destination.Opened(ctx, d); opened != nil || failed != nil {
		return opened, failed
	}
	return nil, err
}

func (a *attempt) show(ctx context.Context, d pr.Delivery) (_ run.PullRequest, err error) {
	if d.Diff, err = a.mirror.Patch(ctx, a.run.Work.MergeBase.Tree, d.Head.Tree); err != nil {
		return run.PullRequest{}, err
	}
	if d.Changed, err = a.changedBy(ctx, a.run.Work.Head); err != nil {
		return run.PullRequest{}, err
	}
	trusted, err := a.mirror.Tree(ctx, a.run.Work.Trusted)
	if err != nil {
		return run.PullRequest{}, err
	}
	d.Title, d.Template = convention.Conform(a.run.Policy.Convention, a.Text.Title(a.run.Title(), 200), d.Changed), convention.Template(trusted)
	return a.Destination.Deliver(ctx, d)
}

func (a *attempt) pushNewBranch(ctx context.Context, d *pr.Delivery) error {
	branches, err := a.fetch(ctx)
	if err != nil {
		return err
	}
	if _, exists := branches[d.Base]; !exists && a.run.Work.SideBranch {
		return earlyError{run.Withdrawn{Reason: "The base branch was deleted."}}
	} else if !exists { // renamed during the run
		if d.Base, err = a.Source.DefaultBranch(ctx, a.change.Repo); err != nil {
			return err
		}
	}
	// The branch is the one that an earlier attempt pushed, or else a new one. What an earlier run left is never overwritten.
	a.run.Work.BaseBranch = d.Base
	first, pushed := a.branchName(branches), false
	d.Branch = first
	for n := 2; !pushed && isTaken(d.Branch, branches); n++ {
		if tip, exists := branches[d.Branch]; exists {
			if d.Head, pushed, err = a.findPushed(ctx, tip); err != nil {
				return err
			}
		}
		if !pushed {
			d.Branch = fmt.Sprintf("%s-%d", first, n)
		}
	}
	if err := a.refuseDuplicate(ctx, branches, d.Branch); err != nil || pushed {
		return err
	}
	if !a.mirror.Contains(ctx, branches[d.Base], a.run.Work.MergeBase) { // the push would bring back what was purged
		return earlyError{run.Overtaken{}}
	}
	return a.pushOnce(ctx, d)
}

// pushOnto creates or extends the branch that was named, unless an earlier attempt has.
func (a *attempt) pushOnto(ctx context.Context, d *pr.Delivery) error {
	if pushed, err := a.hasLanded(ctx, d); err != nil || pushed {
		return err
	}
	return a.pushOnce(ctx, d)
}

// pushOnce looks again after a refusal: the push of a server that died may still have been on its way, and have got there first.
func (a *attempt) pushOnce(ctx context.Context, d *pr.Delivery) (refusal error) {
	d.Head, refusal = a.push(ctx, d.Branch)
	if _, refused := errors.AsType[run.Refusal](refusal); refused {
		if pushed, err := a.hasLanded(ctx, d); err != nil || pushed {
			return err
		}
		if err := a.followWorkflows(ctx, d.Base); err != nil {
			return err
		}
	}
	return a.offerIfRefused(ctx, refusal)
}

// followWorkflows has a build move onto its base branch if the workflows there have changed.
// To GitHub, a new branch that has the older ones is changing them.
func (a *attempt) followWorkflows(ctx context.Context, base string) error {
	branches, err := a.mirror.Branches(ctx)
	tip, exists := branches[base]
	if err != nil || !exists || a.run.Request.Local != nil {
		return err
	}
	if changed, err := a.changesWorkflows(ctx, a.run.Work.MergeBase, tip); err != nil || !changed {
		return err
	}
	return earlyError{run.Overtaken{}}
}

func (a *attempt) hasLanded(ctx context.Context, d *pr.Delivery) (pushed bool, err error) {
	branches, err := a.fetch(ctx)
	if tip, exists := branches[d.Branch]; exists && err == nil {
		var head run.Commit
		if head, pushed, err = a.findPushed(ctx, tip); pushed {
			d.Head = head
		}
	}
	return pushed, err
}

func (a *attempt) appendToBranch(ctx context.Context) (run.Commit, error) {
	head, pushed, err := a.lookAtBranch(ctx)
	if err != nil || pushed {
		return head, err
	}
	head, refusal := a.push(ctx, a.run.Work.Branch)
	if _, refused := errors.AsType[run.Refusal](refusal); !refused {
		return head, refusal
	}
	// It may have been refused because somebody was quicker.
	if head, pushed, err = a.lookAtBranch(ctx); err != nil || pushed {
		return head, err
	}
	return head, a.offerIfRefused(ctx, refusal)
}

// lookAtBranch finds the run's work on the pull request's branch, or else makes sure that nobody has moved the branch.
func (a *attempt) lookAtBranch(ctx context.Context) (head run.Commit, pushed bool, err error) {
	branches, err := a.fetch(ctx)
	tip, exists := branches[a.run.Work.Branch]
	switch work := a.run.Work; {
	case err == nil && tip == work.Start && work.Merging() && !a.mirror.Contains(ctx, branches[work.BaseBranch], work.Incoming):
		return head, false, earlyError{run.Overtaken{}} // the merge would bring back what was purged
	case err != nil || tip == work.Start:
		return head, false, err
	case !exists:
		return head, false, earlyError{run.Withdrawn{Reason: "The branch was deleted."}}
	}
	if head, pushed, err = a.findPushed(ctx, tip); err == nil && !pushed {
		err = earlyError{run.Overtaken{}}
	}
	return head, pushed, err
}

// findPushed goes by the tree and the trailer, since a commit that GitHub signed has a hash of its own.
func (a *attempt) findPushed(ctx context.Context, tip run.Commit) (run.Commit, bool, error) {
	commits, err := a.mirror.Saying(ctx, a.run.Work.Start, tip, a.trailer())
	if i := slices.IndexFunc(commits, func(c run.Commit) bool { return c.Tree == a.run.Work.Head.Tree }); i >= 0 {
		return commits[i], true, err
	}
	return run.Commit{}, false, err
}
