package intake

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
)

const isClosed = "This is closed. Reopen it, and ask again."

// startOnIssue starts a run for an authorised sender.
func (r request) startOnIssue(
	ctx context.Context, issue github.Issue, flow run.Flow, options run.Request,
) (decision, error) {
	if !issue.Open() {
		return r.refuse(isClosed), nil
	}
	task, err := r.snapshot(ctx)
	if r.Shown != nil && options.Title != "" { // a button repeats the task that its page shows
		task.Comments, task.Withheld = options.Comments, options.Withheld
	}
	if task.Approval, task.Base = options.Approval, options.Base; err == nil && flow.UsesBacklog() {
		return r.enqueue(ctx, issue, flow, task)
	}
	return func(c store.Current) store.Next { return r.admit(c, flow, task) }, err
}

// enqueue puts a build or an epic in the backlog, behind its blockers.
func (r request) enqueue(ctx context.Context, issue github.Issue, flow run.Flow, task run.Request) (decision, error) {
	latest, err := r.latestRun(ctx)
	if err != nil {
		return nil, err
	}
	if objection, err := r.stillOpen(ctx, latest, task.Base); err != nil || objection != "" {
		return r.refuse("%s", objection), err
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
	err = errors.Join(failed, err)
	if refusal, ok := errors.AsType[fault.Refusal](err); ok {
		return r.refuse("%s", refusal), nil
	} else if err != nil {
		return nil, err
	}
	policy, err := r.policy()

	return func(c store.Current) store.Next {
		next := r.admitToBacklog(c, flow, task)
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
	if opened := latest.Work.PullRequest; opened != nil && latest.Flow.OpensPull() &&
		latest.Request.Base == base { // prepare finds any other
		pull, err := r.Publisher.OpenPull(ctx, r.Repo, opened.Branch)
		if pull == nil {
			return "", err
		}
		return fmt.Sprintf("Colony's pull request #%d for this issue is still open. Close it first to get a new one.",
			pull.Number), nil
	}
	for _, part := range latest.Parts() {
		if part.Number == 0 || !latest.State.Ended() {
			break
		}
		if open, err := r.GitHub.IsOpen(ctx, r.Repo, part.Number); err != nil || open {
			return fmt.Sprintf("Its sub-issue #%d is still open. Build the sub-issues one by one, or close them first.",
				part.Number), err
		}
	}
	return "", nil
}

// admitToBacklog is admit, but a request for a build that waits for a person releases that build.
func (r request) admitToBacklog(c store.Current, flow run.Flow, task run.Request) store.Next {
	switch active := c.Active(); {
	case active != nil && flow.OpensPull() &&
		(active.Cause == run.AwaitingApproval || (active.Request.OnHold && !task.OnHold)):
		return r.accept("", active.ApproveRequest(task))
	case c.Epic == nil:
	case flow == run.EpicFlow:
		return r.decline("This is part of #%d, and cannot be split again.", c.Epic.Request.Number)
	default:
		task.Account, task.PartOf = c.Epic.ID, c.Epic.Request.Text()
	}
	return r.admit(c, flow, task)
}

func (r request) labelled(ctx context.Context) (decision, error) {
	if trigger, err := r.trigger(); err != nil || !strings.EqualFold(r.Label, trigger) {
		return nil, err
	}
	issue, err := r.GitHub.Issue(ctx, r.Repo, r.Number)
	if err != nil || !issue.Labels.Has(r.Label) { // taken off again since
		return nil, err
	}
	decide, err := r.authorised(ctx, func(ctx context.Context) (decision, error) {
		if refusal, err := r.ifEdited(ctx); refusal != nil || err != nil {
			return refusal, err
		}
		return r.startOnIssue(ctx, issue, run.BuildFlow, run.Request{})
	})
	labelling := backlog.Labelling{At: r.Saw.At.UnixMilli(), Swept: r.Swept}
	return func(c store.Current) (next store.Next) {
		overtaken := r.predates(c.Run) && c.Run.Request.Actor != ""
		if labelling.Follows(c.Labelling) && !overtaken {
			next = decide(c)
			next.Labelling = &labelling
		}
		return next
	}, err
}

func (r request) unlabelled(ctx context.Context) (decision, error) {
	latest, err := r.latestRun(ctx)
	if err != nil || latest == nil || latest.State.Ended() || r.predates(latest) {
		return nil, err
	}
	if trigger, err := r.trigger(); err != nil || !strings.EqualFold(r.Label, trigger) {
		return nil, err
	}
	return r.cancelUnless(ctx, "The label was removed.", func(i github.Issue) bool { return i.Labels.Has(r.Label) })
}

func (r request) closed(ctx context.Context) (decision, error) {
	if latest, err := r.latestRun(ctx); err != nil || latest == nil || latest.State.Ended() {
		return nil, err
	}
	return r.cancelUnless(ctx, "The issue was closed.", github.Issue.Open)
}

// cancelUnless cancels the run, unless what the signal reports has been undone since.
func (r request) cancelUnless(ctx context.Context, reason string, undone func(github.Issue) bool) (decision, error) {
	issue, err := r.GitHub.Issue(ctx, r.Repo, r.Number)
	if err != nil || undone(issue) {
		return nil, err
	}
	return func(c store.Current) store.Next { return store.Next{Moves: cancelAll(c, r.Sender, reason)} }, nil
}
