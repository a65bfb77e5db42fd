package prepare

import (
	"context"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/run"
)

// Warm does ahead of time what the next build would wait for: it fetches, sets up and runs the gates on the base.
func Warm(ctx context.Context, t *job.Tools, repo run.Repo) error {
	j, err := t.Begin(ctx, run.Change{Ref: run.Ref{Repo: repo}}, run.Run{Flow: run.GatesFlow, Phase: run.PreparePhase})
	if err != nil {
		return err
	}
	defer j.End()
	p, end := begin(ctx, j)
	defer end()
	for _, step := range []func(context.Context) error{
		p.readSettings, p.trust, p.standOnBase, p.findExtras, p.refresh, p.settle, p.gates.MeasureBase,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *preparation) refresh(ctx context.Context) error { return checkout.Refresh(ctx, p.Job) }
