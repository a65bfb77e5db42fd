package intake

import (
	"context"
	"errors"
	"fmt"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

// handleErrand files an errand's issue if it has none, and puts its build in the backlog.
func (r request) handleErrand(ctx context.Context, letter store.InboxEvent) error {
	trace, err := r.Store.Trace(ctx, letter.Key)
	if err != nil || trace == nil { // the queue has just been cleared
		return err
	}
	decide, err := r.considerErrand(ctx, *trace)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the server is stopping, and the letter stays for the next
	}
	if err == nil {
		return r.commit(ctx, store.ByRequest(letter, run.Ref{Repo: r.Repo, Number: r.Number}), decide)
	}
	_, refused := errors.AsType[run.Refusal](err)
	pause, again := r.Breaker.Retry(&letter.Streak, err)
	r.Log.Warn("carrying out an errand", "repository", r.Repo.String(), "via", trace.Errand.Via, "error", err, "retry", again && !refused)
	if again && !refused {
		return r.Store.Postpone(ctx, letter, time.Now().Add(pause))
	}
	return r.Store.FailRequest(ctx, letter, r.Messages.Text.Secrets.Redact(err.Error()))
}

func (r *request) considerErrand(ctx context.Context, trace store.Trace) (_ decision, err error) {
	e := trace.Errand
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
	// The text is that which was asked for, whatever has been made of it on GitHub since.
	r.Saw = github.Snapshot{At: trace.Added, Title: e.Title, Body: e.Body}
	task, err := r.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	task.Via, task.Batch, task.OnHold, task.AwaitingApproval = e.Via, e.Batch, e.OnHold, e.AwaitingApproval
	return r.enlist(ctx, issue, run.BuildFlow, task)
}
