package phase

import (
	"context"

	"colony.example/colony/internal/job/prepare"
	"colony.example/colony/internal/run"
)

func init() {
	defined[run.PreparePhase] = func(ctx context.Context, a attempt) (run.Outcome, error) {
		err := prepare.Run(ctx, a.Job)
		return run.Prepared{Policy: a.Run.Policy, Informed: a.Run.Informed()}, err
	}
}
