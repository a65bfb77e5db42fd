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
	Commit      string    `json:"commit_id"`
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

// Thread is a review thread as GitHub has it, with everybody's comments.
type Thread struct {
	run.Thread
	Said       []ThreadComment
	Hidden     bool     // its first comment
	Downvoters []string // of that
}

// ThreadComment is a comment in one.
type ThreadComment struct {
	ID              int64
	Author, Body    string
	Created, Edited time.Time // the second is zero if it never was
}

type threadNode struct {
	IsResolved, IsOutdated                           bool
	ResolvedBy                                       actor
	Path                                             string
	Line, StartLine, OriginalLine, OriginalStartLine int

	Opening nodes[struct {
		DiffHunk    string
		IsMinimized bool
		Reactions   nodes[struct{ User actor }]
	}]
	Comments nodes[struct {
		ID                      int64 `json:"fullDatabaseId,string"`
		Body                    string
		Author                  actor
		CreatedAt, LastEditedAt time.Time
	}]
}

func (n threadNode) thread() Thread {
	t := Thread{Thread: run.Thread{
		Path: n.Path, StartLine: n.StartLine, Line: n.Line, Outdated: n.IsOutdated,
		Resolved: n.IsResolved, Resolver: n.ResolvedBy.Login,
	}}
	if t.Line == 0 {
		t.StartLine, t.Line = n.OriginalStartLine, n.OriginalLine
	}
	for _, opening := range n.Opening.Nodes {
		t.Hunk, t.Hidden = opening.DiffHunk, opening.IsMinimized
		for _, reaction := range opening.Reactions.Nodes {
			t.Downvoters = append(t.Downvoters, reaction.User.Login)
		}
	}
	for _, c := range n.Comments.Nodes {
		t.ID = cmp.Or(t.ID, c.ID)
		t.Said = append(t.Said, ThreadComment{c.ID, c.Author.login(), c.Body, c.CreatedAt, c.LastEditedAt})
	}
	return t
}

// Threads lists a pull request's review threads. Only GraphQL says which are resolved.
func (a *App) Threads(ctx context.Context, repo run.Repo, number int) (threads []Thread, _ error) {
	type page struct {
		nodes[threadNode]
		PageInfo struct {
			HasNextPage bool
			EndCursor   string
		}
	}
	for with := (variables{Number: number}); ; {
		found, err := queryItem[struct{ ReviewThreads page }](ctx, a, repo, "Threads", with)
		if err != nil {
			return nil, wrap(err, "listing review threads")
		}
		for _, n := range found.ReviewThreads.Nodes {
			if len(n.Comments.Nodes) > 0 {
				threads = append(threads, n.thread())
			}
		}
		next := found.ReviewThreads.PageInfo
		if with.After = next.EndCursor; !next.HasNextPage {
			return threads, nil
		}
	}
}

// Reply adds a comment to a review thread, unless the thread has been deleted.
func (a *App) Reply(ctx context.Context, repo run.Repo, number int, thread int64, body string) error {
	err := a.in(repo, "/pulls/%d/comments/%d/replies", number, thread).add(ctx, gh.PullRequestComment{Body: &body})
	return wrap(unlessGone(err), "replying in a thread")
}
