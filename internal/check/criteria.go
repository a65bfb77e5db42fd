package check

import (
	"context"

	"colony.example/colony/internal/run/evidence"
)

// criteria reports on the spec's acceptance criteria that are commands. Reviewers judge the rest.
type criteria struct{}

func (criteria) Run(ctx context.Context, c *Change) (_ evidence.Result, err error) {
	results, work := c.met, c.Run.Work
	for i, result := range results {
		results[i].Already = result.Holds && work.Spec.HeldOnBase(result.Criterion)
	}
	if !c.Run.Flow.OnPull() || len(results.Unmet()) == 0 {
		return results, nil
	}
	// Some may not have held on the pull request before the run either.
	before := results
	if work.Changed() {
		_, before, err = c.Runner.Measure(ctx, work.Start, nil, work.Spec.Commands())
	}
	for i, earlier := range before {
		results[i].Inherited = !earlier.Holds
	}
	return results, err
}
