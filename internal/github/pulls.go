package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// ErrNoDrafts refuses a draft.
var ErrNoDrafts = errors.New("the repository has no draft pull requests")

// Pull is a pull request.
type Pull struct {
	Issue
	NodeID         string `json:"node_id"`
	Draft          bool
	Head, Base     pullEnd
	Merged         bool
	MergeCommit    string `json:"merge_commit_sha"`
	Mergeable      *bool
	MergeableState string `json:"mergeable_state"`
	Assignee       account
	ClosedAt       time.Time `json:"closed_at"`
}

type pullEnd struct {
	Ref, SHA string
	Repo     struct {
		ID       int64
		PushedAt time.Time `json:"pushed_at"`
	}
}

// headBy is the latest that the head can have been pushed. Every push moves both of these times, though other
// things move each of them too. Unlike a commit's date, GitHub sets them.
func (p Pull) headBy() time.Time {
	if pushed := p.Head.Repo.PushedAt; !pushed.IsZero() && pushed.Before(p.UpdatedAt) {
		return pushed
	}
	return p.UpdatedAt
}

// Pulls lists the pull requests, open or not, from one of the repository's own branches.
func (a *App) Pulls(ctx context.Context, repo run.Repo, branch string) ([]Pull, error) {
	pulls, err := a.listPulls(ctx, repo, url.Values{"state": {"all"}, "head": {repo.Owner + ":" + branch}})
	return pulls, wrap(err, "listing the pull requests from "+branch)
}

func (a *App) listPulls(ctx context.Context, repo run.Repo, query url.Values) ([]Pull, error) {
	return list[Pull](ctx, a.in(repo, "/pulls?%s", query.Encode()))
}

// inUse reports whether a branch is the base or the head of an open pull request.
func (a *App) inUse(ctx context.Context, repo run.Repo, branch string) (bool, error) {
	for _, query := range []url.Values{{"base": {branch}}, {"head": {repo.Owner + ":" + branch}}} {
		if open, err := a.listPulls(ctx, repo, query); err != nil || len(open) > 0 {
			return true, wrap(err, "listing the pull requests that use "+branch)
		}
	}
	return false, nil
}

// NewPull is a pull request to open.
type NewPull struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head"`
	Base  string `json:"base"`
	Draft bool   `json:"draft"`
}

// CreatePull opens a pull request.
func (a *App) CreatePull(ctx context.Context, repo run.Repo, pull NewPull) (Pull, error) {
	created, err := create[Pull](ctx, a.in(repo, "/pulls"), pull)
	if isInvalid(err, "Draft pull requests are not supported") {
		return Pull{}, ErrNoDrafts
	}
	return created, wrap(err, "opening the pull request")
}

// EditPull replaces a pull request's title and description.
func (a *App) EditPull(ctx context.Context, repo run.Repo, number int, title, body string) error {
	change := gh.IssueRequest{Title: &title, Body: &body}
	return wrap(a.in(repo, "/issues/%d", number).write(ctx, http.MethodPatch, change), "editing the pull request")
}
