package phase

import (
	"context"
	"errors"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
)

const maxDecisionPaths = 20

type decideAnswer struct {
	Verdict string `json:"verdict"`
	Summary string `json:"summary"`
}

func (d decideAnswer) check() error {
	if d.Verdict != "go" && strings.TrimSpace(d.Summary) == "" {
		return errors.New("summary must give the reasons for no_go")
	}
	return nil
}

// decide has a fresh agent weigh the evidence and say GO or NO-GO.
func (a *attempt) decide(ctx context.Context) (run.Outcome, error) {
	work := a.run.Work
	decision := evidence.Decision{Subject: work.Subject()}
	if red := work.CurrentVerification().With(evidence.Failed); len(red) > 0 { // no model overrules a gate, so none is asked
		decision.Summary = "Gates are red: " + strings.Join(red, ", ") + "."
		return run.Decided{Decision: decision}, nil
	}
	if a.run.Flow == run.MergeFlow && a.run.Request.Automatic { // only a person may ask for a second opinion
		if pull, err := a.Store.Pull(ctx, a.change.Repo.ID, a.change.Number); err != nil || (pull != nil && pull.Rejected == decision.Subject) {
			decision.Summary = "These same files have been judged NO-GO. `/colony merge` asks for a new decision."
			return run.Decided{Decision: decision}, err
		}
	}

	briefing, err := a.briefing(ctx)
	if err != nil {
		return nil, err
	}
	b, err := briefing.brief(instructions.Decide, nil)
	if err != nil {
		return nil, err
	}
	b.plan(work)
	b.evidence(work)
	if err := a.showChange(ctx, b); err != nil {
		return nil, err
	}
	if round := work.CurrentRound(); round != nil {
		b.data("Earlier rounds of review", earlierRounds(work.Rounds[:len(work.Rounds)-1]))
		b.data("The reviewers' verdicts", verdicts(*round)+criteria(round.Criteria))
		b.data("Findings that are still open", findings(round.Findings))
	} else {
		b.note("The reviewers' verdicts", "Review is turned off in this repository, so nobody else has read the change.")
	}
	reply, _, err := ask(ctx, a, call[decideAnswer]{brief: b, checkout: a.readingCheckout})
	decision.Go, decision.Summary = reply.Verdict == "go", reply.Summary

	// A stranger wrote a fork's title and code, and later runs' prompts must not carry them.
	if touched := briefing.touched(); a.run.Policy.Phases.Learn && a.run.PostsReview() && !work.Fork && len(touched) > 0 {
		a.remember(run.PastVerdict, markup.Cut(a.run.Title(), 200)+": "+decision.Word()+". "+decision.Summary, touched[:min(len(touched), maxDecisionPaths)]...)
	}
	return run.Decided{Decision: decision}, err
}
