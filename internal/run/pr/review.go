package pr

import (
	"slices"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// settleBackoffs is how long a new head must stand before it is reviewed again: two minutes, by default.
const settleBackoffs = 24

// WantsReview reports whether the settings have a pull request reviewed unasked, if its author has write access.
func (f Facts) WantsReview(policy run.Policy) bool {
	return policy.AutoReview && f.Open && !f.Own && !f.Draft && !f.Fork && !IsBot(f.Author)
}

func (r Reconciler) review(a *Actions) {
	p := &a.Pull
	reviewed := p.ReviewTried == r.Head || (p.Reviewed != nil && p.Reviewed.Round.Commit == r.Head)
	p.ReviewOwed = r.Reviewable && !reviewed
	switch settled := time.UnixMilli(p.Since).Add(settleBackoffs * r.Breaker.Backoff); {
	case !p.ReviewOwed || r.Active != nil || a.Start != "":
	case (p.ReviewTried != "" || p.Reviewed != nil) && r.Now.Before(settled):
		a.requeue(settled)
	default:
		p.ReviewOwed, p.ReviewTried, a.Start = false, r.Head, run.ReviewFlow
	}
}

// Findings counts Colony's inline ones on a pull request.
type Findings struct {
	Posted  int `json:"posted"`
	ActedOn int `json:"acted_on"` // their lines were changed, and nobody voted them down
}

// maxLessons keeps one pull request from crowding out what a repository has learnt.
const maxLessons = 3

// Reckon notes what people made of the findings, and returns what that teaches: first what they turned down.
func (p State) Reckon(threads []run.Thread) (_ State, lessons []run.Memory) {
	var confirmed []run.Memory
	p.Findings = Findings{}
	for _, t := range threads {
		i := slices.IndexFunc(p.Reviewed.Findings, func(f evidence.Finding) bool { return f.ID == t.Finding })
		if i < 0 {
			continue
		}
		f := p.Reviewed.Findings[i]
		lesson := run.Memory{Kind: run.Lesson, Paths: []string{f.Path}, Number: p.Number}
		switch p.Findings.Posted++; {
		case t.VotedDown || (t.Resolved && !t.Outdated):
			lesson.Text = "Not wanted in review: " + f.Message
			lessons = append(lessons, lesson)
		case t.Outdated:
			if p.Findings.ActedOn++; t.Resolved {
				lesson.Text = "Found in review, and fixed: " + f.Message
				confirmed = append(confirmed, lesson)
			}
		}
	}
	return p, collect.First(append(lessons, confirmed...), maxLessons)
}
