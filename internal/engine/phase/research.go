package phase

import (
	"context"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const maxResearch = 16 << 10

type researchAnswer struct {
	wellFormed
	Summary string `json:"summary"`
	Notes   string `json:"notes"`
}

// research has an agent gather facts for the planner.
func (a *attempt) research(ctx context.Context) (run.Outcome, error) {
	b, err := a.soleBrief(ctx, instructions.Research)
	if err != nil {
		return nil, err
	}
	reply, _, err := ask(ctx, a, call[researchAnswer]{brief: b, checkout: a.readingCheckout})
	return run.Researched{Notes: markup.Cut(reply.Summary+"\n\n"+reply.Notes, maxResearch)}, err
}
