package run

import "slices"

// Phase is one queued job's worth of work.
type Phase string

// The phases.
const (
	Prepare    Phase = "prepare"
	Research   Phase = "research"
	Plan       Phase = "plan"
	Decompose  Phase = "decompose"
	Audit      Phase = "audit"
	PlanReview Phase = "plan-review"
	Implement  Phase = "implement"
	Diagnose   Phase = "diagnose"
	Resolve    Phase = "resolve"
	Verify     Phase = "verify"
	Fix        Phase = "fix"
	Review     Phase = "review"
	Decide     Phase = "decide"
	Record     Phase = "record"
	Deliver    Phase = "deliver"
	Merge      Phase = "merge"
	Learn      Phase = "learn"
	Propose    Phase = "propose"
)

// AgentPhases lists the phases that call an agent.
func AgentPhases() []Phase {
	return []Phase{Research, Plan, PlanReview, Implement, Diagnose, Resolve, Fix, Review, Decide, Learn, Propose, Decompose, Audit}
}

// Phases lists them all, in the order in which they usually run.
func Phases() []Phase {
	return []Phase{Prepare, Research, Propose, Decompose, Plan, PlanReview, Diagnose, Resolve, Implement, Verify, Fix, Review, Decide, Record, Deliver, Merge, Learn, Audit}
}

// Compare orders phases as Phases does.
func (p Phase) Compare(other Phase) int {
	return slices.Index(Phases(), p) - slices.Index(Phases(), other)
}
