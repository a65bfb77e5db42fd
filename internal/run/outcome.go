package run

import (
	"fmt"
	"slices"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/lists"
)

// An Outcome is what a phase found out or made. It never says what comes next.
type Outcome interface {
	record(*Run)
}

// Advance records the outcome of the run's phase and moves on.
func (r Run) Advance(outcome Outcome) Move {
	event := string(r.Phase) + " finished"
	r.Step++
	outcome.record(&r)
	if r.State.Scheduled() {
		r.proceed()
		r.pauseIfFarEnough()
	}
	r.Work.Writing = false
	stop := r.Work.Stop
	if stop == nil {
		return Move{Run: r, Event: event}
	}
	r.skipLearning()
	r.carryOutStop()
	return Move{Run: r, Event: event}.reaching(stop.child)
}

// Prepared is the outcome of prepare.
type Prepared struct {
	Policy Policy
	Base
}

func (o Prepared) record(r *Run) {
	r.Policy, r.Work.Base, r.Work.Head, r.Work.Stale = o.Policy, o.Base, o.Start, false
}

// Duplicate is the outcome of finding that the issue already has a pull request from Colony.
type Duplicate struct{ PullRequest PullRequest }

func (o Duplicate) record(r *Run) {
	r.Work.PullRequest = &o.PullRequest
	r.stop(Done, AlreadyOpen, "Colony's pull request for this issue is still open.")
}

// Researched is the outcome of research.
type Researched struct{ Notes string }

func (o Researched) record(r *Run) { r.Work.Research = &o.Notes }

// Planned is the outcome of plan, and of decompose.
type Planned struct {
	Plan      Plan
	Spec      Spec
	Objection string // Colony's own, which sends a first plan back
}

func (o Planned) record(r *Run) {
	w := &r.Work
	if w.PlanReview, w.Replan = nil, w.Plan == nil && o.Objection != ""; w.Replan {
		w.PlanReview = &Critique{Summary: o.Objection}
	}
	w.Plan, w.Spec = &o.Plan, o.Spec
}

// PlanReviewed is the outcome of plan-review.
type PlanReviewed struct{ Critique Critique }

func (o PlanReviewed) record(r *Run) {
	w := &r.Work
	if w.PlanReview = &o.Critique; !o.Critique.Approve && !w.Revised {
		w.Replan, w.Revised = true, true
	}
}

// Edit is what an agent that changes files leaves.
type Edit struct {
	Head     Commit
	Note     string
	Guidance string   // its edit to AGENTS.md, as a patch
	LeftOut  []string // by it and the agents before it
}

func (e Edit) apply(w *Work) {
	if e.Guidance != "" {
		w.Guidance = lists.Append(w.Guidance, e.Guidance)
	}
	if e.LeftOut != nil {
		w.LeftOut = e.LeftOut
	}
	// Even an unchanged tree is judged afresh: a gate may have been flaky, or a reply convincing.
	w.Head, w.Verification, w.Decision = e.Head, nil, nil
}

// Implemented is the outcome of implement, for one task.
type Implemented struct{ Edit }

func (o Implemented) record(r *Run) {
	o.apply(&r.Work)
	r.Work.Notes, r.Work.GateFixes = lists.Append(r.Work.Notes, o.Note), 0
}

// Diagnosed is the outcome of diagnose when the code is to blame.
type Diagnosed struct{ Diagnosis Diagnosis }

func (o Diagnosed) record(r *Run) { r.Work.Diagnosis = &o.Diagnosis }

// Resolved is the outcome of resolve.
type Resolved struct {
	Edit
	Combined  Commit
	Conflicts []string
}

func (o Resolved) record(r *Run) {
	w := &r.Work
	if r.Flow == BuildFlow && len(o.Conflicts) == 0 { // it is the change that was judged, and its pull request would have met that base anyway
		w.carryVerdicts(w.Carried.Subject(), o.Head)
	} else {
		o.apply(w)
	}
	w.Combined, w.Conflicts, w.Carried = o.Combined, o.Conflicts, nil
}

// Verified is the outcome of verify.
type Verified struct{ Verification evidence.Verification }

func (o Verified) record(r *Run) {
	r.Work.Verification = &o.Verification
	r.Work.noteVerification()
}

// Fixed is the outcome of fix.
type Fixed struct {
	Edit
	Replies []Reply
}

// OnAssignment reports whether the next fix is the one that the flow exists for.
func (r Run) OnAssignment() bool {
	return !r.Work.Assigned && (r.Flow == FixCIFlow || r.Flow == ReviseFlow)
}

