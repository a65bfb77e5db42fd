package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// Issue is the current state of an issue.
type Issue struct {
	Open        bool
	IsPull      bool
	Title, Body string
	Labels      []string
}

// HasLabel ignores case, as GitHub does.
func (i Issue) HasLabel(name string) bool {
	return slices.ContainsFunc(i.Labels, func(label string) bool { return strings.EqualFold(label, name) })
}

// Issue reads an issue. One that was deleted, or moved to another repository, counts as closed.
func (a *App) Issue(ctx context.Context, repo run.Repo, number int) (Issue, error) {
	found, err := read(ctx, a, repo.Installation, func(c *gh.Client) (*gh.Issue, *gh.Response, error) {
		return c.Issues.Get(ctx, repo.Owner, repo.Name, number)
	})
	if IsGone(err) {
		return Issue{}, nil
	}
	if err != nil {
		return Issue{}, fmt.Errorf("reading %s#%d: %w", repo, number, err)
	}
	issue := Issue{Open: found.GetState() == "open" && found.GetNumber() == number, IsPull: found.IsPullRequest(), Title: found.GetTitle(), Body: found.GetBody()}
	for _, label := range found.Labels {
		issue.Labels = append(issue.Labels, label.GetName())
	}
	return issue, nil
}

// IsOpen reports whether an issue or a pull request is open.
func (a *App) IsOpen(ctx context.Context, repo run.Repo, number int) (bool, error) {
	issue, err := a.Issue(ctx, repo, number)
	return issue.Open, err
}

// Assign adds an assignee. GitHub passes over someone who cannot be one.
func (a *App) Assign(ctx context.Context, repo run.Repo, number int, login string) error {
	_, err := write(ctx, a, repo.Installation, func(c *gh.Client) (struct{}, *gh.Response, error) {
		return raw[struct{}](ctx, c, http.MethodPost, fmt.Sprintf("repos/%s/issues/%d/assignees", repo, number), struct {
			Assignees []string `json:"assignees"`
		}{[]string{login}})
	})
	return wrap(err, "assigning "+login)
}

// AddLabel adds labels, which GitHub creates if need be.
func (a *App) AddLabel(ctx context.Context, repo run.Repo, number int, labels ...string) error {
	_, err := create(ctx, a, repo.Installation, func(c *gh.Client) ([]*gh.Label, *gh.Response, error) {
		return c.Issues.AddLabelsToIssue(ctx, repo.Owner, repo.Name, number, labels)
	})
	return wrap(err, "adding the label "+strings.Join(labels, ", "))
}

// RemoveLabel removes a label if it is there.
func (a *App) RemoveLabel(ctx context.Context, repo run.Repo, number int, label string) error {
	_, err := write(ctx, a, repo.Installation, func(c *gh.Client) (struct{}, *gh.Response, error) {
		response, err := c.Issues.RemoveLabelForIssue(ctx, repo.Owner, repo.Name, number, url.PathEscape(label))
		return struct{}{}, response, err
	})
	if IsGone(err) {
		return nil
	}
	return wrap(err, "removing the label "+label)
}

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID      int64
	Author  string
	ByBot   bool
	Body    string
	Created time.Time
	Updated time.Time
}

// Comments lists an issue's comments, oldest first.
func (a *App) Comments(ctx context.Context, repo run.Repo, number int) ([]Comment, error) {
	found, err := readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.Issues.ListComments(ctx, repo.Owner, repo.Name, number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	comments := make([]Comment, len(found))
	for i, c := range found {
		comments[i] = Comment{
			ID: c.GetID(), Author: c.GetUser().GetLogin(), ByBot: c.GetUser().GetType() == "Bot", Body: c.GetBody(),
			Created: c.GetCreatedAt().Time, Updated: c.GetUpdatedAt().Time,
		}
	}
	return comments, wrap(err, "listing comments")
}

// CreateComment posts a comment and returns its ID.
func (a *App) CreateComment(ctx context.Context, repo run.Repo, number int, body string) (int64, error) {
	comment, err := create(ctx, a, repo.Installation, func(c *gh.Client) (*gh.IssueComment, *gh.Response, error) {
		return c.Issues.CreateComment(ctx, repo.Owner, repo.Name, number, &gh.IssueComment{Body: &body})
	})
	return comment.GetID(), wrap(err, "posting a comment")
}

// EditComment replaces a comment's text.
func (a *App) EditComment(ctx context.Context, repo run.Repo, id int64, body string) error {
	_, err := write(ctx, a, repo.Installation, func(c *gh.Client) (*gh.IssueComment, *gh.Response, error) {
		return c.Issues.EditComment(ctx, repo.Owner, repo.Name, id, &gh.IssueComment{Body: &body})
	})
	return wrap(err, "editing a comment")
}

// React adds a notice's reaction to its comment, unless the comment has been deleted. Repeating it changes nothing.
func (a *App) React(ctx context.Context, repo run.Repo, n run.Notice) error {
	_, err := create(ctx, a, repo.Installation, func(c *gh.Client) (*gh.Reaction, *gh.Response, error) {
		if n.Inline {
			return c.Reactions.CreatePullRequestCommentReaction(ctx, repo.Owner, repo.Name, n.ReactTo, string(n.Reaction))
		}
		return c.Reactions.CreateIssueCommentReaction(ctx, repo.Owner, repo.Name, n.ReactTo, string(n.Reaction))
	})
	if IsGone(err) {
		return nil
	}
	return wrap(err, "reacting to a comment")
}

func wrap(err error, activity string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", activity, err)
}
