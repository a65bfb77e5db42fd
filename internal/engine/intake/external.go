package intake

import (
	"context"
	"fmt"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

// handleExternal files an external request's issue if it has none, and puts its build in the backlog.
func (r request) handleExternal(ctx context.Context, event store.InboxEvent) error {
	trace, err := r.Store.Trace(ctx, event.Key)
	if err != nil || trace == nil { // the queue has just been cleared
		return err
	}
	decide, err := r.considerExternal(ctx, *trace)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the server is stopping, and the event stays for the next
	}
	if err == nil {
		return r.commit(ctx, store.ByRequest(event, run.Ref{Repo: r.Repo, Number: r.Number}), decide)
	}
	r.Log.Warn("handling an external request", "repository", r.Repo.String(), "via", trace.Request.Via, "error", err)
	if !isRefusal(err) {
		if again, failed := r.postpone(ctx, event, err); again {
			return failed
		}
	}
	return r.Store.FailRequest(ctx, event, r.Messages.Text.Secrets.Redact(err.Error()))
}

func (r *request) considerExternal(ctx context.Context, trace store.Trace) (_ decision, err error) {
	e := trace.Request
	if r.Number = e.Number; r.Number == 0 {
		if r.Number, err = r.Publisher.FileRequest(ctx, r.Repo, e, trace.Added); err != nil {
			return nil, err
		}
	}
	issue, err := r.GitHub.Issue(ctx, r.Repo, r.Number)
	if err != nil {
		return nil, err
	}
	if !issue.Open() || issue.IsPull() {
		return nil, run.Refusal(fmt.Sprintf("#%d is not an open issue", r.Number))
	}
	// The task is the text that was asked for, even if the issue has been edited since.
	r.Saw = github.Snapshot{At: trace.Added, Title: e.Title, Body: e.Body}
	task, err := r.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	task.Via, task.Batch, task.OnHold, task.AwaitingApproval = e.Via, e.Batch, e.OnHold, e.AwaitingApproval
	return r.enqueue(ctx, issue, run.BuildFlow, task)
}
