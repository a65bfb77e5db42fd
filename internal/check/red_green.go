package check

import (
	"context"
	"time"

	"colony.example/colony/internal/run/evidence"
)

// redThenGreen runs the change's tests on the base commit, where they should fail.
type redThenGreen struct{}

func (redThenGreen) Run(ctx context.Context, c *Change) (evidence.Result, error) {
	work := c.Run.Work
	if len(c.Found.With(evidence.Failed)) > 0 || (!c.Run.JudgesWhole() && !work.Changed()) {
		return nil, nil
	}
	whole, err := c.since(ctx, work.MergeBase)
	if err != nil {
		return nil, err
	}
	c.red.RedPlan = whole.PlanRed()
	c.red.Results, err = c.try(ctx, "The new tests, on the old code", work.MergeBase, c.red.Files, c.red.Gates)
	verdict := c.red.Read(c.onBase, c.red.Results, c.onHead)
	verdict.Took = time.Since(c.began)
	return verdict, err
}
