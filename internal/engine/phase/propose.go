package phase

import (
	"context"
	"fmt"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
)

const maxProposal = 24 << 10 // so that a comment shows all of it

type proposeAnswer struct{ run.Proposal }

func (p proposeAnswer) check() error {
	if strings.TrimSpace(p.Text) == "" || len(p.Text) > maxProposal {
		return fmt.Errorf("text must hold the whole proposal, in at most %d KiB", maxProposal>>10)
	}
	return nil
}

// propose has an agent draft a spec for the issue, an AGENTS.md for the repository, or its next issue.
func (a *attempt) propose(ctx context.Context) (run.Outcome, error) {
	if a.run.Flow == run.ProposeFlow {
		return a.suggest(ctx)
	}
	briefing, err := a.briefing(ctx)
	if err != nil {
		return nil, err
	}
	c, name := call[proposeAnswer]{checkout: a.readingCheckout}, instructions.Guidance
	if a.run.Flow == run.SpecFlow {
		name = instructions.Spec
		c.check = func(p proposeAnswer) error { return lintBody(p.Text, a.programExists(briefing.trusted)) }
	}
	if c.brief, err = briefing.brief(name, nil); err != nil {
		return nil, err
	}
	reply, _, err := ask(ctx, a, c)
	return run.Drafted{Proposal: reply.Proposal}, err
}
