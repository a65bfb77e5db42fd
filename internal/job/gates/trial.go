package gates

import (
	"context"

	"colony.example/colony/internal/check"
	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

// Try runs a trial. All of a job's share the checkout in which the head's gates ran, so that each compiles only what
// it changes. Their results are not stored.
func (r *Runner) Try(ctx context.Context, t check.Trial) (results evidence.Gates, err error) {
	if err := r.buildHead(ctx); err != nil {
		return nil, err
	}
	r.Logf("# %s\n\n", t.Title)
	err = inBox(ctx, r.Job, r.onHead, r.Run.Work.Head, func(b checkout.Box, command sandbox.Command) error {
		err := b.Try(ctx, t.Over, t.Files)
		for i := 0; i < len(t.Gates) && err == nil; i++ {
			results = append(results, evidence.GateResult{})
			results[i], err = b.Gate(ctx, t.Gates[i], command)
		}
		return err
	})
	return results, err
}

// buildHead makes that checkout if the gates' results came from the store.
func (r *Runner) buildHead(ctx context.Context) error {
	if r.onHead != nil {
		return nil
	}
	head := r.Run.Work.Head
	all, err := r.For(ctx, head)
	if err != nil {
		return err
	}
	if r.onHead, _, err = r.setUp(ctx, head); err != nil { // if setup fails, so will the trials
		return err
	}
	builds := collect.Filter(all, func(g evidence.Gate) bool { return g.MayLeaveFiles() && !proof.RunsTests(g) })
	return inTurn(ctx, r.Job, r.onHead, head, builds, func(b checkout.Box, c sandbox.Command, g evidence.Gate) error {
		_, err := b.Gate(ctx, g, c)
		return err
	})
}
