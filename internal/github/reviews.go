package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// Review is a review of a pull request.
type Review struct {
	ID          int64
	User        account
	Body        string
	State       string
	SubmittedAt time.Time `json:"submitted_at"`
}

// Reviews lists a pull request's reviews.
func (a *App) Reviews(ctx context.Context, repo run.Repo, number int) ([]Review, error) {
	reviews, err := list[Review](ctx, a.in(repo, "/pulls/%d/reviews", number))
	return reviews, wrap(err, "listing reviews")
}

// NewReview is a review to submit.
type NewReview struct {
	Commit   string
	Body     string
	Comments []LineComment
}

// LineComment is an inline comment on a line of the new version of a file.
type LineComment struct {
	Path string
	Line int
	Body string
}

// ErrBadAnchor refuses a review that may do without its inline comments.
var ErrBadAnchor = errors.New("GitHub refused a review's inline comments")

// CreateReview submits a review as a comment: GitHub lets nobody approve or
// reject their own pull request, so the verdict goes in the check run.
func (a *App) CreateReview(ctx context.Context, repo run.Repo, number int, review NewReview) error {
	request := gh.PullRequestReviewRequest{CommitID: &review.Commit, Body: &review.Body, Event: new("COMMENT")}
	for _, c := range review.Comments {
		request.Comments = append(request.Comments, &gh.DraftReviewComment{
			Path: &c.Path, Line: &c.Line, Side: new("RIGHT"), Body: &c.Body,
		})
	}
	err := a.in(repo, "/pulls/%d/reviews", number).add(ctx, request)
	if hasStatus(err, http.StatusUnprocessableEntity) && len(review.Comments) > 0 {
		return fmt.Errorf("%w: %w", ErrBadAnchor, err)
	}
	return wrap(err, "submitting the review")
}

type threadsPage struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []struct {
		IsResolved bool
		ResolvedBy actor
		Path       string
		Line       int
		Comments   nodes[struct {
			ID     int64 `json:"fullDatabaseId,string"`
			Body   string
			Author actor
		}]
	}
}

// Threads lists a pull request's review threads. Only GraphQL says which are resolved.
func (a *App) Threads(ctx context.Context, repo run.Repo, number int) (threads []run.Thread, _ error) {
	for with := (variables{Number: number}); ; {
		found, err := queryItem[struct{ ReviewThreads threadsPage }](ctx, a, repo, "Threads", with)
		if err != nil {
			return nil, wrap(err, "listing review threads")
		}
		page := found.ReviewThreads
		for _, n := range page.Nodes {
			thread := run.Thread{Path: n.Path, Line: n.Line, Resolved: n.IsResolved, Resolver: n.ResolvedBy.Login}
			for _, c := range n.Comments.Nodes {
				thread.ID = cmp.Or(thread.ID, c.ID)
				thread.Comments = append(thread.Comments, run.Comment{Author: c.Author.login(), Body: c.Body})
			}
			if len(thread.Comments) > 0 {
				threads = append(threads, thread)
			}
		}
		if with.After = page.PageInfo.EndCursor; !page.PageInfo.HasNextPage {
			return threads, nil
		}
	}
}

// Reply adds a comment to a review thread, unless the thread has been deleted.
func (a *App) Reply(ctx context.Context, repo run.Repo, number int, thread int64, body string) error {
	err := a.in(repo, "/pulls/%d/comments/%d/replies", number, thread).add(ctx, gh.PullRequestComment{Body: &body})
	return wrap(unlessGone(err), "replying in a thread")
}
