package run

import (
	"fmt"
	"time"
)

// Flow names a kind of run.
type Flow string

// The flows.
const (
	BuildFlow   Flow = "build"
	EpicFlow    Flow = "split"
	ProposeFlow Flow = "propose"
	SpecFlow    Flow = "spec"
	LearnFlow   Flow = "learn"
	FixCIFlow   Flow = "fix-ci"
	ReviseFlow  Flow = "revise"
	SyncFlow    Flow = "sync"
	ReviewFlow  Flow = "review"
	MergeFlow   Flow = "merge"
	GatesFlow   Flow = "gates"
)

// OnPull reports whether the flow works on an existing pull request's commits.
func (f Flow) OnPull() bool { return f != BuildFlow && !f.Proposes() }

// UsesBacklog reports whether the flow's runs go through the backlog.
func (f Flow) UsesBacklog() bool { return f == BuildFlow || f == EpicFlow }

// Proposes reports whether the flow makes only texts, and runs none of the repository's code.
func (f Flow) Proposes() bool {
	return f == SpecFlow || f == LearnFlow || f == ProposeFlow || f == EpicFlow
}

// A stage is one thing that must be true of a run's work. It returns nil once
// that is so, and otherwise what to do about it. After every outcome the stages
// are asked again from the top, which is why a fix is always verified before it
// is reviewed: the tree has changed, and the earlier stage notices first.
type stage func(Run) *step

var (
	// judged is verify ⇄ fix, review ⇄ fix, and decide.
	judged = all(verified, green, safe, honest, reviewed, accepted, decided)
	// assessed is the same judgement of work that Colony may not change.
	assessed = all(verified, reviewed, when(wantsDecision, decided))
	pushed   = all(released, cleared, delivered)
)

var flows = map[Flow]stage{
	BuildFlow:   all(requestApproved, admitted, prepared, combined, researched, planned, planReviewed, approved, implemented, changed, judged, flawless, recorded, pushed, learned, ended),
	EpicFlow:    all(admitted, prepared, decomposed, planReviewed, splitApproved, filed, audited),
	ProposeFlow: all(prepared, proposed),
	SpecFlow:    all(prepared, proposed),
	LearnFlow:   all(prepared, proposed),
	FixCIFlow:   all(prepared, combined, diagnosed, assigned, changed, judged, pushed, ended),
	ReviseFlow:  all(prepared, combined, assigned, when(hasChanged, judged, released, cleared), delivered, learned, ended),
	SyncFlow:    all(prepared, combined, judged, pushed, ended),
	ReviewFlow:  all(prepared, combined, when(hasChanged, judged, released, cleared), when(mayFix, verified, green, reviewed), assessed, delivered, ended),
	MergeFlow:   all(prepared, when(needsJudging, assessed, delivered, mergeable), merged),
	GatesFlow:   all(prepared, verified, checked),
}

// salvage replaces a stopped run's flow when a person asks for its work as it
// is. The gates still run, for the receipt, and the guards still hold.
var salvage = all(prepared, combined, changed, verified, safe, cleared, delivered, ended)

// all is the first demand of several stages.
func all(stages ...stage) stage {
	return func(r Run) *step {
		for _, stage := range stages {
			if next := stage(r); next != nil {
				return next
			}
		}
		return nil
	}
}

func when(applies func(Run) bool, stages ...stage) stage {
	return func(r Run) *step {
		if !applies(r) {
			return nil
		}
		return all(stages...)(r)
	}
}

// MayPush reports whether the run can end in commits.
func (r Run) MayPush() bool { return mayFix(r) && !r.Flow.Proposes() }

func hasChanged(r Run) bool { return r.Work.Changed() }
func mayFix(r Run) bool {
	return r.Flow != MergeFlow && r.Flow != GatesFlow && (r.Flow != ReviewFlow || r.Request.Fix)
}
func wantsDecision(r Run) bool { return r.Flow != ReviewFlow || r.Request.Decide || r.Work.Changed() }
func needsJudging(r Run) bool  { return !r.Work.StartApproved }

// step is a stage's demand: a phase to run, or a stop.
type step struct {
	state  State
	phase  Phase
	cause  Cause
	reason string
}

func enter(phase Phase, format string, args ...any) *step {
	return &step{state: Running, phase: phase, reason: fmt.Sprintf(format, args...)}
}

func block(phase Phase, cause Cause, reason string) *step {
	return &step{state: Blocked, phase: phase, cause: cause, reason: reason}
}

func finish(phase Phase, cause Cause, reason string) *step {
	return &step{state: Done, phase: phase, cause: cause, reason: reason}
}

// proceed moves the run to the first stage that its work does not satisfy. Every flow's last stage always has a demand.
func (r *Run) proceed() {
	flow := flows[r.Flow]
	if r.Work.Salvage {
		flow = salvage
	}
	next := flow(*r)
	r.Phase, r.Streak = next.phase, Streak{}
	if next.state == Running || next.state == Backlogged {
		r.State, r.Cause, r.Reason, r.NotBefore = next.state, "", next.reason, time.Time{}
	} else {
		r.stop(next.state, next.cause, next.reason)
	}
}
