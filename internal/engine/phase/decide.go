package phase

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

func init() {
	defined[run.DecidePhase] = decide
	expects[decideAnswer]("decide")
}

const maxDecisionPaths = 20

type decideAnswer struct {
	Verdict string `json:"verdict" enum:"go,no_go"`
	Summary string `json:"summary" jsonschema:"The reasons."`
}

func (d decideAnswer) check() error {
	if d.Verdict != "go" && strings.TrimSpace(d.Summary) == "" {
		return errors.New("summary must give the reasons for no_go")
	}
	return nil
}

// decide says GO or NO-GO. Where the evidence leaves room for an opinion, a fresh agent weighs it.
func decide(ctx context.Context, a attempt) (run.Outcome, error) {
	pull, err := a.Store.Pull(ctx, a.Repo.ID, a.Number)
	if err != nil {
		return nil, err
	}
	if foregone := a.Run.ForegoneDecision(cmp.Or(pull, &pr.State{}).Rejected); foregone != nil {
		return run.Decided{Decision: *foregone}, nil
	}

	work, p := a.Run.Work, a.prompts.New("decide")
	p.Plan()
	p.Checks()
	p.Change(ctx)
	if round := work.CurrentRound(); round != nil {
		p.Data("Earlier rounds of review", prompt.Rounds(work.Rounds[:len(work.Rounds)-1]))
		p.Data("The reviewers' verdicts", prompt.Verdicts(*round))
		p.Data("Findings that are still open", prompt.Findings(round.Findings))
	} else {
		p.Note("The reviewers' verdicts", "Review is turned off in this repository, so nobody else has read the change.")
	}
	answer, err := call.Ask(ctx, a.agents, p, decideAnswer.check)
	decision := evidence.Decision{Subject: work.Subject(), Go: answer.Verdict == "go", Summary: answer.Summary}

	// A stranger wrote a fork's title and code, and later runs' prompts must not carry them.
	if paths := p.Touched; a.Run.Policy.Phases.Learn && a.Run.PostsReview() && !work.Fork && len(paths) > 0 {
		text := markup.Cut(a.Run.Title(), 200) + ": " + decision.Word() + ". " + decision.Summary
		a.Memories = []run.Memory{memory(a, run.PastVerdict, text, collect.First(paths, maxDecisionPaths))}
	}
	return run.Decided{Decision: decision}, err
}
