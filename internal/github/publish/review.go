package publish

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

const maxInline = 50

func (p *Publisher) ensureReview(ctx context.Context, d pr.Delivery, number int) error {
	self, err := p.GitHub.Identity(ctx)
	if err != nil {
		return err
	}
	reviews, err := p.GitHub.Reviews(ctx, d.Change.Repo, number)
	if err != nil {
		return err
	}
	posted := func(r github.Review) bool { return r.User.Login == self.Login && hasMarker(r.Body, runKey(d.Run)) }
	if slices.ContainsFunc(reviews, posted) {
		return nil
	}
	err = p.GitHub.CreateReview(ctx, d.Change.Repo, number, p.review(d, maxInline))
	if errors.Is(err, github.ErrBadAnchor) { // GitHub's diff can differ from git's, and one bad line loses the review
		err = p.GitHub.CreateReview(ctx, d.Change.Repo, number, p.review(d, 0))
	}
	return err
}

// review puts up to inline new findings on their lines, where the diff shows those, and the rest in the body.
func (p *Publisher) review(d pr.Delivery, inline int) github.NewReview {
	review := github.NewReview{Commit: d.Head.SHA}
	var unplaced []evidence.Finding
	repeated := 0
	for _, f := range findings(d.Run) {
		switch {
		case f.Repeated:
			repeated++
		case len(review.Comments) < inline && d.Diff.Shows(f.Path, f.Line):
			body := marker(findingKey+f.ID) + p.Finding(f)
			review.Comments = append(review.Comments, github.LineComment{Path: f.Path, Line: f.Line, Body: body})
		default:
			unplaced = append(unplaced, f)
		}
	}
	review.Body = marker(runKey(d.Run)) + p.Review(d, unplaced, repeated)
	return review
}

func findings(r run.Run) []evidence.Finding {
	return cmp.Or(r.Work.CurrentRound(), &evidence.Round{}).Findings
}

const (
	findingKey = "finding-"

	maxThreadComment = 8 << 10
)

var findingMarker = regexp.MustCompile(`^` + markerStart + findingKey + `(\w+)`)

// Feedback returns a pull request's unresolved threads, with only what Colony
// and people with write access said in them, and the IDs of Colony's findings
// that have been resolved. GitHub lets a pull request's author resolve any
// thread, so that too counts only with write access.
func (p *Publisher) Feedback(ctx context.Context, change run.Change) (open []run.Thread, resolved []string, err error) {
	self, err := p.GitHub.Identity(ctx)
	if err != nil {
		return nil, nil, err
	}
	threads, err := p.GitHub.Threads(ctx, change.Repo, change.Number)
	if err != nil {
		return nil, nil, err
	}
	trusted := map[string]bool{self.Login: true, "": false}
	trusts := func(login string) bool {
		if _, known := trusted[login]; !known && err == nil {
			trusted[login], err = p.GitHub.CanWrite(ctx, change.Repo, login)
		}
		return trusted[login]
	}
	for _, thread := range threads {
		if first := thread.Comments[0]; thread.Resolved && trusts(thread.Resolver) {
			if id := findingMarker.FindStringSubmatch(first.Body); id != nil && first.Author == self.Login {
				resolved = append(resolved, id[1])
			}
			continue
		}
		var kept []run.Comment
		for _, c := range thread.Comments {
			if trusts(c.Author) {
				c.Body = markup.Cut(strings.TrimSpace(markup.Visible(c.Body)), maxThreadComment)
				kept = append(kept, c)
			}
		}
		if thread.Comments = kept; len(kept) > 0 {
			open = append(open, thread)
		}
	}
	return open, resolved, err
}

func (p *Publisher) ensureReplies(ctx context.Context, d pr.Delivery) error {
	if len(d.Run.Work.Replies) == 0 {
		return nil
	}
	self, err := p.GitHub.Identity(ctx)
	if err != nil {
		return err
	}
	threads, err := p.GitHub.Threads(ctx, d.Change.Repo, d.Change.Number)
	if err != nil {
		return err
	}
	key := runKey(d.Run)
	ours := func(c run.Comment) bool { return c.Author == self.Login && hasMarker(c.Body, key) }
	for _, reply := range d.Run.Work.Replies {
		i := slices.IndexFunc(threads, func(t run.Thread) bool { return t.ID == reply.Thread })
		if i < 0 || slices.ContainsFunc(threads[i].Comments, ours) {
			continue
		}
		body := marker(key) + p.Reply(d, reply)
		if err := p.GitHub.Reply(ctx, d.Change.Repo, d.Change.Number, reply.Thread, body); err != nil {
			return err
		}
	}
	return nil
}
