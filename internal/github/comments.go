package github

import (
	"context"
	"net/http"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID        int64
	User      account
	Body      string
	InReplyTo int64     `json:"in_reply_to_id"` // of one on a line
	Created   time.Time `json:"created_at"`
	Updated   time.Time `json:"updated_at"`
}

// Comments lists an issue's comments, oldest first.
func (a *App) Comments(ctx context.Context, repo run.Repo, number int) ([]Comment, error) {
	comments, err := list[Comment](ctx, a.in(repo, "/issues/%d/comments", number))
	return comments, wrap(err, "listing comments")
}

// CreateComment posts a comment and returns its ID.
func (a *App) CreateComment(ctx context.Context, repo run.Repo, number int, body string) (int64, error) {
	comment, err := create[Comment](ctx, a.in(repo, "/issues/%d/comments", number), gh.IssueComment{Body: &body})
	return comment.ID, wrap(err, "posting a comment")
}

// EditComment replaces a comment's text.
func (a *App) EditComment(ctx context.Context, repo run.Repo, id int64, body string) error {
	err := a.in(repo, "/issues/comments/%d", id).write(ctx, http.MethodPatch, gh.IssueComment{Body: &body})
	return wrap(err, "editing a comment")
}

// React adds a notice's reaction to its comment, unless the comment has been deleted. Repeating it changes nothing.
func (a *App) React(ctx context.Context, repo run.Repo, n run.Notice) error {
	kind := "issues"
	if n.Inline {
		kind = "pulls"
	}
	err := a.in(repo, "/%s/comments/%d/reactions", kind, n.ReactTo).add(ctx, gh.Reaction{Content: new(string(n.Reaction))})
	return wrap(unlessGone(err), "reacting to a comment")
}

// CommentEdited reports whether a comment or a review has ever been edited, or is gone. Its updated_at
// does not tell: that can be a second after its creation, and an edit can come within the same second.
func (a *App) CommentEdited(ctx context.Context, repo run.Repo, nodeID string) (bool, error) {
	var answer struct {
		Node struct{ LastEditedAt time.Time }
	}
	err := a.graphQL(ctx, repo, "CommentEdited", variables{ID: nodeID}, &answer)
	if isNotFound(err) {
		return true, nil
	}
	return !answer.Node.LastEditedAt.IsZero(), wrap(err, "asking whether the comment was edited")
}
