package gates

import (
	"context"

	"colony.example/colony/internal/check"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

// Try runs a trial. All of a job's share the checkout in which the head's gates ran, so that a compiler's cache serves
// them. Their results are not stored.
func (r *Runner) Try(ctx context.Context, t check.Trial) (results evidence.Gates, err error) {
	head := r.Run.Work.Head
	if r.onHead == nil {
		c, _, err := r.setUp(ctx, head) // if setup fails, so will the trial
		if err == nil {
			err = r.keepForTrials(ctx, c)
		}
		if err != nil {
			return nil, err
		}
	}
	changed, err := r.ChangedBy(ctx, head)
	if err != nil {
		return nil, err
	}
	isCode := func(name string) bool { return language.IsSource(name) && !language.IsTestFile(name) }
	setUpAgain := checkout.SetupReads(r.Job, collect.Filter(changed, isCode))
	r.Logf("# %s\n\n", t.Title)
	err = inBox(ctx, r.Job, r.onHead, head, func(b checkout.Box, command sandbox.Command) error {
		err := b.Try(ctx, t.Over, t.Files)
		if err == nil && setUpAgain {
			_, err = b.Gate(ctx, evidence.Gate{Name: "setup", Command: r.Run.Policy.Build.Setup}, sandbox.Command{})
		}
		for i := 0; i < len(t.Gates) && err == nil; i++ {
			results = append(results, evidence.GateResult{})
			results[i], err = b.Gate(ctx, t.Gates[i], command)
		}
		return err
	})
	return results, err
}

// keepForTrials notes what setup has left in a checkout, which a trial will not remove.
func (r *Runner) keepForTrials(ctx context.Context, c *checkout.Checkout) error {
	if r.onHead = c; r.Run.Policy.Build.Setup == "" {
		return nil
	}
	return c.ForEditing(ctx, r.Run.Work.Head)
}
