package phase

import (
	"context"
	"errors"
	"fmt"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/workspace"
)

// standOnPull moves the run from the default branch to its pull request.
func (p *preparation) standOnPull(ctx context.Context) error {
	facts, err := p.Target.PullFacts(ctx, p.Repo, p.Number)
	switch {
	case err != nil:
	case !facts.Open:
		err = job.Withdraw("The pull request is no longer open.")
	case p.Run.Flow.Merges():
		_, err = checkMerge(ctx, p.attempt, facts, false)
	}
	if err != nil {
		return err
	}
	work := &p.Run.Work
	fromDefault := !facts.Fork && facts.Branch == work.BaseBranch
	work.BaseBranch, work.Branch, work.Fork = facts.Base, facts.Branch, facts.Fork
	if work.Start = p.branches[facts.Branch]; facts.Fork || work.Start.SHA != facts.Head {
		if work.Start, err = p.FetchPull(ctx); err != nil {
			return err
		}
	}
	tip, exists := p.branches[facts.Base]
	switch {
	case !exists:
		return fmt.Errorf("the base branch %s is gone", facts.Base)
	case work.Start.SHA != facts.Head: // GitHub moves the ref a moment after the branch
		return fmt.Errorf("the head is %.7s, and GitHub served %.7s", facts.Head, work.Start.SHA)
	case fromDefault && p.Run.MayPush() && p.Run.Request.Checkout().Onto == "":
		return job.Conclude(run.Impossible, "This pull request is from the default branch, to which Colony never pushes.")
	}
	if work.MergeBase, err = p.Mirror.MergeBase(ctx, tip, work.Start); err != nil {
		return fmt.Errorf("finding where the branch left %s: %w", facts.Base, err)
	}
	err = p.Mirror.CheckSize(ctx, work.MergeBase, work.Start)
	if reason, ok := errors.AsType[*workspace.UnfitError](err); ok {
		return job.Conclude(run.Impossible, "This pull request is too large for Colony: %v.", reason)
	} else if err == nil {
		err = p.recall(ctx)
	}
	// A sync's merge base comes last, since an earlier GO is about the one that it replaces.
	switch {
	case err != nil || p.Run.Flow != run.SyncFlow:
		return err
	case work.MergeBase == tip:
		return job.Conclude(run.Needless, "The branch is up to date with `%s`.", facts.Base)
	case work.Fork:
		return job.Conclude(run.Impossible,
			"Colony cannot push to a fork, and a merge does not fit in a patch. Its author can merge `%s` in.", facts.Base)
	}
	work.MergeBase, work.Incoming = tip, tip
	return nil
}

// recall carries over what earlier runs have settled about the pull request, and what people have said since.
func (p *preparation) recall(ctx context.Context) error {
	work := &p.Run.Work
	pull, err := p.Store.Pull(ctx, p.Repo.ID, p.Number)
	if err != nil || pull == nil {
		return err
	}
	work.StartApproved = pull.Approved == evidence.Subject{Tree: work.Start.Tree, MergeBase: work.MergeBase.SHA}
	if pull.Origin != 0 {
		build, err := p.Store.Run(ctx, pull.Origin)
		if err != nil {
			return err
		}
		work.Spec = build.Work.Spec
	}
	reviewedBefore := p.Run.PostsReview() && pull.Reviewed != nil && !p.Run.OnlyMerges()
	if !reviewedBefore && (p.Run.Flow != run.ReviseFlow || work.Assigned) {
		return nil
	}
	open, resolved, err := p.Target.Feedback(ctx, p.Change)
	switch open = pull.Unanswered(open); {
	case err != nil:
		return err
	case reviewedBefore:
		work.LastReview = pull.Reviewed
		work.LastReview.Resolved = resolved
	case len(open) == 0 && p.Run.Request.Instruction == "":
		return job.Conclude(run.Needless, "No thread is waiting for an answer, so there is nothing to revise.")
	default:
		work.Threads = open[:min(len(open), run.MaxThreads)] // another run takes the rest
	}
	return nil
}
