package publish

import (
	"context"
	"errors"
	"slices"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run/pr"
)

const maxInline = 50

func (p *Publisher) ensureReview(ctx context.Context, d pr.Delivery, v view, number int) error {
	self, err := p.GitHub.Identity(ctx)
	if err != nil {
		return err
	}
	reviews, err := p.GitHub.Reviews(ctx, d.Change.Repo, number)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(reviews, func(r github.Review) bool { return r.Author == self.Login && hasMarker(r.Body, runKey(d.Run)) }) {
		return nil
	}
	err = p.GitHub.CreateReview(ctx, d.Change.Repo, number, p.review(v, d.Diff.Shows))
	if errors.Is(err, github.ErrBadAnchor) { // GitHub's diff can differ from git's, and one bad anchor loses the whole review
		err = p.GitHub.CreateReview(ctx, d.Change.Repo, number, p.review(v, func(string, int) bool { return false }))
	}
	return err
}

// review puts each new finding on its line if the diff shows that line, and otherwise in the body.
func (r Renderer) review(v view, shows func(path string, line int) bool) github.Review {
	review := github.Review{Commit: v.Head}
	if round := v.Work.CurrentRound(); round != nil {
		for _, f := range round.Findings {
			switch {
			case f.Repeated:
				v.Repeated++
			case shows(f.Path, f.Line) && len(review.Comments) < maxInline:
				body := marker(findingKey+f.ID) + render(r, "inline", f)
				review.Comments = append(review.Comments, github.LineComment{Path: f.Path, Line: f.Line, Body: body})
			default:
				v.Strays = append(v.Strays, f)
			}
		}
	}
	review.Body = marker(runKey(v.Run)) + render(r, "review", v)
	return review
}
