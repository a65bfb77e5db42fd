// Package publish shows the database on GitHub: the status comment, labels,
// replies, the pull request with its review, and the check run.
//
// Every write can be repeated. What Colony has made carries a hidden marker, and
// is looked for before it is made; no state is ever read back from its text.
package publish

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

// Publisher writes to GitHub as the App.
type Publisher struct {
	Renderer
	GitHub *github.App
	Store  *store.Store
}

// pass is one go at making GitHub show one version of a change.
type pass struct {
	*Publisher
	*store.Publication
	comments []github.Comment // Colony's own; nil until they are needed
	wrote    bool
}

// Publish makes GitHub show a publication, and updates its Shown as far as it
// got. It reports whether anything needed writing.
func (p *Publisher) Publish(ctx context.Context, publication *store.Publication) (wrote bool, err error) {
	s := &pass{Publisher: p, Publication: publication}
	steps := []func(context.Context) error{s.dequeue, s.sendNotices, s.markReady, s.closeIssue}
	if publication.Run != nil {
		steps = append(steps, s.showStatus, s.showLabel, s.announce, s.deleteBranch)
	}
	// A refusal of one thing, such as a comment on a locked issue, does not hold up the others.
	for _, step := range steps {
		err = errors.Join(err, step(ctx))
		if isOutage(err) || ctx.Err() != nil {
			break
		}
	}
	return s.wrote, err
}

func (s *pass) showStatus(ctx context.Context) error {
	v := newView(s.Change, *s.Run, s.Report)
	v.Pull, v.Others, v.Wait, v.Progress = s.Pull, s.Others, s.Wait, s.Parts
	body := marker("status") + render(s.Renderer, "status", v)
	digest := fmt.Sprintf("%x", sha256.Sum256([]byte(body)))
	if digest == s.Shown.Status {
		return nil
	}
	s.Shown.Status, s.wrote = "", true // a write that fails may still have landed
	err := s.editStatus(ctx, body)
	if github.IsGone(err) { // somebody deleted it
		s.Shown.CommentID, s.comments = 0, nil
		err = s.editStatus(ctx, body)
	}
	if err == nil {
		s.Shown.Status = digest
	}
	return err
}

func (s *pass) editStatus(ctx context.Context, body string) (err error) {
	if s.Shown.CommentID == 0 {
		if s.Shown.CommentID, err = s.findComment(ctx, "status"); err != nil {
			return err
		}
	}
	if s.Shown.CommentID == 0 {
		s.Shown.CommentID, err = s.GitHub.CreateComment(ctx, s.Change.Repo, s.Change.Number, body)
		return err
	}
	return s.GitHub.EditComment(ctx, s.Change.Repo, s.Shown.CommentID, body)
}

func (s *pass) showLabel(ctx context.Context) error {
	repo, number, wanted := s.Change.Repo, s.Change.Number, s.Run.Label()
	var issue github.Issue
	var err error
	if s.Shown.Label != nil {
		issue.Labels = []string{*s.Shown.Label}
	} else if issue, err = s.GitHub.Issue(ctx, repo, number); err != nil {
		return err
	}

	s.Shown.Label = nil
	for _, label := range run.StateLabels() {
		if label != wanted && issue.HasLabel(label) {
			s.wrote, err = true, errors.Join(err, s.GitHub.RemoveLabel(ctx, repo, number, label))
		}
	}
	if wanted != "" && !issue.HasLabel(wanted) {
		s.wrote, err = true, errors.Join(err, s.GitHub.AddLabel(ctx, repo, number, wanted))
	}
	if err == nil {
		s.Shown.Label = &wanted
	}
	return err
}

// announce posts a new comment for each run that has stopped and needs a person, since edits notify nobody.
func (s *pass) announce(ctx context.Context) error {
	for _, r := range s.Stopped {
		if r.State == run.Blocked && s.Shown.Status == "" { // it points to the status comment, which must be there first
			continue
		}
		if r.NeedsAttention() {
			report, err := s.Store.Report(ctx, r)
			if err != nil {
				return err
			}
			body := render(s.Renderer, "announcement", newView(s.Change, r, report))
			if err := s.ensureComment(ctx, fmt.Sprintf("%s-stop-%d", runKey(r), r.Stops), body); err != nil {
				return err
			}
		}
		// Closing comes after the run has ended, or it would cancel the run.
		if r.Cause == run.Completed {
			if err := s.GitHub.CloseIssue(ctx, s.Change.Repo, s.Change.Number); err != nil {
				return err
			}
		}
		if err := s.Store.Announced(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// runKey names a run on GitHub. The time tells it from a run with the same number in an earlier database.
func runKey(r run.Run) string { return fmt.Sprintf("run-%d-%d", r.ID, r.Request.At.Unix()) }
