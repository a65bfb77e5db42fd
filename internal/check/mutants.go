package check

import (
	"context"
	"slices"
	"time"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// mutants puts small faults in the change, one at a time, to see whether the tests notice.
type mutants struct{}

// All trials together may take twice as long as the test gates, or a few seconds if that is more.
const (
	timesTheTests  = 2
	leastAllowance = 3 * time.Second
)

func (mutants) Run(ctx context.Context, c *Change) (evidence.Result, error) {
	work, red, most := c.Run.Work, c.Found.RedGreen, c.Run.Policy.Mutants
	switch {
	case red == nil || red.Verdict == evidence.NotNeeded || most == 0 || work.Merging():
		return nil, nil
	case work.Recorded == work.Head.Tree && work.Verification != nil && work.Verification.Mutants != nil:
		return *work.Verification.Mutants, nil // the code is that which was tried
	}
	d, err := c.since(ctx, c.Run.JudgedFrom())
	if err != nil {
		return nil, err
	}
	var tests time.Duration
	for _, g := range collect.Filter(c.onHead, func(r evidence.GateResult) bool { return proof.RunsTests(r.Gate) }) {
		tests += g.Duration
	}
	allowance := max(timesTheTests*tests, leastAllowance)
	found := evidence.Mutants{Skipped: "the change has no line that lends itself to one, or no gate tests it"}
	undoIsNoticed := red.Verdict != evidence.Untested && red.Verdict != evidence.GreenOnBoth
	for i, m := range collect.First(d.Mutants(undoIsNoticed), most) {
		if i > 0 && c.spent+c.last > allowance {
			break
		}
		switch fate, err := c.tryMutant(ctx, d, m, tests); {
		case err != nil:
			return nil, err
		case fate == proof.Noticed:
			found.Noticed++
		case fate == proof.Survived:
			m.Message = c.Secrets.Redact(m.Message)
			found.Survivors = append(found.Survivors, m.CheckFinding)
		}
	}
	found.Took = time.Since(c.began)
	return found, nil
}

// tryMutant runs the change's own tests first, which are quicker and the likeliest to notice.
func (c *Change) tryMutant(
	ctx context.Context, d *proof.Diff, m proof.Mutant, usual time.Duration,
) (proof.Fate, error) {
	all := d.GatesFor(m)
	if len(all) == 0 {
		return proof.Broken, nil
	}
	own := collect.Filter(c.red.Gates, func(g evidence.Gate) bool {
		return g.Concerns([]string{m.Path}) && !slices.ContainsFunc(all, g.Same)
	})
	title, head := m.Place()+", with a fault", c.Run.Work.Head
	results, err := c.try(ctx, title, head, m.Files(), impatient(own, usual))
	if fate := proof.FateOf(results, c.onHead); err != nil || fate != proof.Survived {
		return fate, err
	}
	results, err = c.try(ctx, title, head, m.Files(), impatient(all, usual))
	return proof.FateOf(results, c.onHead), err
}

// impatient gives gates a timeout, since a fault can make a loop endless.
func impatient(gates []evidence.Gate, usual time.Duration) []evidence.Gate {
	for i := range gates {
		gates[i].Timeout = 3*usual + 10*time.Second
	}
	return gates
}
