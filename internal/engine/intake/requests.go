package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
)

// Requests takes requests that do not come from GitHub.
type Requests struct {
	Store  *store.Store
	GitHub *github.App
	Owners []string // whose repositories Colony works for; the App's owner when empty
}

// Find looks a repository up by "owner/name". For one that Colony does not serve, the error is a fault.Refusal.
func (q Requests) Find(ctx context.Context, name string) (run.Repo, error) {
	repo, err := q.GitHub.Find(ctx, name)
	if err != nil {
		return repo, err
	}
	if ours, err := q.Serves(ctx, repo.Owner); err != nil || ours {
		return repo, err
	}
	return repo, fault.Refusal(repo.Owner + " is not in COLONY_ALLOWED_OWNERS")
}

// Serves keeps a stranger who installs a public App from spending the operator's money.
func (q Requests) Serves(ctx context.Context, login string) (bool, error) {
	if len(q.Owners) == 0 {
		self, err := q.GitHub.Identity(ctx)
		return err == nil && strings.EqualFold(self.Owner, login), err
	}
	return slices.ContainsFunc(q.Owners, func(owner string) bool { return strings.EqualFold(owner, login) }), nil
}

// File has an issue filed and built, once for each key, even if the server stops first.
func (q Requests) File(ctx context.Context, repo run.Repo, e backlog.ExternalRequest) error {
	return q.Store.AddRequests(ctx, repo, e)
}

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
	if !fault.IsRefusal(err) {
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
		return nil, fault.Refusal(fmt.Sprintf("#%d is not an open issue", r.Number))
	}
	// The task is the text that was asked for, even if the issue has been edited since.
	r.Saw = github.Snapshot{At: trace.Added, Title: e.Title, Body: e.Body}
	task, err := r.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return r.enqueue(ctx, issue, run.BuildFlow, e.Into(task))
}
