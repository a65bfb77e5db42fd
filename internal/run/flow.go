package run

import "slices"

// Flow names a kind of run.
type Flow string

// The flows.
const (
	BuildFlow   Flow = "build"
	EpicFlow    Flow = "split"
	ProposeFlow Flow = "propose"
	SpecFlow    Flow = "spec"
	LearnFlow   Flow = "learn"
	OnboardFlow Flow = "onboard"
	FixCIFlow   Flow = "fix-ci"
	ReviseFlow  Flow = "revise"
	SyncFlow    Flow = "sync"
	ReviewFlow  Flow = "review"
	MergeFlow   Flow = "merge"
	GatesFlow   Flow = "gates"
	AskFlow     Flow = "ask"
)

// Phase is one queued job's worth of work.
type Phase string

// The phases.
const (
	PreparePhase    Phase = "prepare"
	AnswerPhase     Phase = "answer"
	ResearchPhase   Phase = "research"
	ProposePhase    Phase = "propose"
	DecomposePhase  Phase = "decompose"
	PlanPhase       Phase = "plan"
	PlanReviewPhase Phase = "plan-review"
	DiagnosePhase   Phase = "diagnose"
	ResolvePhase    Phase = "resolve"
	ImplementPhase  Phase = "implement"
	VerifyPhase     Phase = "verify"
	FixPhase        Phase = "fix"
	ReviewPhase     Phase = "review"
	DecidePhase     Phase = "decide"
	RecordPhase     Phase = "record"
	DeliverPhase    Phase = "deliver"
	MergePhase      Phase = "merge"
	LearnPhase      Phase = "learn"
	AuditPhase      Phase = "audit"
)

type trait uint

// What may be true of a flow.
const (
	opensPull   trait = 1 << iota // it builds tasks on a new branch
	branches                      // it delivers a new branch, whatever is on it
	onPull                        // it works on an existing pull request's commits
	backlogged                    // it waits for its blockers and its turn
	pushes                        // it may change code
	assignment                    // it exists to make one fix, and answers only for its own commits
	postsReview                   // its delivery includes a review
	merges                        // which is too grave for a retry to imply
	learns                        // it ends by noting lessons
	agentless                     // it calls no agent
)

// What may be true of a phase.
const (
	callsAgent trait = 1 << iota
	milestone        // a run can be asked to pause after it
	builds           // its agent is the builder
)

type flow struct {
	traits trait
	stages stage
}

var (
	// judged is verify ⇄ fix, review ⇄ fix, and decide.
	judged = all(verified, green, safe, honest, tested, reviewed, accepted, decided)
	// assessed is the same judgement of work that Colony may not change.
	assessed = all(verified, reviewed, when(wantsDecision, decided))
	pushed   = all(released, cleared, delivered)
	drafted  = all(prepared, proposed)
	// asIs replaces a stopped run's flow when a person asks for its work as it is.
	// The gates still run, for the pull request to show, and the guards still hold.
	asIs = all(admitted, prepared, combined, heard, changed, verified, safe, cleared, delivered, ended)

	flows = map[Flow]flow{} // filled by init, because stages ask for their flow's traits
)

func init() {
	ifChanged := when(hasChanged, judged, released, cleared)
	flows = map[Flow]flow{
		BuildFlow: {opensPull | branches | backlogged | pushes | postsReview | learns, all(
			requestApproved, admitted, prepared, combined, asked, researched, planned, planReviewed, approved,
			implemented, heard, changed, judged, flawless, recorded, pushed, learned, ended)},
		EpicFlow:    {backlogged, all(admitted, prepared, decomposed, planChecked, splitApproved, filed, audited)},
		ProposeFlow: {0, drafted},
		SpecFlow:    {0, drafted},
		LearnFlow:   {0, drafted},
		OnboardFlow: {branches, all(prepared, onboarded, delivered, ended)},
		AskFlow:     {0, all(prepared, heard, replied)},
		FixCIFlow: {onPull | pushes | assignment, all(
			prepared, combined, diagnosed, assigned, heard, changed, judged, pushed, ended)},
		ReviseFlow: {onPull | pushes | assignment | learns, all(
			prepared, combined, assigned, heard, ifChanged, delivered, learned, ended)},
		SyncFlow: {onPull | pushes, all(prepared, combined, heard, judged, pushed, ended)},
		ReviewFlow: {onPull | postsReview, all(
			prepared, combined, heard, ifChanged, when(Run.MayPush, verified, green, reviewed), assessed,
			delivered, ended)},
		MergeFlow: {onPull | postsReview | merges, all(
			prepared, when(needsJudging, assessed, delivered, mergeable), merged)},
		GatesFlow: {onPull | agentless, all(prepared, verified, checked)},
	}
}

