package run

import (
	"cmp"
	"slices"
)

// Cause says why a run is blocked or done.
type Cause string

// Causes of being blocked.
const (
	Question         Cause = "question"      // an agent needs an answer
	Obstacle         Cause = "obstacle"      // an agent cannot go on
	NotReady         Cause = "not-ready"     // the settings, the repository or the server must be corrected
	BadSpec          Cause = "bad-spec"      // the criteria or exclusions must be corrected
	Tripped          Cause = "tripped"       // the breaker
	OverBudget       Cause = "over-budget"   // the run's cap
	OverCallCap      Cause = "over-call"     // one agent call's cap
	OverTokens       Cause = "over-tokens"   // the run's token cap
	PlanRejected     Cause = "plan-rejected" // also after its revision
	Unapproved       Cause = "unapproved"    // the plan waits for a person
	RedGates         Cause = "red-gates"     // still red after every fix allowed
	Unmet            Cause = "unmet"         // likewise, an acceptance criterion
	Unsafe           Cause = "unsafe"        // the tree holds something that Colony will not push
	Circling         Cause = "circling"      // fixes undo each other
	Held             Cause = "held"          // a protected path changed, or a check was weakened
	NoGo             Cause = "no-go"         // the decision
	DeliveryOff      Cause = "delivery-off"  // the settings leave delivery to a person
	PushRefused      Cause = "push-refused"  // by GitHub
	Stranded         Cause = "stranded"      // a blocker ended without a merge
	AwaitingApproval Cause = "unendorsed"    // Colony's own proposal waits for a person
	Unfinished       Cause = "unfinished"    // an epic has gaps after every follow-up allowed
)

// Suspension is the cause of a pause that no person asked for.
const Suspension Cause = "suspension"

// Causes of being done.
const (
	Opened      Cause = "opened"       // a pull request
	Adopted     Cause = "adopted"      // one that it opened after the database's backup
	AlreadyOpen Cause = "already-open" // an earlier run's pull request
	Empty       Cause = "empty"        // the agent changed nothing
	PlanOnly    Cause = "plan-only"    // the settings stop at the plan
	Proposed    Cause = "proposed"     // a spec, guidance or a new issue
	Completed   Cause = "completed"    // an epic
	Pushed      Cause = "pushed"       // to a pull request
	Offered     Cause = "offered"      // as a patch, where Colony cannot push
	Posted      Cause = "posted"       // a review
	Replied     Cause = "replied"      // to what people said, with no change
	NothingToDo Cause = "needless"     // there was nothing to do
	Impossible  Cause = "impossible"   // there is, but not by Colony
	Rerun       Cause = "rerun"        // CI's failed jobs
	Merged      Cause = "merged"       // by Colony
	Enqueued    Cause = "enqueued"     // in the merge queue
	MergeLater  Cause = "merge-later"  // once CI has passed, or the branch is synced
	NotMerged   Cause = "not-merged"
	Branched    Cause = "branched" // in a local checkout
	Checked     Cause = "checked"  // by the gates alone
)

func (c Cause) in(causes ...Cause) bool { return slices.Contains(causes, c) }

// NeedsAttention reports whether the run has stopped in a way that whoever asked should be told of.
func (r Run) NeedsAttention() bool {
	switch r.Cause {
	case AlreadyOpen, Empty, PlanOnly, Proposed, Completed, Offered, Impossible, NotMerged:
		return true
	case NothingToDo:
		return !r.Request.Automatic
	case Pushed:
		return len(r.Caveats()) > 0
	default:
		return r.State == Blocked
	}
}

// Failed reports whether the run has come to nothing so far. One that only waits for a person's word has not,
// and cancelling one that has does not undo it.
func (r Run) Failed() bool {
	if r.State == Cancelled && r.Work.BlockedBy != "" {
		r.State, r.Cause = Blocked, r.Work.BlockedBy
	}
	waits := r.Cause.in(Question, Unapproved, AwaitingApproval, DeliveryOff, Stranded)
	return r.Cause.in(Empty, Impossible, NotMerged) || (r.State == Blocked && !waits)
}

// Succeeded reports whether the run has done what it was for.
func (r Run) Succeeded() bool { return r.State == Done && !r.Failed() }

// Result is what a run has come to so far.
type Result string

// The results.
const (
	Success      Result = "succeeded"
	Flawed       Result = "flawed" // it delivered work that is not ready
	Failure      Result = "failed"
	CalledOff    Result = "cancelled"
	AwaitsPerson Result = "waiting"
	Ongoing      Result = "under-way"
)

// Result sorts the run.
func (r Run) Result() Result {
	switch {
	case r.Failed():
		return Failure
	case r.State == Cancelled:
		return CalledOff
	case r.State == Blocked || r.State == Paused:
		return AwaitsPerson
	case r.State != Done:
		return Ongoing
	case r.Work.Delivered && r.Cause.in(Opened, Pushed, Branched) && len(r.Caveats()) > 0:
		return Flawed
	}
	return Success
}

// Label is the cause as people are shown it, since a few of the stored words would puzzle them.
func (c Cause) Label() string {
	plain := map[Cause]string{
		AwaitingApproval: "needs-approval", Tripped: "kept-failing", Stranded: "blocker-closed", NothingToDo: "nothing-to-do",
	}
	return cmp.Or(plain[c], string(c))
}
