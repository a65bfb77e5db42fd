package phase

import (
	"context"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
)

// planReview has a fresh agent check the plan, or an epic's split, against the code.
func (a *attempt) planReview(ctx context.Context) (run.Outcome, error) {
	name, work := instructions.PlanReview, a.run.Work
	if a.run.Flow == run.EpicFlow {
		name = instructions.SplitReview
	}
	b, err := a.soleBrief(ctx, name)
	if err != nil {
		return nil, err
	}
	b.plan(work)
	b.parts("Its issues", work.Plan.Parts)
	b.data("Its tasks", tasks(work.Plan.Tasks))
	b.data("The criteria's commands on the code as it is now", criteria(work.Spec.OnBase))
	b.data("What the linter says of the criteria", bullets(work.Spec.Warnings))
	reply, _, err := ask(ctx, a, call[reviewAnswer]{brief: b, checkout: a.readingCheckout})
	verdict, found := reply.read("plan reviewer", nil)
	return run.PlanReviewed{Critique: run.Critique{Approve: verdict.Approve, Summary: verdict.Summary, Findings: found}}, err
}
