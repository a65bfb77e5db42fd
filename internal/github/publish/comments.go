package publish

import (
	"context"
	"errors"
	"slices"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/outbox"
)

// sendNotices goes on past one that GitHub refuses, so that it cannot silence those after it.
func (p *pass) sendNotices(ctx context.Context) (err error) {
	for _, notice := range p.Notices {
		err = errors.Join(err, p.send(ctx, notice))
		if fault.IsOutage(err) {
			break
		}
	}
	return err
}

func (p *pass) send(ctx context.Context, notice run.Notice) error {
	if notice.Body != "" {
		if err := p.post(ctx, notice); err != nil {
			return err
		}
	}
	if notice.ReactTo != 0 { // last, since another attempt would spend a write on it again
		p.wrote = true
		// A locked conversation takes no reactions, and the reply matters more.
		if err := p.GitHub.React(ctx, p.Change.Repo, notice); fault.IsOutage(err) {
			return err
		}
	}
	return p.Store.Sent(ctx, p.Change.ID, notice)
}

// post puts a notice's words where they belong, unless they are there.
func (p *pass) post(ctx context.Context, n run.Notice) error {
	switch {
	case n.Thread != 0:
		return p.ensureInThread(ctx, n)
	case n.Number == 0 || n.Number == p.Change.Number:
		return p.ensureComment(ctx, n.Key, n.Body)
	}
	there := pass{Publisher: p.Publisher, Publication: &outbox.Publication{Change: p.Change}}
	there.Change.Number, p.wrote = n.Number, true
	return there.ensureComment(ctx, n.Key, n.Body)
}

func (p *pass) ensureInThread(ctx context.Context, n run.Notice) error {
	self, err := p.GitHub.Identity(ctx)
	if err == nil && p.threads == nil {
		p.threads, err = p.GitHub.Threads(ctx, p.Change.Repo, p.Change.Number)
	}
	posted := func(c github.ThreadComment) bool { return c.Author == self.Login && message.HasMarker(c.Body, n.Key) }
	has := func(t github.Thread) bool { return slices.ContainsFunc(t.Said, posted) }
	if err != nil || slices.ContainsFunc(p.threads, has) {
		return err
	}
	p.wrote = true
	return p.GitHub.Reply(ctx, p.Change.Repo, p.Change.Number, n.Thread, message.Marker(n.Key)+n.Body)
}

func (p *pass) ensureComment(ctx context.Context, key, body string) error {
	if id, err := p.findComment(ctx, key); err != nil || id != 0 {
		return err
	}
	p.wrote = true
	_, err := p.GitHub.CreateComment(ctx, p.Change.Repo, p.Change.Number, message.Marker(key)+body)
	return err
}

// findComment returns the ID of Colony's comment with a key, or zero. Anyone can type a marker, so the author counts.
func (p *pass) findComment(ctx context.Context, key string) (int64, error) {
	if p.comments == nil && p.Run != nil && p.Shown.Label == nil { // showLabel will read the issue anyway
		if issue, err := p.readIssue(ctx); err != nil || (issue.Open() && issue.Comments == 0) {
			return 0, err
		}
	}
	if p.comments == nil {
		self, err := p.GitHub.Identity(ctx)
		if err != nil {
			return 0, err
		}
		all, err := p.GitHub.Comments(ctx, p.Change.Repo, p.Change.Number)
		if err != nil {
			return 0, err
		}
		p.comments = slices.DeleteFunc(all, func(c github.Comment) bool { return c.User.Login != self.Login })
	}
	for _, comment := range p.comments {
		if message.HasMarker(comment.Body, key) {
			return comment.ID, nil
		}
	}
	return 0, nil
}
