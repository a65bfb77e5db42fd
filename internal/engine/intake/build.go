package intake

import (
	"context"
	"errors"
	"fmt"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// startOnIssue starts a run for an authorised sender.
func (r request) startOnIssue(ctx context.Context, issue github.Issue, flow run.Flow, options run.Request) (decision, error) {
	if !issue.Open() {
		return always(r.decline("This is closed. Reopen it, and ask again.")), nil
	}
	task, err := r.snapshot(ctx)
	if r.Shown != nil && options.Title != "" { // a button repeats the task that its page shows
		task.Comments, task.Withheld = options.Comments, options.Withheld
	}
	if task.Approval, task.Base = options.Approval, options.Base; err == nil && flow.UsesBacklog() {
		return r.enlist(ctx, issue, flow, task)
	}
	return func(c store.Current) store.Next { return r.admit(c, flow, task) }, err
}

// enlist puts a build or an epic in the backlog, behind its blockers.
func (r request) enlist(ctx context.Context, issue github.Issue, flow run.Flow, task run.Request) (decision, error) {
	latest, err := r.Store.LatestRun(ctx, r.Repo.ID, r.Number)
	if err != nil {
		return nil, err
	}
	if objection, err := r.stillOpen(ctx, latest, task.Base); err != nil || objection != "" {
		return always(r.decline(objection)), err
	}
	if latest != nil && latest.Cause == run.AwaitingApproval && latest.Request.Batch != 0 {
		if loop, err := r.Store.Batch(ctx, latest.Request.Batch); err != nil {
			return nil, err
		} else if loop.Ended == "" || loop.Ended == backlog.Interrupted {
			task.Batch = loop.ID
		}
	}
	written := spec.Parse(task.Body, func(string) bool { return true })
	task.Priority = written.Priority
	if priority, labelled := spec.LabelPriority(issue.Labels.Names()); labelled {
		task.Priority = priority
	}
	inSpec, failed := r.links(ctx, backlog.InSpec, written.DependsOn)
	onGitHub, err := r.linksOnGitHub(ctx)
	if refusal, ok := errors.AsType[run.Refusal](errors.Join(failed, err)); ok {
		return always(r.decline(refusal.Error())), nil
	} else if failed != nil || err != nil {
		return nil, errors.Join(failed, err)
	}
	policy, err := r.policy()

	return func(c store.Current) store.Next {
		next := r.enter(c, flow, task)
		if len(next.Moves) > 0 {
			next.Links, next.MaxOpenPRs = []backlog.Links{inSpec, onGitHub, {Source: backlog.AsPart}}, policy.MaxOpenPRs
		}
		return next
	}, err
}

// stillOpen objects to doing an issue again while what came of its last run is open.
func (r request) stillOpen(ctx context.Context, latest *run.Run, base string) (string, error) {
	if latest == nil {
		return "", nil
	}
	if opened := latest.Work.PullRequest; opened != nil && latest.Request.Base == base { // any other is for prepare to find
		pull, err := r.Publisher.OpenPull(ctx, r.Repo, opened.Branch)
		if pull == nil {
			return "", err
		}
		return fmt.Sprintf("Colony's pull request #%d for this issue is still open. Close it first to get a new one.", pull.Number), nil
	}
	for _, part := range latest.Parts() {
		if part.Number == 0 || !latest.State.Ended() {
			break
		}
		if open, err := r.GitHub.IsOpen(ctx, r.Repo, part.Number); err != nil || open {
			return fmt.Sprintf("Its sub-issue #%d is still open. Build the sub-issues one by one, or close them first.", part.Number), err
		}
	}
	return "", nil
}

func (r request) enter(c store.Current, flow run.Flow, task run.Request) store.Next {
	switch active := c.Active(); {
	case active != nil && active.Cause == run.AwaitingApproval && flow == run.BuildFlow:
		return r.accept("", active.ApproveRequest(task))
	case active != nil && active.Request.OnHold && flow == run.BuildFlow && !task.OnHold:
		return r.accept("", active.ApproveRequest(task))
	case c.Epic == nil:
	case flow == run.EpicFlow:
		return r.decline(fmt.Sprintf("This is part of #%d, and cannot be split again.", c.Epic.Request.Number))
	default:
		task.Account, task.PartOf = c.Epic.ID, c.Epic.Request.Text()
	}
	return r.admit(c, flow, task)
}
