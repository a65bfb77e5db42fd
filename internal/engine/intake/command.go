package intake

import (
	"context"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

// The commands that start a run.
var flows = map[command.Verb]run.Flow{
	command.Build: run.BuildFlow, command.Plan: run.BuildFlow, command.Split: run.EpicFlow, command.Spec: run.SpecFlow, command.Learn: run.LearnFlow,
	command.FixCI: run.FixCIFlow, command.Review: run.ReviewFlow, command.Revise: run.ReviseFlow, command.Sync: run.SyncFlow, command.Merge: run.MergeFlow,
}

// commanded answers a command from an authorised sender.
func (r request) commanded(ctx context.Context) (decision, error) {
	c := r.Command
	if r.Swept && r.NodeID != "" {
		if served, err := r.served(ctx); err != nil || served {
			return nil, err
		}
		if edited, err := r.GitHub.CommentEdited(ctx, r.Repo, r.NodeID); err != nil || edited {
			return always(r.decline("That comment was edited before Colony could read it. Ask again in a new one.")), err
		}
	}
	switch flow, starts := flows[c.Verb]; {
	case c.Problem != "":
		return always(r.decline(c.Problem)), nil
	case starts:
		return r.start(ctx, flow, run.Request{Instruction: c.Text, Base: c.Base, Fix: c.Fix, Decide: c.Decide, Approval: c.Verb == command.Plan})
	case c.Verb == command.Help:
		return always(r.accept(r.Messages.Help())), nil
	case c.Verb == command.Lessons || c.Verb == command.Forget:
		return r.lessons(ctx)
	}
	switch latest, err := r.Store.LatestRun(ctx, r.Repo.ID, r.Number); {
	case err != nil:
		return nil, err
	case latest == nil:
		return r.withoutRun(ctx)
	case !r.OnPull && c.Verb != command.Status && latest.Request.Actor != "" && r.predates(latest):
		return always(r.decline("This reached Colony only after a newer run had begun, so nothing was done. If you mean that one too, ask again.")), nil
	case r.movedOn(*latest):
		return r.control, nil
	case (c.Verb == command.Retry || c.Verb == command.Deliver) && latest.Revivable():
		return r.revive(ctx, *latest)
	case c.Verb == command.Retry && latest.State.Ended() && latest.Flow != run.MergeFlow:
		// Any other run that is over cannot go on, so trying again means a new one. Merging is too grave to be implied.
		return r.start(ctx, latest.Flow, latest.Request)
	case c.Verb == command.Approve && latest.Cause == run.AwaitingApproval:
		return r.start(ctx, run.BuildFlow, run.Request{})
	case c.Verb == command.Cancel && !r.OnPull && latest.Work.PullRequest != nil:
		return r.cancelDelivered(ctx, *latest)
	}
	return r.holding(r.control), nil
}

func (r request) start(ctx context.Context, flow run.Flow, options run.Request) (decision, error) {
	if refusal, err := r.ifEdited(ctx); refusal != nil || err != nil {
		return refusal, err
	}
	switch {
	case flow.OnPull() && r.OnPull:
		return r.startOnPull(ctx, flow, options)
	case flow.OnPull():
		return always(r.decline("That command is for a pull request, and this is an issue.")), nil
	case r.OnPull && flow != run.LearnFlow:
		return always(r.decline("That command is for an issue, and this is a pull request.")), nil
	}
	issue, err := r.GitHub.Issue(ctx, r.Repo, r.Number)
	if err != nil {
		return nil, err
	}
	return r.startOnIssue(ctx, issue, flow, options)
}

// ifEdited declines a request that a sweep has found, if the text is no longer what its sender saw.
func (r request) ifEdited(ctx context.Context) (decision, error) {
	if !r.Swept {
		return nil, nil
	}
	if edited, err := r.GitHub.EditedSince(ctx, r.Repo, r.Number, r.Saw.At); err != nil || !edited {
		return nil, err
	}
	return always(r.decline("@" + r.Sender + " The text here was edited after you asked, and before Colony had read it. Read it as it is now, and ask again.")), nil
}
