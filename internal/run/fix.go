package run

import (
	"slices"

	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// Assignment is the fix that a flow exists to make: of red CI, or of what a maintainer asked for.
type Assignment struct {
	Diagnosis *Diagnosis `json:"diagnosis"`
	Assigned  bool       `json:"assigned"` // it has been made
	Replies   []Reply    `json:"replies"`
}

// Diagnosis is why CI failed, when the code is to blame.
type Diagnosis struct {
	Failures ci.Checks `json:"failures"`
	Excerpts string    `json:"excerpts"`
	Summary  string    `json:"summary"`
}

func diagnosed(r Run) *step {
	if r.Work.Diagnosis != nil {
		return nil
	}
	return enter(DiagnosePhase, "Finding out what failed in CI, and whether this change is to blame.")
}

// Diagnosed is the outcome of diagnose when the code is to blame.
type Diagnosed struct{ Diagnosis Diagnosis }

func (o Diagnosed) record(r *Run) { r.Work.Diagnosis = &o.Diagnosis }

// assigned is the first fix of a flow that exists to make one.
func assigned(r Run) *step {
	switch {
	case r.Work.Assigned:
		return nil
	case r.Work.Diagnosis != nil:
		return enter(FixPhase, "Fixing what failed in CI.")
	}
	return enter(FixPhase, "Working on the requested changes, with %s.", words.Count(len(r.Work.Threads), "open thread"))
}

// OnAssignment reports whether the next fix is the one that the flow exists for.
func (r Run) OnAssignment() bool { return !r.Work.Assigned && r.Flow.has(assignment) }

// sendToFix sends what verify found to fix, for as long as the policy allows and the fixes get somewhere.
func sendToFix(r Run, cause Cause, problem string) *step {
	switch {
	case r.Work.Salvage || r.Work.GateFixes >= r.Policy.MaxFixes:
		return block(VerifyPhase, cause, problem)
	case r.Work.Spinning != "":
		return block(VerifyPhase, cause, problem+" Stopped early: "+r.Work.Spinning+".")
	}
	return enter(FixPhase, "%s Fix %d of %d.", problem, r.Work.GateFixes+1, r.Policy.MaxFixes)
}

// Fixed is the outcome of fix.
type Fixed struct {
	Edit
	Replies []Reply
}

func (o Fixed) record(r *Run) {
	w := &r.Work
	switch round := w.CurrentRound(); {
	case r.OnAssignment():
		w.Assigned, w.Replies, w.Notes = true, o.Replies, collect.Append(w.Notes, o.Note)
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
	w.Fixes, w.Objected, w.SentBack = w.Fixes+1, false, collect.Append(w.SentBack, w.FreshTampering()...)
	o.apply(w)
}
