package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/text/collect"
)

// Issue is an issue, or what a pull request has in common with one.
type Issue struct {
	ID          int64
	Number      int
	Title       string
	Body        string
	State       string
	StateReason string `json:"state_reason"`
	User        account
	Labels      Labels
	Comments    int
	RepoURL     string    `json:"repository_url"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"`
	PullRequest *struct{} `json:"pull_request"`
}

// Open reports whether it is neither closed nor merged.
func (i Issue) Open() bool { return i.State == "open" }

// IsPull reports whether it is a pull request.
func (i Issue) IsPull() bool { return i.PullRequest != nil }

// RepoName is "owner/name".
func (i Issue) RepoName() string { return path.Base(path.Dir(i.RepoURL)) + "/" + path.Base(i.RepoURL) }

// Issue reads an issue. One that was deleted, or moved to another repository, counts as closed.
func (a *App) Issue(ctx context.Context, repo run.Repo, number int) (Issue, error) {
	issue, err := get[Issue](ctx, a.in(repo, "/issues/%d", number))
	if issue.Number != number {
		issue.State = ""
	}
	return issue, wrap(unlessGone(err), fmt.Sprintf("reading %s#%d", repo, number))
}

// IsOpen reports whether an issue or a pull request is open.
func (a *App) IsOpen(ctx context.Context, repo run.Repo, number int) (bool, error) {
	issue, err := a.Issue(ctx, repo, number)
	return issue.Open(), err
}

// RecentIssues lists a repository's issues, open and closed, from among its newest thousand issues and pull requests.
func (a *App) RecentIssues(ctx context.Context, repo run.Repo) ([]Issue, error) {
	all, err := listPages[Issue](ctx, a.in(repo, "/issues?state=all"), 10)
	return slices.DeleteFunc(all, Issue.IsPull), wrap(err, "listing issues")
}

// OwnIssues lists the issues that Colony has filed since some time.
func (a *App) OwnIssues(ctx context.Context, repo run.Repo, since time.Time) ([]Issue, error) {
	all, err := a.own(ctx, repo, "since="+url.QueryEscape(since.UTC().Format(time.RFC3339)))
	return slices.DeleteFunc(all, Issue.IsPull), err
}

// OwnPulls lists all the pull requests that Colony has opened, oldest first.
func (a *App) OwnPulls(ctx context.Context, repo run.Repo) ([]Issue, error) {
	all, err := a.own(ctx, repo, "direction=asc")
	return collect.Filter(all, Issue.IsPull), err
}

func (a *App) own(ctx context.Context, repo run.Repo, query string) ([]Issue, error) {
	self, err := a.Identity(ctx)
	if err != nil {
		return nil, err
	}
	all, err := list[Issue](ctx, a.in(repo, "/issues?state=all&creator=%s&%s", url.QueryEscape(self.Login), query))
	return all, wrap(err, "listing Colony's issues and pull requests")
}

// CreateIssue files an issue.
func (a *App) CreateIssue(ctx context.Context, repo run.Repo, title, body string) (Issue, error) {
	filed, err := create[Issue](ctx, a.in(repo, "/issues"), gh.IssueRequest{Title: &title, Body: &body})
	return filed, wrap(err, "filing an issue")
}

// CloseIssue closes an issue as completed.
func (a *App) CloseIssue(ctx context.Context, repo run.Repo, number int) error {
	change := gh.IssueRequest{State: new("closed"), StateReason: new("completed")}
	return wrap(a.in(repo, "/issues/%d", number).write(ctx, http.MethodPatch, change), "closing the issue")
}

// Assign adds an assignee. GitHub ignores someone who cannot be one.
func (a *App) Assign(ctx context.Context, repo run.Repo, number int, login string) error {
	change := gh.IssueRequest{Assignees: &[]string{login}}
	return wrap(a.in(repo, "/issues/%d/assignees", number).write(ctx, http.MethodPost, change), "assigning "+login)
}

// Closing says how an issue or a pull request has ended. One that does not exist counts as closed.
func (a *App) Closing(ctx context.Context, repo run.Repo, number int) (backlog.Closing, error) {
	self, err := a.Identity(ctx)
	if err != nil {
		return backlog.Closing{}, err
	}
	found, err := queryItem[struct {
		Closed, Merged bool
		TimelineItems  nodes[struct{ Actor, Closer actor }]
	}](ctx, a, repo, "Closing", variables{Number: number})
	if isNotFound(err) {
		return backlog.Closing{Closed: true}, nil
	}
	closing := backlog.Closing{Closed: found.Closed, Earned: found.Merged}
	for _, event := range found.TimelineItems.Nodes {
		closing.Reopened = !found.Closed
		closing.Earned = event.Actor.login() == self.Login || event.Closer.Type == "PullRequest" ||
			event.Closer.Type == "Commit"
	}
	return closing, wrap(err, fmt.Sprintf("asking what became of %s#%d", repo, number))
}

// EditedSince reports whether the title or the body of an issue or a pull request may have changed after some time.
func (a *App) EditedSince(ctx context.Context, repo run.Repo, number int, since time.Time) (bool, error) {
	found, err := queryItem[struct {
		LastEditedAt  time.Time
		TimelineItems nodes[struct{ CreatedAt time.Time }]
	}](ctx, a, repo, "Edited", variables{Number: number})
	edited := !found.LastEditedAt.Before(since)
	for _, rename := range found.TimelineItems.Nodes {
		edited = edited || !rename.CreatedAt.Before(since)
	}
	return edited, wrap(err, "asking when the text last changed")
}

// Edit is a text as its last editor left it.
type Edit struct {
	Text, By string
	At       time.Time // zero if it was never edited
}

// LastEdits reads an issue's title and body in one request with their editors, so that nobody can come between.
func (a *App) LastEdits(ctx context.Context, repo run.Repo, number int) (title, body Edit, _ error) {
	found, err := queryItem[struct {
		Title, Body   string
		LastEditedAt  time.Time
		Editor        actor
		TimelineItems nodes[struct {
			CreatedAt time.Time
			Actor     actor
		}]
	}](ctx, a, repo, "Editors", variables{Number: number})
	for _, rename := range found.TimelineItems.Nodes {
		title = Edit{found.Title, rename.Actor.login(), rename.CreatedAt}
	}
	return title, Edit{found.Body, found.Editor.login(), found.LastEditedAt}, wrap(err, "asking who edited the issue")
}

// A Relation is a list of issues that another issue has.
type Relation struct{ path, field string }

// The relations.
var (
	BlockedBy = Relation{"dependencies/blocked_by", "issue_id"}
	SubIssues = Relation{"sub_issues", "sub_issue_id"}
)

// Related lists an issue's blockers or sub-issues. A GitHub that has no such links has none.
func (a *App) Related(ctx context.Context, repo run.Repo, number int, r Relation) ([]Issue, error) {
	found, err := list[Issue](ctx, a.in(repo, "/issues/%d/%s", number, r.path))
	return slices.DeleteFunc(found, Issue.IsPull), wrap(unlessGone(err), "listing issues")
}

// Relate makes those of an issue's links that it lacks, where GitHub has such links. Colony does not depend on them.
func (a *App) Relate(ctx context.Context, repo run.Repo, number int, r Relation, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	existing, err := a.Related(ctx, repo, number, r)
	for _, id := range ids {
		if err == nil && !slices.ContainsFunc(existing, func(i Issue) bool { return i.ID == id }) {
			err = a.in(repo, "/issues/%d/%s", number, r.path).add(ctx, map[string]int64{r.field: id})
		}
	}
	return wrap(unlessGone(err), fmt.Sprintf("linking #%d", number))
}
