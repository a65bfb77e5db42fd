package phase

import (
	"cmp"
	"context"
	"fmt"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

func init() {
	defined[run.ReviewPhase] = review
	expects[reviewAnswer]("review")
}

// review has the reviewer personas read the change at once, and merges what they find.
func review(ctx context.Context, a attempt) (_ run.Outcome, err error) {
	work := a.Run.Work
	last := *cmp.Or(work.LastReview, &evidence.PreviousReview{})
	round := last.Round
	if round.Subject != work.Subject() || len(work.Rounds) > 0 { // what has been reviewed is not paid for again
		round, err = convene(ctx, a, last)
	}
	round.Subject, round.Commit = work.Subject(), work.Head.SHA
	return run.Reviewed{Round: round.Following(last)}, err
}

func convene(ctx context.Context, a attempt, last evidence.PreviousReview) (round evidence.Round, _ error) {
	work, previous := a.Run.Work, last.Round
	if n := len(work.Rounds); n > 0 {
		previous = work.Rounds[n-1]
	}
	seen := vcs.Commit{SHA: previous.Commit, Tree: previous.Subject.Tree}
	canCompare, from := seen.SHA != "" && a.Mirror.Has(ctx, seen), a.Run.JudgedFrom()
	if canCompare && len(work.Rounds) == 0 && len(last.Round.Blockers()) == 0 {
		from = seen
	}
	size, err := measure(ctx, a, from)
	var paths []string // to leave out the files that only a merge of the base branch has changed
	if err == nil && len(work.Rounds) == 0 && last.Round.Subject.MergeBase != work.MergeBase.SHA {
		paths, err = a.ChangedBy(ctx, work.Head)
	}
	if err != nil {
		return round, err
	}

	reviewers, why := a.Run.Panel(size)
	prose, doubts := a.Run.CriteriaToJudge(), work.Doubts()
	retried, err := retry(ctx, a, previous)
	if err != nil {
		return round, err
	}
	mustJudge := a.Run.Policy.Agents[a.Run.Phase].Runner != run.Command // whose contract is narrower
	answers, err := call.AskPanel(reviewers, func(persona run.Persona) (reviewAnswer, error) {
		p := a.prompts.As("review", persona)
		if len(reviewers) == 1 && !work.Full() {
			p.Viewpoints("You are the only reviewer, so also take these viewpoints", a.Run.Policy.Reviewers()[1:])
		}
		p.Plan()
		p.Checks()
		p.Gates()
		toRule := doubts
		if persona == reviewers[0] {
			p.Instruct("probe")
		} else {
			toRule = nil
		}
		p.Data("Doubts for you to rule on",
			prompt.Numbered(toRule, func(n int, c evidence.Check) string { return fmt.Sprintf("%d. %s", n, c.Name) }))
		p.Data("Criteria for you to judge",
			prompt.Numbered(prose, func(n int, c evidence.Criterion) string { return fmt.Sprintf("%d. %s", n, c.Text) }))
		p.Change(ctx)
		p.Data("Earlier findings; to repeat one that has an [ID], give that ID in `repeats`",
			citable(last.Open())+prompt.Rounds(work.Rounds))
		p.Data("Earlier findings that a maintainer has settled, and that are not to be raised again", citable(last.Settled()))
		p.Data("What came of running the earlier findings' commands again, on the code as it is now", retried)
		if len(work.Rounds) > 0 || work.LastReview != nil {
			p.Instruct("later-rounds")
		}
		if canCompare {
			p.Diff(ctx, "What has changed since the last round", "delta.diff", seen, work.Head, paths...)
		}
		return call.Probe(ctx, a.agents, p, func(r reviewAnswer) error {
			return cmp.Or(r.judges(len(prose), mustJudge), r.rules(len(toRule), mustJudge))
		})
	})
	if err != nil {
		return round, err
	}
	var panel reviewAnswer
	binding := prose
	if a.Run.CriteriaGiveWay() {
		binding = nil
	}
	round.PanelWhy, round.Rulings = why, answers[0].rulings(reviewers[0].Role, doubts)
	for i, answer := range answers {
		verdict, found := answer.read(reviewers[i].Role, binding, round.Rulings)
		round.Verdicts, round.Findings = append(round.Verdicts, verdict), append(round.Findings, found...)
		panel.Criteria = append(panel.Criteria, answer.Criteria...)
	}
	round.Findings, round.Criteria = evidence.MergeFindings(round.Findings), panel.results(prose)
	return round, reproduce(ctx, a, round.Findings)
}

func measure(ctx context.Context, a attempt, from vcs.Commit) (run.DiffSize, error) {
	changes, err := a.Mirror.Changes(ctx, from, a.Run.Work.Head)
	if err != nil {
		return run.DiffSize{}, err
	}
	patch, err := a.Mirror.Patch(ctx, from.Tree, a.Run.Work.Head.Tree)
	_, generated, failed := a.SortOut(ctx, patch)
	return run.DiffSize{
		Paths: workspace.Paths(changes), Lines: workspace.Lines(patch.Files), Generated: workspace.Lines(generated),
		Binary: patch.Binary(),
	}, cmp.Or(err, failed)
}

func citable(list []evidence.Finding) string {
	return prompt.Lines(list, func(f evidence.Finding) string {
		return fmt.Sprintf("- [%s] %s at %s: %s", f.ID, f.Severity(), f.Place(), f.Message)
	})
}
