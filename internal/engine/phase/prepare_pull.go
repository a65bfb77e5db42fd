package phase

import (
	"context"
	"errors"
	"fmt"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/workspace"
)

// standOnPull moves the run from the default branch to its pull request.
func (a *attempt) standOnPull(ctx context.Context, branches map[string]run.Commit) error {
	facts, err := a.openPull(ctx)
	if err != nil {
		return err
	}
	if a.run.Flow == run.MergeFlow {
		if _, err := a.checkMerge(ctx, facts, false); err != nil {
			return err
		}
	}
	work := &a.run.Work
	defaultBranch := work.BaseBranch
	work.BaseBranch, work.Branch, work.Fork = facts.Base, facts.Branch, facts.Fork
	if work.Start = branches[facts.Branch]; facts.Fork || work.Start.SHA != facts.Head {
		if work.Start, err = a.fetchPull(ctx); err != nil {
			return err
		}
	}
	tip, exists := branches[facts.Base]
	switch {
	case !exists:
		return fmt.Errorf("the base branch %s is gone", facts.Base)
	case work.Start.SHA != facts.Head: // GitHub moves the ref a moment after the branch
		return fmt.Errorf("the head is %.7s, and GitHub served %.7s", facts.Head, work.Start.SHA)
	case !facts.Fork && facts.Branch == defaultBranch && a.run.MayPush() && a.run.Request.Checkout().Onto == "":
		return conclude(run.Impossible, "This pull request is from the default branch, to which Colony never pushes.")
	}
	if work.MergeBase, err = a.mirror.MergeBase(ctx, tip, work.Start); err != nil {
		return fmt.Errorf("finding where the branch left %s: %w", facts.Base, err)
	}
	if err := a.mirror.CheckSize(ctx, work.MergeBase, work.Start); err != nil {
		if reason, ok := errors.AsType[*workspace.UnfitError](err); ok {
			return conclude(run.Impossible, "This pull request is too large for Colony: %v.", reason)
		}
		return err
	}
	if err := a.recall(ctx); err != nil || a.run.Flow != run.SyncFlow {
		return err
	}
	return a.standOnBoth(tip) // last, since an earlier GO is about the merge base that this replaces
}

func (a *attempt) standOnBoth(tip run.Commit) error {
	switch work := &a.run.Work; {
	case work.MergeBase == tip:
		return conclude(run.Needless, "The branch is up to date with `%s`.", work.BaseBranch)
	case work.Fork:
		return conclude(run.Impossible, "Colony cannot push to a fork, and a merge does not fit in a patch. Its author can merge `%s` in.", work.BaseBranch)
	default:
		work.MergeBase, work.Incoming = tip, tip
		return nil
	}
}

func (a *attempt) openPull(ctx context.Context) (pr.Facts, error) {
	if here := a.run.Request.Checkout(); here.Branch != "" { // a branch stands in for one
		return pr.OfBranch(here, a.run.Request.Base), nil
	}
	facts, err := a.Pulls.PullFacts(ctx, a.change.Repo, a.change.Number)
	if err == nil && !facts.Open {
		return facts, earlyError{run.Withdrawn{Reason: "The pull request is no longer open."}}
	}
	return facts, err
}

// recall carries over what earlier runs have settled about the pull request.
func (a *attempt) recall(ctx context.Context) error {
	work := &a.run.Work
	pull, err := a.Store.Pull(ctx, a.change.Repo.ID, a.change.Number)
	if err != nil || pull == nil {
		return err
	}
	work.StartApproved = pull.Approved == evidence.Subject{Tree: work.Start.Tree, MergeBase: work.MergeBase.SHA}
	if pull.Origin != 0 {
		build, err := a.Store.Run(ctx, pull.Origin)
		if err != nil {
			return err
		}
		work.Spec = build.Work.Spec
	}
	return a.readFeedback(ctx, pull)
}

// readFeedback finds what Colony and people have already said about the pull request.
func (a *attempt) readFeedback(ctx context.Context, pull *pr.State) error {
	work := &a.run.Work
	reviewedBefore := a.run.PostsReview() && pull.Reviewed != nil && (a.run.Flow != run.MergeFlow || !work.StartApproved)
	if !reviewedBefore && (a.run.Flow != run.ReviseFlow || work.Assigned) {
		return nil
	}
	open, resolved, err := a.Destination.Feedback(ctx, a.change)
	switch open = pull.Unanswered(open); {
	case err != nil:
		return err
	case reviewedBefore:
		work.LastReview = pull.Reviewed
		work.LastReview.Resolved = resolved
	case len(open) == 0 && a.run.Request.Instruction == "":
		return conclude(run.Needless, "No thread is waiting for an answer, so there is nothing to revise.")
	default:
		work.Threads = open[:min(len(open), run.MaxThreads)] // another run takes the rest
	}
	return nil
}
