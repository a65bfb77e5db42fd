package intake

import (
	"context"
	"fmt"
	"slices"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

// commanded answers a command from an authorised sender.
func (r request) commanded(ctx context.Context) (decision, error) {
	c := r.Command
	if r.Swept && r.NodeID != "" {
		if served, err := r.served(ctx); err != nil || served {
			return nil, err
		}
		if edited, err := r.GitHub.CommentEdited(ctx, r.Repo, r.NodeID); err != nil || edited {
			return r.refuse("That comment was edited before Colony could read it. Ask again in a new one."), err
		}
	}
	switch flow, options := c.Starts(); {
	case c.Problem != "":
		return r.refuse("%s", c.Problem), nil
	case c.Verb == command.Ask || c.Verb == command.Say:
		m := r.remark(c.Text)
		m.Addressed, m.Question = true, m.Question || c.Verb == command.Ask
		return r.hear(ctx, m)
	case flow != "":
		return r.start(ctx, flow, options)
	case c.Verb == command.Help:
		return always(r.accept(r.Messages.Help())), nil
	case c.Verb == command.Lessons || c.Verb == command.Forget:
		return r.lessons(ctx)
	}
	switch latest, err := r.latestRun(ctx); {
	case err != nil:
		return nil, err
	case c.Verb == command.Status && r.OnPull:
		return r.statusOfPull(ctx)
	case latest == nil:
		return r.withoutRun(ctx)
	case !r.OnPull && c.Verb != command.Status && latest.Request.Actor != "" && r.predates(latest):
		return r.refuse("This command reached Colony only after a newer run had begun, so nothing was done. " +
			"If you mean that run too, ask again."), nil
	case r.movedOn(*latest):
		return r.control, nil
	case controls[c.Verb].revives && latest.Revivable():
		return r.revive(ctx, *latest)
	case c.Verb == command.Retry && latest.State.Ended() && !latest.Flow.Merges() && !latest.Request.Remarked:
		// A run that has ended is retried as a new one. A merge must be asked for by name.
		return r.start(ctx, latest.Flow, latest.Request)
	case c.Verb == command.Approve && latest.Cause == run.AwaitingApproval:
		return r.start(ctx, run.BuildFlow, run.Request{})
	case c.Verb == command.Cancel && latest.Flow.OpensPull() && latest.Work.PullRequest != nil:
		return r.cancelDelivered(ctx, *latest)
	}
	return r.controlAndHold, nil
}

func (r request) start(ctx context.Context, flow run.Flow, options run.Request) (decision, error) {
	if refusal, err := r.ifEdited(ctx); refusal != nil || err != nil {
		return refusal, err
	}
	switch {
	case flow.OnPull() && r.OnPull:
		return r.startOnPull(ctx, flow, options)
	case flow.OnPull():
		return r.refuse("That command is for a pull request, and this is an issue."), nil
	case r.OnPull && flow != run.LearnFlow:
		return r.refuse("That command is for an issue, and this is a pull request."), nil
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
	return r.refuse("@%s The text here was edited after you asked, and before Colony had read it. "+
		"Read it as it is now, and ask again.", r.Sender), nil
}

// lessons lists the repository's lessons and decisions, or forgets one.
func (r request) lessons(ctx context.Context) (decision, error) {
	lessons, err := r.Store.Memories(ctx, r.Repo.ID, run.Lesson)
	if err != nil {
		return nil, err
	}
	decisions, err := r.Store.Memories(ctx, r.Repo.ID, run.PastVerdict)
	if err != nil || r.Command.Verb == command.Lessons {
		return always(r.accept(r.Messages.Lessons(slices.Concat(lessons, decisions)))), err
	}
	id := r.Command.Lesson
	var next store.Next
	switch meant := func(m run.Memory) bool { return m.ID == id }; {
	case slices.ContainsFunc(lessons, meant):
		next = r.accept(fmt.Sprintf("Lesson %d is deleted, and will not be learnt again.", id))
	case slices.ContainsFunc(decisions, meant):
		next = r.accept(fmt.Sprintf("Decision %d is deleted.", id))
	default:
		return r.refuse("This repository has no lesson %d. `/colony lessons` lists them.", id), nil
	}
	next.Forget = id
	return always(next), nil
}
