package phase

import (
	"context"

	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/push"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
)

func init() { defined[run.DeliverPhase] = deliver }

// deliver pushes the work, if there is any, and shows the result. It needs only the stored commits.
// Once people can see any of the result it shows the rest, even if it has been asked to stop.
func deliver(ctx context.Context, a attempt) (_ run.Outcome, err error) {
	work, onto := a.Run.Work, a.Run.Request.Checkout().Onto
	pusher := push.Pusher{Job: a.Job, Violations: toCheck(a).Violations}
	d := pr.Delivery{Change: a.Change, Run: a.Run, Base: work.BaseBranch, Branch: work.Branch, Head: work.Head}
	var visible *run.PullRequest // that people can see the work on already
	switch {
	case onto != "" && work.Changed():
		d.Branch = onto
		err = pusher.Onto(ctx, &d)
	case a.Run.Flow.Branches():
		if err = pusher.NewBranch(ctx, &d); err == nil {
			visible, err = beginPull(ctx, a, d)
		}
	case work.Changed() && !work.Fork:
		err = pusher.Append(ctx, &d)
		visible = &run.PullRequest{Number: a.Number, Branch: d.Branch, Head: d.Head.SHA}
	case !work.Writing:
		err = a.BeginDelivery(ctx, "")
	}
	switch {
	case err != nil:
		return nil, err
	case len(a.Run.Parts()) > 0:
		parts, err := a.Target.FileParts(ctx, a.Change, a.Run)
		return run.Filed{Parts: parts}, err
	case work.Changed() && work.Fork && onto == "":
		if err := showUnfixed(ctx, a, d); err != nil {
			return nil, err
		}
		return nil, pusher.Offer(ctx, "Colony cannot push to a fork.")
	}
	pull, err := show(ctx, a, d)
	switch {
	case fault.IsRefusal(err):
		return nil, job.Halt(run.PushRefused, "%v", err)
	case err != nil && ctx.Err() == nil && visible != nil && a.Run.LastTryBeforeCancel():
		return run.Delivered{PullRequest: *visible}, nil
	}
	return run.Delivered{PullRequest: pull}, err
}

// beginPull returns the pull request that an earlier attempt opened, or else makes sure that one is still wanted.
func beginPull(ctx context.Context, a attempt, d pr.Delivery) (*run.PullRequest, error) {
	err := a.BeginDelivery(ctx, "The branch `"+d.Branch+"` was pushed, and has no pull request.")
	if !job.IsExit(err) {
		return nil, err
	}
	if opened, failed := a.Target.Opened(ctx, d); opened != nil || failed != nil {
		return opened, failed
	}
	return nil, err
}

func show(ctx context.Context, a attempt, d pr.Delivery) (none run.PullRequest, err error) {
	if d.Diff, err = a.Mirror.Patch(ctx, a.Run.Work.MergeBase.Tree, d.Head.Tree); err != nil {
		return none, err
	}
	if d.Changed, err = a.ChangedBy(ctx, a.Run.Work.Head); err != nil {
		return none, err
	}
	trusted, err := a.Mirror.Tree(ctx, a.Run.Work.Trusted)
	if err != nil {
		return none, err
	}
	d.Title = convention.Conform(a.Run.Policy.Convention, a.Text.Title(a.Run.Title(), 200), d.Changed)
	d.Template = convention.Template(trusted)
	return a.Target.Deliver(ctx, d)
}

// showUnfixed posts the review that was asked for, which is of the commit that the fork has.
// It checks that commit again, since a run keeps only the latest results.
func showUnfixed(ctx context.Context, a attempt, d pr.Delivery) error {
	if !a.Run.PostsReview() {
		return nil
	}
	defer func(fixed run.Run) { a.Run = fixed }(a.Run)
	a.Run = a.Run.Unfixed()
	outcome, err := verify(ctx, a)
	if err != nil {
		return err
	}
	d.Run, d.Head = a.Run, a.Run.Work.Head
	d.Run.Work.Verification = a.Run.Advance(outcome).Run.Work.Verification
	_, err = show(ctx, a, d)
	return err
}
