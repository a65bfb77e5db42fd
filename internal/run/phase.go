package run

import "slices"

// Phase is one queued job's worth of work.
type Phase string

// The phases.
const (
	PreparePhase    Phase = "prepare"
	ResearchPhase   Phase = "research"
	PlanPhase       Phase = "plan"
	DecomposePhase  Phase = "decompose"
	AuditPhase      Phase = "audit"
	PlanReviewPhase Phase = "plan-review"
	ImplementPhase  Phase = "implement"
	DiagnosePhase   Phase = "diagnose"
	ResolvePhase    Phase = "resolve"
	VerifyPhase     Phase = "verify"
	FixPhase        Phase = "fix"
	ReviewPhase     Phase = "review"
	DecidePhase     Phase = "decide"
	RecordPhase     Phase = "record"
	DeliverPhase    Phase = "deliver"
	MergePhase      Phase = "merge"
	LearnPhase      Phase = "learn"
	ProposePhase    Phase = "propose"
)

// AgentPhases lists the phases that call an agent.
func AgentPhases() []Phase {
	return []Phase{ResearchPhase, PlanPhase, PlanReviewPhase, ImplementPhase, DiagnosePhase, ResolvePhase, FixPhase, ReviewPhase, DecidePhase, LearnPhase, ProposePhase, DecomposePhase, AuditPhase}
}

// Phases lists them all, in the order in which they usually run.
func Phases() []Phase {
	return []Phase{PreparePhase, ResearchPhase, ProposePhase, DecomposePhase, PlanPhase, PlanReviewPhase, DiagnosePhase, ResolvePhase, ImplementPhase, VerifyPhase, FixPhase, ReviewPhase, DecidePhase, RecordPhase, DeliverPhase, MergePhase, LearnPhase, AuditPhase}
}

// Compare orders phases as Phases does.
func (p Phase) Compare(other Phase) int {
	return slices.Index(Phases(), p) - slices.Index(Phases(), other)
}
