package phase

import (
	"cmp"
	"context"
	"fmt"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

func init() { defined[run.ReviewPhase] = review }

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

	reviewers, prose := a.Run.Panel(size), a.Run.CriteriaToJudge()
	_, mustJudge := agent.Provider(a.Run.Policy.Agents[a.Run.Phase].Runner) // the command runner's contract is narrower
	answers, err := call.AskPanel(reviewers, func(persona run.Persona) (reviewAnswer, error) {
		p := a.prompts.As("review", persona)
		p.Plan()
		p.Checks()
		p.Data("Criteria for you to judge",
			prompt.Numbered(prose, func(n int, c evidence.Criterion) string { return fmt.Sprintf("%d. %s", n, c.Text) }))
		p.Change(ctx)
		p.Data("Earlier findings; to repeat one that has an [ID], give that ID in `repeats`",
			citable(last.Open())+prompt.Rounds(work.Rounds))
		p.Data("Earlier findings that a maintainer has settled, and that are not to be raised again", citable(last.Settled()))
		if canCompare {
			p.Diff(ctx, "What has changed since the last round", "delta.diff", seen, work.Head, paths...)
		}
		return call.Ask(ctx, a.agents, p, func(r reviewAnswer) error { return r.judges(len(prose), mustJudge) })
	})
	var panel reviewAnswer
	for i, answer := range answers {
		verdict, found := answer.read(reviewers[i].Role, prose)
		round.Verdicts, round.Findings = append(round.Verdicts, verdict), append(round.Findings, found...)
		panel.Criteria = append(panel.Criteria, answer.Criteria...)
	}
	round.Findings, round.Criteria = evidence.MergeFindings(round.Findings), panel.results(prose)
	return round, err
}

func measure(ctx context.Context, a attempt, from vcs.Commit) (run.DiffSize, error) {
	changes, err := a.Mirror.Changes(ctx, from, a.Run.Work.Head)
	if err != nil {
		return run.DiffSize{}, err
	}
	patch, err := a.Mirror.Patch(ctx, from.Tree, a.Run.Work.Head.Tree)
	return run.DiffSize{Paths: workspace.Paths(changes), Lines: patch.Lines(), Binary: patch.Binary()}, err
}

func citable(list []evidence.Finding) string {
	return prompt.Lines(list, func(f evidence.Finding) string {
		return fmt.Sprintf("- [%s] %s at %s: %s", f.ID, f.Severity(), f.Place(), f.Message)
	})
}
