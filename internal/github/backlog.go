package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// Listed is an issue in a list.
type Listed struct {
	ID          int64     `json:"id"`
	Number      int       `json:"number"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	State       string    `json:"state"`
	StateReason string    `json:"state_reason"`
	User        account   `json:"user"`
	RepoURL     string    `json:"repository_url"`
	UpdatedAt   time.Time `json:"updated_at"`
	PullRequest *struct{} `json:"pull_request"`
}

// RepoName is "owner/name".
func (l Listed) RepoName() string { return path.Base(path.Dir(l.RepoURL)) + "/" + path.Base(l.RepoURL) }

func (a *App) listIssues(ctx context.Context, repo run.Repo, address string, maxPages int) ([]Listed, error) {
	all, err := readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]Listed, *gh.Response, error) {
		items, response, err := raw[[]Listed](ctx, c, http.MethodGet, "repos/"+repo.String()+"/issues"+address+pageQuery(page), nil)
		if err == nil && page.Page == maxPages {
			response.NextPage = 0
		}
		return items, response, err
	})
	return slices.DeleteFunc(all, func(l Listed) bool { return l.PullRequest != nil }), wrap(err, "listing issues")
}

// RecentIssues lists a repository's issues, open and closed, from among its newest thousand issues and pull requests.
func (a *App) RecentIssues(ctx context.Context, repo run.Repo) ([]Listed, error) {
	return a.listIssues(ctx, repo, "?state=all&", 10)
}

// OwnIssues lists the issues that Colony has filed since some time.
func (a *App) OwnIssues(ctx context.Context, repo run.Repo, since time.Time) ([]Listed, error) {
	self, err := a.Identity(ctx)
	if err != nil {
		return nil, err
	}
	query := url.Values{"state": {"all"}, "creator": {self.Login}, "since": {since.UTC().Format(time.RFC3339)}}
	return a.listIssues(ctx, repo, "?"+query.Encode()+"&", 0)
}

// BlockedBy lists an issue's blockers. A GitHub that has no such links has none.
func (a *App) BlockedBy(ctx context.Context, repo run.Repo, number int) ([]Listed, error) {
	return a.related(ctx, repo, number, blockedBy)
}

// A relation is a list of issues that another issue has.
type relation struct{ path, field string }

var (
	blockedBy = relation{"dependencies/blocked_by", "issue_id"}
	subIssues = relation{"sub_issues", "sub_issue_id"}
)

func (a *App) related(ctx context.Context, repo run.Repo, number int, r relation) ([]Listed, error) {
	found, err := a.listIssues(ctx, repo, fmt.Sprintf("/%d/%s?", number, r.path), 0)
	if IsGone(err) {
		return nil, nil
	}
	return found, err
}

// AddBlockers makes those of an issue's blocked-by links that it lacks.
func (a *App) AddBlockers(ctx context.Context, repo run.Repo, number int, ids []int64) error {
	return a.relate(ctx, repo, number, blockedBy, ids)
}

// AddSubIssues gives an issue those of its sub-issues that it lacks.
func (a *App) AddSubIssues(ctx context.Context, repo run.Repo, number int, ids []int64) error {
	return a.relate(ctx, repo, number, subIssues, ids)
}

// relate passes over a GitHub that has no such links: Colony's own table decides the order.
func (a *App) relate(ctx context.Context, repo run.Repo, number int, r relation, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	existing, err := a.related(ctx, repo, number, r)
	for _, id := range ids {
		if err == nil && !slices.ContainsFunc(existing, func(l Listed) bool { return l.ID == id }) {
			_, err = create(ctx, a, repo.Installation, func(c *gh.Client) (struct{}, *gh.Response, error) {
				return raw[struct{}](ctx, c, http.MethodPost, fmt.Sprintf("repos/%s/issues/%d/%s", repo, number, r.path), map[string]int64{r.field: id})
			})
		}
	}
	if IsGone(err) {
		return nil
	}
	return wrap(err, fmt.Sprintf("linking #%d", number))
}

// CreateIssue files an issue.
func (a *App) CreateIssue(ctx context.Context, repo run.Repo, title, body string) (Listed, error) {
	filed, err := create(ctx, a, repo.Installation, func(c *gh.Client) (Listed, *gh.Response, error) {
		return raw[Listed](ctx, c, http.MethodPost, "repos/"+repo.String()+"/issues", gh.IssueRequest{Title: &title, Body: &body})
	})
	return filed, wrap(err, "filing an issue")
}

// CloseIssue closes an issue as completed.
func (a *App) CloseIssue(ctx context.Context, repo run.Repo, number int) error {
	_, err := write(ctx, a, repo.Installation, func(c *gh.Client) (struct{}, *gh.Response, error) {
		change := gh.IssueRequest{State: new("closed"), StateReason: new("completed")}
		return raw[struct{}](ctx, c, http.MethodPatch, fmt.Sprintf("repos/%s/issues/%d", repo, number), change)
	})
	return wrap(err, "closing the issue")
}

const closingQuery = `query Closing($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
	... on PullRequest { closed merged }
	... on Issue { closed timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { actor { __typename login } closer { __typename } } } } }
} } }`

// Closing says how an issue or a pull request has ended. One that does not exist counts as closed.
func (a *App) Closing(ctx context.Context, repo run.Repo, number int) (backlog.Closing, error) {
	type node struct {
		Type  string `json:"__typename"`
		Login string
	}
	type data struct {
		Repository struct {
			IssueOrPullRequest struct {
				Closed, Merged bool
				TimelineItems  struct {
					Nodes []struct{ Actor, Closer node }
				}
			}
		}
	}
	self, err := a.Identity(ctx)
	if err != nil {
		return backlog.Closing{}, err
	}
	answer, err := graphQL[data](ctx, a, repo, closingQuery, variables{Owner: repo.Owner, Name: repo.Name, Number: number})
	if refusal, ok := errors.AsType[graphQLError](err); ok && refusal.kind == "NOT_FOUND" {
		return backlog.Closing{Closed: true}, nil
	}
	found := answer.Repository.IssueOrPullRequest
	closing := backlog.Closing{Closed: found.Closed, Earned: found.Merged}
	for _, event := range found.TimelineItems.Nodes {
		byColony := event.Actor.Type == "Bot" && event.Actor.Login == strings.TrimSuffix(self.Login, "[bot]")
		closing.Reopened, closing.Earned = !found.Closed, byColony || event.Closer.Type == "PullRequest" || event.Closer.Type == "Commit"
	}
	return closing, wrap(err, fmt.Sprintf("asking what became of %s#%d", repo, number))
}
