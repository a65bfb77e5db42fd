package phase

import (
	"context"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

func init() {
	defined[run.ResearchPhase] = research
	expects[researchAnswer]("research")
}

const maxResearch = 16 << 10

type researchAnswer struct {
	Summary string `json:"summary" jsonschema:"The fact that matters most."`
	Notes   string `json:"notes,omitempty" jsonschema:"Markdown."`
}

// research has an agent gather facts for the builder.
func research(ctx context.Context, a attempt) (run.Outcome, error) {
	answer, err := call.Ask[researchAnswer](ctx, a.agents, a.prompts.New("research"), nil)
	return run.Researched{Notes: markup.Cut(answer.Summary+"\n\n"+answer.Notes, maxResearch)}, err
}