// phases is in the order in which they usually run.
var phases = []struct {
	Phase
	traits trait
}{
	{PreparePhase, milestone},
	{AnswerPhase, callsAgent | builds},
	{ResearchPhase, callsAgent | milestone},
	{ProposePhase, callsAgent},
	{DecomposePhase, callsAgent},
	{PlanPhase, callsAgent | builds | milestone},
	{PlanReviewPhase, callsAgent | milestone},
	{DiagnosePhase, callsAgent},
	{ResolvePhase, callsAgent | builds},
	{ImplementPhase, callsAgent | builds | milestone},
	{VerifyPhase, milestone},
	{FixPhase, callsAgent | builds},
	{ReviewPhase, callsAgent | milestone},
	{DecidePhase, callsAgent | milestone},
	{RecordPhase, 0},
	{DeliverPhase, 0},
	{MergePhase, 0},
	{LearnPhase, callsAgent},
	{AuditPhase, callsAgent},
}

func (f Flow) has(t trait) bool { return flows[f].traits&t != 0 }

// OpensPull reports whether the flow builds a task on a new branch.
func (f Flow) OpensPull() bool { return f.has(opensPull) }

// Branches reports whether the flow delivers a new branch with a pull request: a build's, or one with settings.
func (f Flow) Branches() bool { return f.has(branches) }

// OnPull reports whether the flow works on an existing pull request's commits.
func (f Flow) OnPull() bool { return f.has(onPull) }

// UsesBacklog reports whether the flow's runs go through the backlog.
func (f Flow) UsesBacklog() bool { return f.has(backlogged) }

// Merges reports whether the flow ends in a merge.
func (f Flow) Merges() bool { return f.has(merges) }

// CallsAgents reports whether the flow can spend anything.
func (f Flow) CallsAgents() bool { return !f.has(agentless) }

// MayPush reports whether the run can end in commits. A review can, if it was asked to apply its findings.
func (r Run) MayPush() bool { return r.Flow.has(pushes) || (r.Flow == ReviewFlow && r.Request.Fix) }

// PostsReview reports whether the run's delivery includes a review.
func (r Run) PostsReview() bool { return r.Flow.has(postsReview) }

// JudgesWhole reports whether the run's reviewers read all of its pull request, and not just the run's own commits.
func (r Run) JudgesWhole() bool { return !r.Flow.has(assignment) }

func phasesWith(wanted trait) (found []Phase) {
	for _, p := range phases {
		if p.traits&wanted == wanted {
			found = append(found, p.Phase)
		}
	}
	return found
}

// Phases lists them all, in the order in which they usually run.
func Phases() []Phase { return phasesWith(0) }

// AgentPhases lists the phases that call an agent.
func AgentPhases() []Phase { return phasesWith(callsAgent) }

// Milestones lists the phases after which a run can be asked to pause.
func Milestones() []Phase { return phasesWith(milestone) }

// Builds reports whether the phase is the builder's, whose conversation goes on from one call to the next.
func (p Phase) Builds() bool { return slices.Contains(phasesWith(builds), p) }

// Compare orders phases as Phases does.
func (p Phase) Compare(other Phase) int {
	return slices.Index(Phases(), p) - slices.Index(Phases(), other)
}
