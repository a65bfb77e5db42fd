package run

import (
	"strings"
	"time"

	"colony.example/colony/internal/run/fault"
)

// Stoppage is what it takes to stop a run safely, and to revive it.
type Stoppage struct {
	Writing   bool  `json:"writing,omitempty"`    // the phase may have written to GitHub, and has yet to say what
	Stop      *Stop `json:"stop,omitempty"`       // that waits for that, or that came too late
	BlockedBy Cause `json:"blocked_by,omitempty"` // what it had stopped for when it was cancelled
	Unusable  bool  `json:"spoilt,omitempty"`     // it was cancelled, and nothing of it may be used
}

// Stop is a request to pause or to cancel.
type Stop struct {
	State  State  `json:"state"`
	Actor  string `json:"actor"`
	Reason string `json:"reason"`
}

// Verb is "pause" or "cancel".
func (s Stop) Verb() string {
	if s.State == Paused {
		return "pause"
	}
	return "cancel"
}

// Pause stops the run's phase. Resuming starts that phase again, reusing its finished agent calls.
func (r Run) Pause(actor string) (Move, error) {
	switch {
	case !r.State.Scheduled() && r.State != Backlogged && r.Cause != Stranded:
		return Move{}, r.refuse("there is nothing to pause")
	case r.Stopping():
		return Move{}, fault.Refusal("The run is stopping already.")
	}
	return r.requestStop(Stop{State: Paused, Actor: actor, Reason: "Paused by " + actor + "."}), nil
}

// Resume undoes Pause.
func (r Run) Resume(actor string) (Move, error) {
	switch {
	case r.Stopping() && r.Work.Stop.State == Paused:
		r.Work.Stop = nil
	case r.State == Paused:
		r.proceed()
	default:
		return Move{}, r.refuse("there is nothing to resume")
	}
	resume := func(child Run) (Move, error) { return child.Resume(actor) }
	return Move{Run: r, Event: "resumed", Actor: actor}.reaching(resume), nil
}

// Cancel ends the run.
func (r Run) Cancel(actor, reason string) (Move, error) {
	if r.State.Ended() {
		return Move{}, r.refuse("there is nothing to cancel")
	}
	if r.State == Blocked {
		r.Work.BlockedBy = r.Cause
	}
	return r.requestStop(Stop{State: Cancelled, Actor: actor, Reason: reason}), nil
}

// requestStop acts at once, unless a write to GitHub may be on its way or have landed unseen.
// The phase then starts no other, and the stop follows its account of what happened.
func (r Run) requestStop(stop Stop) Move {
	event := string(stop.State)
	if r.Work.Stop = &stop; !r.Work.Writing {
		r.carryOutStop()
	} else if event = "asked to " + stop.Verb(); !r.State.Scheduled() {
		r.State, r.Cause, r.Reason = Running, "", "Finding out what has reached GitHub."
		r.Streak, r.NotBefore = Streak{}, time.Time{}
	}
	return Move{Run: r, Event: event, Actor: stop.Actor}.reaching(stop.child)
}

func (s Stop) child(r Run) (Move, error) {
	if s.State == Paused {
		return r.Pause(s.Actor)
	}
	return r.Cancel(s.Actor, "Its epic was cancelled.")
}

// Stopping reports whether a pause or a cancellation waits for the phase to end.
func (r Run) Stopping() bool { return r.Work.Stop != nil && r.State.Scheduled() }

// LastTryBeforeCancel reports whether one more failure would leave the run cancelled.
func (r Run) LastTryBeforeCancel() bool {
	return r.Stopping() && r.Work.Stop.State == Cancelled && r.Streak.Failures+1 >= MaxFailures
}

// StoppedTooLate reports whether the run had done its work when it was asked to stop.
func (r Run) StoppedTooLate() bool {
	wrote := r.Work.Delivered || r.Cause.in(Merged, Enqueued, Offered, Rerun)
	return r.Work.Stop != nil && r.State == Done && wrote
}

// skipLearning ends a run that has nothing else left to do.
func (r *Run) skipLearning() {
	if r.Work.Delivered && r.Phase == LearnPhase {
		r.Work.Learnt = true
		r.proceed()
	}
}

func (r *Run) carryOutStop() {
	stop := *r.Work.Stop
	if stop.State == Cancelled {
		r.skipLearning()
	}
	if !r.StoppedTooLate() {
		r.Work.Stop = nil
		r.stop(stop.State, "", stop.Reason)
	}
}

// Stopped is the outcome of a phase that has heeded a request to stop.
type Stopped struct {
	Left string // a sentence on what it had written by then, if anything
}

func (o Stopped) record(r *Run) {
	if r.Work.Stop != nil { // unless a pause has been taken back
		stop := *r.Work.Stop
		stop.Reason, r.Work.Stop = strings.TrimSpace(stop.Reason+" "+o.Left), &stop
	}
}

// Revivable reports whether a cancelled run has work to carry on from. Merging is too grave to be implied.
func (r Run) Revivable() bool {
	usable := (r.Prepared() || r.Work.Carried != nil) && !r.Work.Unusable && !r.Work.Delivered
	return r.State == Cancelled && usable && !r.Underway() && !r.Flow.Merges()
}

// Revive carries on with a cancelled run, as a retry would have when it was cancelled, or delivers its work as it is.
func (r Run) Revive(actor string, at time.Time, deliver bool) (Move, error) {
	if r.State, r.Cause = Paused, r.Work.BlockedBy; r.Cause != "" {
		r.State = Blocked
	}
	r.Work.BlockedBy, r.Work.Stop, r.Request.Revived, r.Request.Batch = "", nil, at, 0
	if deliver {
		return r.DeliverAsIs(actor)
	}
	if move, err := r.Retry(actor); err == nil {
		r = move.Run
	} else {
		r.proceed() // to the same stop, which says what it takes
	}
	return Move{Run: r, Event: "revived", Actor: actor}, nil
}
