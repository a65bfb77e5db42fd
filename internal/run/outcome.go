package run

import "strings"

// An Outcome is what a phase found out or made. It never says what comes next.
type Outcome interface {
	record(*Run)
}

// Advance records the outcome of the run's phase and moves on.
func (r Run) Advance(outcome Outcome) Move {
	event := string(r.Phase) + " finished"
	if _, onlyRead := outcome.(Informed); onlyRead {
		event = "read what was said"
	}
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

// Halted is any phase's outcome when trying again would change nothing until a person acts.
type Halted struct {
	Cause  Cause
	Reason string
}

func (o Halted) record(r *Run) {
	if !o.Cause.in(Question, Obstacle) || !r.Work.Behind() { // what was said meanwhile may be the answer
		r.stop(Blocked, o.Cause, o.Reason)
	}
}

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

// SentBack reports, from where a run stood after a phase that judges, whether that turned the work or the plan down.
func SentBack(judge, next Phase, state State, reason string) bool {
	switch judge {
	case PlanReviewPhase:
		return (state == Blocked && next == judge) || (state == Running && (next == PlanPhase || next == DecomposePhase))
	case VerifyPhase, ReviewPhase, DecidePhase:
		return (state == Blocked && next != DeliverPhase) || (next == FixPhase && !strings.HasPrefix(reason, workingOnRemark))
	default:
		return false
	}
}
