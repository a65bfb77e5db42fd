// Package publish makes GitHub show what the database holds: comments, labels, reactions,
// issues, pull requests, reviews and check runs. Their wording comes from package message.
//
// Every write can be repeated. What Colony has made carries a hidden marker, and
// is looked for before it is made; no state is ever read back from its text.
package publish

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/outbox"
	"colony.example/colony/internal/run/pr"
)

// Publisher writes to GitHub as the App.
type Publisher struct {
	message.Renderer
	GitHub    *github.App
	Store     Store
	Dashboard string // its address; empty if that is not known
}

// Store is what a publisher needs of the database besides a publication.
type Store interface {
	Report(ctx context.Context, r run.Run) (run.Report, error)
	// IssueOf finds the issue that a pull request was built from, and whether other work on it is open.
	IssueOf(ctx context.Context, p pr.State) (number int, busy bool, err error)
	// Polling reports whether webhooks are failing to arrive.
	Polling(ctx context.Context) (bool, error)
	Sent(ctx context.Context, changeID int64, n run.Notice) error
	Announced(ctx context.Context, r run.Run) error
}

// pass is one attempt at making GitHub show one version of a change.
type pass struct {
	*Publisher
	*outbox.Publication
	comments []github.Comment // Colony's own; nil until they are needed
	threads  []github.Thread  // likewise
	issue    *github.Issue    // nil until it is needed
	wrote    bool
}

// Publish makes GitHub show a publication, and updates its Shown as far as it
// got. It reports whether anything needed writing.
func (p *Publisher) Publish(ctx context.Context, publication *outbox.Publication) (wrote bool, err error) {
	pass := &pass{Publisher: p, Publication: publication}
	steps := []func(context.Context) error{pass.dequeue, pass.sendNotices, pass.markReady, pass.closeIssue}
	if pass.Run != nil {
		steps = append(steps, pass.showStatus, pass.showLabel, pass.announce, pass.deleteBranch)
	}
	// A refusal of one thing, such as a comment on a locked issue, does not hold up the others.
	for _, step := range steps {
		err = errors.Join(err, step(ctx))
		if fault.IsOutage(err) || ctx.Err() != nil {
			break
		}
	}
	return pass.wrote, err
}

func (p *pass) readIssue(ctx context.Context) (github.Issue, error) {
	if p.issue == nil {
		issue, err := p.GitHub.Issue(ctx, p.Change.Repo, p.Change.Number)
		if err != nil {
			return issue, err
		}
		p.issue = &issue
	}
	return *p.issue, nil
}

func (p *pass) showStatus(ctx context.Context) error {
	if p.Run.Quiet() && p.Shown.CommentID == 0 {
		return nil
	}
	body := message.Marker("status") + p.Status(*p.Publication)
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	if digest == p.Shown.Status {
		return nil
	}
	p.Shown.Status, p.wrote = "", true // a write that fails may still have landed
	err := p.editStatus(ctx, body)
	if github.IsGone(err) { // somebody deleted it
		p.Shown.CommentID, p.comments = 0, nil
		err = p.editStatus(ctx, body)
	}
	if err == nil {
		p.Shown.Status = digest
	}
	return err
}

func (p *pass) editStatus(ctx context.Context, body string) (err error) {
	if p.Shown.CommentID == 0 {
		if p.Shown.CommentID, err = p.findComment(ctx, "status"); err != nil {
			return err
		}
	}
	if p.Shown.CommentID == 0 {
		p.Shown.CommentID, err = p.GitHub.CreateComment(ctx, p.Change.Repo, p.Change.Number, body)
		return err
	}
	return p.GitHub.EditComment(ctx, p.Change.Repo, p.Shown.CommentID, body)
}

// announce posts a new comment for each run that has stopped and needs a person, since edits notify nobody.
func (p *pass) announce(ctx context.Context) error {
	for _, r := range p.Stopped {
		if r.State == run.Blocked && p.Shown.Status == "" { // it points to the status comment, which must be there first
			continue
		}
		if r.NeedsAttention() {
			report, err := p.Store.Report(ctx, r)
			if err != nil {
				return err
			}
			key := fmt.Sprintf("%s-stop-%d", message.RunKey(r), r.Stops)
			if err := p.ensureComment(ctx, key, p.Announcement(p.Change, r, report)); err != nil {
				return err
			}
		}
		// Closing comes after the run has ended, or it would cancel the run.
		if r.Cause == run.Completed {
			if err := p.GitHub.CloseIssue(ctx, p.Change.Repo, p.Change.Number); err != nil {
				return err
			}
		}
		if err := p.Store.Announced(ctx, r); err != nil {
			return err
		}
	}
	return nil
}
