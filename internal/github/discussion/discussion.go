// Package discussion reads what people have said about a change, and is the one place that decides whose words reach
// an agent: those of people with write access, Colony's own replies, and what one of those people has adopted.
package discussion

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const (
	maxCommentBytes = 128 << 10 // on one issue
	maxPeople       = 50        // each costs a request
)

// reader keeps the first error, and reads nothing after it.
type reader struct {
	ctx      context.Context
	app      *github.App
	repo     run.Repo
	self     string
	writers  map[string]bool
	withheld []run.Withheld
	err      error
}

func newReader(ctx context.Context, app *github.App, repo run.Repo) *reader {
	self, err := app.Identity(ctx)
	return &reader{ctx: ctx, app: app, repo: repo, self: self.Login, writers: map[string]bool{"": false}, err: err}
}

func (r *reader) canWrite(login string) bool {
	if _, known := r.writers[login]; !known && !isBot(login) && len(r.writers) <= maxPeople && r.err == nil {
		r.writers[login], r.err = r.app.CanWrite(r.ctx, r.repo, login)
	}
	return r.writers[login]
}

func isBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

// isColony is never the person whose token a terminal uses.
func (r *reader) isColony(login string) bool { return login == r.self && isBot(login) }

// Read returns the discussion of a run's change as it now stands.
func Read(ctx context.Context, app *github.App, change run.Change, of run.Run) (now run.Reading, _ error) {
	r, request := newReader(ctx, app, change.Repo), of.Request
	if now.Comments, r.withheld = request.Comments, request.Withheld; of.Flow.OnPull() || len(of.Work.Remarks) > 0 {
		r.withheld = nil
		if request.Number > 0 {
			now.Comments = r.comments(request.Number, maxCommentBytes, of.Work.Vouched(), request.Comments)
		}
	}
	if of.Flow.OnPull() {
		if request.Number != change.Number {
			now.OnPull = r.comments(change.Number, maxCommentBytes, run.Seen{}, nil)
		}
		now.OnPull, now.Threads = append(now.OnPull, r.reviews(change.Number)...), r.threads(change.Number)
	}
	now.Linked = r.linked(change, of, now)
	now.Withheld = r.withheld
	return now, r.err
}

// Comments returns those on an issue that somebody stands behind who acts on it, having seen so much.
func Comments(
	ctx context.Context, app *github.App, issue run.Ref, actor string, seen run.Seen,
) ([]run.Comment, []run.Withheld, error) {
	r := newReader(ctx, app, issue.Repo)
	r.writers[actor] = actor != ""
	comments := r.comments(issue.Number, maxCommentBytes, seen, nil)
	return comments, r.withheld, r.err
}

// comments keeps the latest that fit, since the decision is at the end. adopted are those that counted before.
func (r *reader) comments(number, room int, seen run.Seen, adopted []run.Comment) (kept []run.Comment) {
	if r.err != nil {
		return nil
	}
	var all []github.Comment
	var withheld []run.Withheld
	all, r.err = r.app.Comments(r.ctx, r.repo, number)
	for position, c := range slices.Backward(all) {
		author, ours := c.User.Login, r.isColony(c.User.Login)
		if (ours && !message.IsReply(c.Body)) || (!ours && isBot(author) && message.IsMarked(c.Body)) {
			continue
		}
		comment := run.Comment{
			Key: github.CommentKey(c.ID, false), Author: author, At: c.Created, Outsider: !ours && !r.canWrite(author),
		}
		why := ""
		if comment.Outsider {
			why = whyNotAdopted(c, position, seen)
		}
		same := func(old run.Comment) bool { return old.Author == author && old.Body == visible(c.Body) }
		if why == "" || slices.ContainsFunc(adopted, same) {
			why, comment.Body = "", visible(c.Body)
		}
		if len(comment.Body) > room {
			why = "the comments after it reached the size limit"
		}
		if why != "" {
			withheld = append(withheld, run.Withheld{ID: c.ID, Number: number, Author: author, Why: why})
		} else if comment.Body != "" && !isBareCommand(comment.Body) {
			room, kept = room-len(comment.Body), append(kept, comment)
		}
	}
	slices.Reverse(kept)
	slices.Reverse(withheld)
	r.withheld = slices.Concat(r.withheld, withheld)
	return kept
}

func whyNotAdopted(c github.Comment, position int, seen run.Seen) string {
	// GitHub's times are whole seconds, so within the maintainer's second only an unedited comment that they saw counts.
	unchanged := c.Updated.Before(seen.At) ||
		(c.Updated.Equal(seen.At) && c.Updated.Equal(c.Created) && position < seen.Comments)
	switch {
	case seen.Reporter == "":
		return "its author is not known to have write access, and no maintainer has adopted it"
	case c.User.Login != seen.Reporter:
		return "its author is neither the reporter nor known to have write access"
	case !unchanged:
		return "it was written or edited after the run was asked for"
	}
	return ""
}

func visible(body string) string { return strings.TrimSpace(markup.Visible(body)) }

// isBareCommand is a comment that says nothing about the task.
func isBareCommand(body string) bool {
	commands := command.Parse(body)
	return len(commands) == 1 && commands[0].Text == "" && len(strings.Fields(body)) <= 3
}

// reviews returns their summaries.
func (r *reader) reviews(number int) (kept []run.Comment) {
	if r.err != nil {
		return nil
	}
	var all []github.Review
	all, r.err = r.app.Reviews(r.ctx, r.repo, number)
	room := maxCommentBytes
	for _, review := range slices.Backward(all) {
		author, why := review.User.Login, ""
		if strings.TrimSpace(review.Body) == "" || r.isColony(author) || review.SubmittedAt.IsZero() {
			continue
		}
		if !r.canWrite(author) {
			why = "its author is not known to have write access"
		} else if body := visible(review.Body); len(body) <= room {
			room -= len(body)
			kept = slices.Insert(kept, 0,
				run.Comment{Key: github.ReviewKey(review.ID), Author: author, Body: body, At: review.SubmittedAt})
			continue
		}
		r.withheld = append(r.withheld, run.Withheld{
			ID: review.ID, Kind: "pullrequestreview-", Number: number, Author: author,
			Why: cmp.Or(why, "the reviews after it reached the size limit"),
		})
	}
	return kept
}
