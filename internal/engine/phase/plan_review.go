package phase

import (
	"context"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

func init() {
	defined[run.PlanReviewPhase] = planReview
	expects[planReviewAnswer]("plan-review")
}

type planReviewAnswer struct {
	verdict
	Findings []finding `json:"findings,omitempty" max:"100"`
}

// planReview has a fresh agent check the plan, or an epic's split, against the code.
func planReview(ctx context.Context, a attempt) (run.Outcome, error) {
	const reviewer = "plan reviewer"
	name, work := instructions.Name("plan-review"), a.Run.Work
	if len(a.Run.Parts()) > 0 {
		name = "split-review"
	}
	p := a.prompts.New(name)
	p.Plan()
	p.Parts("Its issues")
	p.Data("Its tasks", prompt.Tasks(work.Plan.Tasks))
	p.Data("The criteria's commands on the code as it is now",
		prompt.Lines(work.Spec.OnBase,
			func(c evidence.CriterionResult) string { return "- " + c.Text + ": " + c.Check().Summary }))
	p.Data("What the linter says of the criteria", prompt.Bullets(work.Spec.Warnings))
	answer, err := call.Ask[planReviewAnswer](ctx, a.agents, p, nil)
	var found []evidence.Finding
	for _, f := range answer.Findings {
		found = append(found, f.read())
	}
	v, found := answer.weigh(reviewer, found)
	return run.PlanReviewed{Critique: run.Critique{Approve: v.Approve, Summary: v.Summary, Findings: found}}, err
}
