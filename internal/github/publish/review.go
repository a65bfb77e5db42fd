package publish

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
)

const maxInline = 50

func (p *Publisher) ensureReview(ctx context.Context, d pr.Delivery, number int) error {
	if d.Run.Unasked() && !slices.ContainsFunc(findings(d.Run), func(f evidence.Finding) bool { return !f.Repeated }) {
		return nil // the check run says all that there is to say
	}
	self, err := p.GitHub.Identity(ctx)
	if err != nil {
		return err
	}
	reviews, err := p.GitHub.Reviews(ctx, d.Change.Repo, number)
	if err != nil {
		return err
	}
	posted := func(r github.Review) bool {
		return r.User.Login == self.Login && message.HasMarker(r.Body, message.RunKey(d.Run))
	}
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
			body := message.FindingMarker(f.ID) + p.Finding(f)
			review.Comments = append(review.Comments, github.LineComment{Path: f.Path, Line: f.Line, Body: body})
		default:
			unplaced = append(unplaced, f)
		}
	}
	review.Body = message.Marker(message.RunKey(d.Run)) + p.Review(d, unplaced, repeated)
	return review
}

func findings(r run.Run) []evidence.Finding {
	return cmp.Or(r.Work.CurrentRound(), &evidence.Round{}).Findings
}
