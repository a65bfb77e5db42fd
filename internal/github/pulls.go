package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// Refusals that a caller can work around.
var (
	ErrNoDrafts  = errors.New("the repository has no draft pull requests")
	ErrBadAnchor = errors.New("GitHub refused a review's inline comments")
)

// Pull is a pull request.
type Pull struct {
	Number         int                     `json:"number"`
	NodeID         string                  `json:"node_id"`
	Title          string                  `json:"title"`
	Body           string                  `json:"body"`
	State          string                  `json:"state"`
	Draft          bool                    `json:"draft"`
	User           account                 `json:"user"`
	Head           pullEnd                 `json:"head"`
	Base           pullEnd                 `json:"base"`
	Merged         bool                    `json:"merged"`
	MergeCommit    string                  `json:"merge_commit_sha"`
	Mergeable      *bool                   `json:"mergeable"`
	MergeableState string                  `json:"mergeable_state"`
	Labels         []struct{ Name string } `json:"labels"`
	Assignee       account                 `json:"assignee"`
	CreatedAt      time.Time               `json:"created_at"`
	UpdatedAt      time.Time               `json:"updated_at"`
	ClosedAt       time.Time               `json:"closed_at"`
}

type pullEnd struct {
	Ref  string `json:"ref"`
	SHA  string `json:"sha"`
	Repo struct {
		ID       int64     `json:"id"`
		PushedAt time.Time `json:"pushed_at"`
	} `json:"repo"`
}

// Open reports whether it is neither merged nor closed.
func (p Pull) Open() bool { return p.State == "open" }

// headBy is the earlier of two times that every push moves, each of which other things move too. Unlike a commit's date, GitHub sets them.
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
	return readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]Pull, *gh.Response, error) {
		return raw[[]Pull](ctx, c, http.MethodGet, fmt.Sprintf("repos/%s/pulls?%s&%s", repo, query.Encode(), pageQuery(page)), nil)
	})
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
	created, err := create(ctx, a, repo.Installation, func(c *gh.Client) (Pull, *gh.Response, error) {
		return raw[Pull](ctx, c, http.MethodPost, "repos/"+repo.String()+"/pulls", pull)
	})
	if hasStatus(err, http.StatusUnprocessableEntity) && strings.Contains(err.Error(), "Draft pull requests are not supported") {
		return Pull{}, ErrNoDrafts
	}
	return created, wrap(err, "opening the pull request")
}

// Review is a review of a pull request.
type Review struct {
	Author   string
	State    string // only when listing them
	Commit   string
	Body     string
	Comments []LineComment // only when creating one
}

// LineComment is an inline comment on a line of the new version of a file.
type LineComment struct {
	Path string
	Line int
	Body string
}

// Reviews lists a pull request's reviews.
func (a *App) Reviews(ctx context.Context, repo run.Repo, number int) ([]Review, error) {
	found, err := readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]*gh.PullRequestReview, *gh.Response, error) {
		return c.PullRequests.ListReviews(ctx, repo.Owner, repo.Name, number, &page)
	})
	reviews := make([]Review, len(found))
	for i, r := range found {
		reviews[i] = Review{Author: r.GetUser().GetLogin(), State: r.GetState(), Commit: r.GetCommitID(), Body: r.GetBody()}
	}
	return reviews, wrap(err, "listing reviews")
}

// CreateReview submits a review as a comment: GitHub lets nobody approve or
// reject their own pull request, so the verdict goes in the check run.
func (a *App) CreateReview(ctx context.Context, repo run.Repo, number int, review Review) error {
	request := &gh.PullRequestReviewRequest{CommitID: &review.Commit, Body: &review.Body, Event: new("COMMENT")}
	for _, c := range review.Comments {
		request.Comments = append(request.Comments, &gh.DraftReviewComment{Path: &c.Path, Line: &c.Line, Side: new("RIGHT"), Body: &c.Body})
	}
	_, err := create(ctx, a, repo.Installation, func(c *gh.Client) (*gh.PullRequestReview, *gh.Response, error) {
		return c.PullRequests.CreateReview(ctx, repo.Owner, repo.Name, number, request)
	})
	if hasStatus(err, http.StatusUnprocessableEntity) && len(review.Comments) > 0 {
		return fmt.Errorf("%w: %w", ErrBadAnchor, err)
	}
	return wrap(err, "submitting the review")
}