func (o Fixed) record(r *Run) {
	w := &r.Work
	switch round := w.CurrentRound(); {
	case r.OnAssignment():
		w.Assigned, w.Replies, w.Notes = true, o.Replies, lists.Append(w.Notes, o.Note)
	case w.Rejected():
		w.GateFixes++
	case round == nil && w.CurrentDecision() == nil:
		w.TamperFixes++
	default:
		w.ReviewFixes++
	}
	if w.CurrentRound() != nil {
		w.Rounds = slices.Clone(w.Rounds)
		last := &w.Rounds[len(w.Rounds)-1]
		last.Replied, last.Reply = true, o.Note
	}
	w.Fixes, w.Objected, w.SentBack = w.Fixes+1, false, lists.Append(w.SentBack, w.FreshTampering()...)
	o.apply(w)
}

// Reviewed is the outcome of review.
type Reviewed struct{ Round evidence.Round }

func (o Reviewed) record(r *Run) { r.Work.Rounds = lists.Append(r.Work.Rounds, o.Round) }

// Decided is the outcome of decide.
type Decided struct{ Decision evidence.Decision }

func (o Decided) record(r *Run) { r.Work.Decision = &o.Decision }

// Recorded is the outcome of record. Colony's own code wrote that commit, from
// the verdicts themselves, so they carry over to it. The gates run again.
type Recorded struct{ Head Commit }

func (o Recorded) record(r *Run) {
	r.Work.carryVerdicts(r.Work.Subject(), o.Head)
	r.Work.Recorded = o.Head.Tree
}

// carryVerdicts moves the work to a head that no agent had a hand in, with the review and the decision that it had.
func (w *Work) carryVerdicts(from evidence.Subject, head Commit) {
	w.Head = head
	if w.Decision != nil && w.Decision.Subject == from {
		decision := *w.Decision
		decision.Subject, w.Decision = w.Subject(), &decision
	}
	if last := len(w.Rounds) - 1; last >= 0 && w.Rounds[last].Subject == from {
		w.Rounds = slices.Clone(w.Rounds)
		w.Rounds[last].Subject = w.Subject()
	}
}

// Delivered is the outcome of deliver.
type Delivered struct{ PullRequest PullRequest }

func (o Delivered) record(r *Run) { r.Work.PullRequest, r.Work.Delivered = &o.PullRequest, true }

// Undeliverable is the outcome of deliver where Colony cannot push.
type Undeliverable struct {
	Reason string
	Offer  Offer
}

func (o Undeliverable) record(r *Run) {
	if r.Work.Offer = &o.Offer; r.Work.Fork {
		r.stop(Done, Offered, o.Reason)
	} else {
		r.stop(Blocked, PushRefused, o.Reason)
	}
}

// maxOvertakes keeps a run from chasing a busy branch for ever.
const maxOvertakes = 3

// Overtaken is the outcome of deliver when the branch that the run stands on has
// moved in a way that bars its push. The run prepares again, and carries its work over.
type Overtaken struct{}

func (Overtaken) record(r *Run) {
	w := &r.Work
	if !w.Merging() { // a merge is simply made again
		w.Carried = &Carried{From: w.Start, To: w.Head}
	}
	w.MergeBase, w.Head, w.Incoming, w.Offer = Commit{}, w.Start, Commit{}, nil
	if w.Overtaken++; w.Overtaken%maxOvertakes == 0 {
		r.stop(Blocked, Tripped, fmt.Sprintf("The branch has moved %d times while Colony worked on it.", w.Overtaken))
	}
}

// Learnt is the outcome of learn.
type Learnt struct{}

func (Learnt) record(r *Run) { r.Work.Learnt = true }

// Drafted is the outcome of propose.
type Drafted struct{ Proposal Proposal }

func (o Drafted) record(r *Run) { r.Work.Proposal = &o.Proposal }

// Halted is any phase's outcome when trying again would change nothing until a person acts.
type Halted struct {
	Cause  Cause
	Reason string
}

func (o Halted) record(r *Run) { r.stop(Blocked, o.Cause, o.Reason) }

// Withdrawn is any phase's outcome when it finds its issue or pull request closed.
type Withdrawn struct {
	Reason   string
	Unusable bool // the work so far may not be used again
}

func (o Withdrawn) record(r *Run) {
	r.Work.Unusable, r.Work.Stop = o.Unusable, nil
	r.stop(Cancelled, "", o.Reason)
}

// Concluded is any phase's outcome when it leaves the run nothing more to do.
type Concluded struct {
	Cause  Cause
	Reason string
}

func (o Concluded) record(r *Run) { r.stop(Done, o.Cause, o.Reason) }
