package gates

import (
	"cmp"
	"context"
	"slices"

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
			r.onHead, err = c, r.noteSetup(ctx, c, head)
		}
		if err != nil {
			return nil, err
		}
	}
	changed, err := r.ChangedBy(ctx, head)
	tried, failed := r.ChangedBy(ctx, t.Over)
	if changed, err = slices.Concat(changed, tried), cmp.Or(err, failed); err != nil {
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
		var turn jobTurn
		for i := 0; i < len(t.Gates) && err == nil; i++ {
			results = append(results, evidence.GateResult{})
			results[i], err = turn.gate(ctx, b, t.Gates[i], command)
		}
		return err
	})
	return results, err
}
