package run

import (
	"fmt"
	"time"
)

// A stage is one thing that must be true of a run's work. It returns nil once
// that is so, and otherwise what to do about it. After every outcome the stages
// are asked again from the top, which is why a fix is always verified before it
// is reviewed: the tree has changed, and the earlier stage notices first.
type stage func(Run) *step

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

// proceed moves the run to the first stage that its work does not satisfy.
// Every flow's last stage always has a demand.
func (r *Run) proceed() {
	stages := flows[r.Flow].stages
	if r.Work.AsIs {
		stages = asIs
	}
	next := all(aside, stages)(*r)
	r.Phase, r.Streak = next.phase, Streak{}
	if next.state == Running || next.state == Backlogged {
		r.State, r.Cause, r.Reason, r.NotBefore = next.state, "", next.reason, time.Time{}
	} else {
		r.stop(next.state, next.cause, next.reason)
	}
	if r.Work.Aside != nil && r.State == Blocked { // where it was, which has been announced
		r.Work.Aside, r.Stops = nil, r.Stops-1
	}
}
