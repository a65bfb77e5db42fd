package run

import (
	"fmt"
	"slices"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

func verified(r Run) *step {
	if v := r.Work.CurrentVerification(); v != nil && v.Partial == r.BetweenTasks() {
		return nil
	}
	if r.BetweenTasks() {
		return enter(VerifyPhase, "Running the spec's verification commands.")
	}
	return enter(VerifyPhase, "Running the gates on the commit.")
}

// Verified is the outcome of verify.
type Verified struct{ Verification evidence.Verification }

func (o Verified) record(r *Run) {
	if v := &o.Verification; len(v.Failures()) == 0 { // broken code fails every criterion
		v.Criteria = r.giveWay(v.Criteria)
	}
	r.Work.Verification = &o.Verification
	r.Work.noteVerification()
}

func green(r Run) *step {
	v := r.Work.CurrentVerification()
	if failures := v.DescribeFailures(); failures != "" {
		return sendToFix(r, RedGates, failures)
	}
	if unmet := v.Owed(); len(unmet) > 0 {
		return sendToFix(r, Unmet,
			fmt.Sprintf("Acceptance criteria that do not hold: %d of %d.", len(unmet), len(v.Criteria)))
	}
	return nil
}

func safe(r Run) *step {
	if len(r.Work.Forbidden()) == 0 {
		return nil
	}
	return sendToFix(r, Unsafe, "The work holds something that Colony will not push.")
}

// honest sends each sign of tampering back once. One that stays is for a person: see cleared.
func honest(r Run) *step {
	fresh := r.Work.FreshTampering()
	if len(fresh) == 0 || r.Work.TamperFixes >= max(r.Policy.MaxFixes, 1) {
		return nil
	}
	return enter(FixPhase, "The change hides failing tests in %s.", words.Count(len(fresh), "place"))
}

// tested gives the builder one chance to add the tests that are missing. After that they are a doubt for the reviewer.
func tested(r Run) *step {
	if missing := r.MissingTests(); len(missing) > 0 {
		return enter(FixPhase, "The tests missed %s put in the change.", words.Count(len(missing), "fault"))
	}
	return nil
}

// MissingTests lists the faults that no test noticed, unless the builder has had its chance.
func (r Run) MissingTests() []evidence.CheckFinding {
	if v := r.Work.CurrentVerification(); v != nil && !r.Work.AskedForTests && r.Policy.MaxFixes > 0 &&
		r.Work.CurrentRound() == nil {
		return v.Unnoticed()
	}
	return nil
}

// CurrentVerification is the verification of the work as it stands, or nil.
func (w Work) CurrentVerification() *evidence.Verification {
	if w.Verification == nil || w.Verification.Subject != w.Subject() {
		return nil
	}
	return w.Verification
}

// Rejected reports whether verify turned the work back.
func (w Work) Rejected() bool {
	v := w.CurrentVerification()
	return v != nil && len(v.Failures())+len(v.Owed())+len(w.Forbidden()) > 0
}

// Waived reports whether a person has let exactly this violation through.
func (w Work) Waived(v evidence.Violation) bool {
	return slices.ContainsFunc(w.Waivers,
		func(waiver evidence.Waiver) bool { return slices.ContainsFunc(waiver.Violations, v.Same) })
}

// Forbidden lists the current violations that nobody can waive.
func (w Work) Forbidden() []evidence.Violation {
	return w.violations(func(v evidence.Violation) bool { return !v.Waivable() })
}

// Unwaived lists the current violations that wait for a person.
func (w Work) Unwaived() []evidence.Violation {
	return w.violations(func(v evidence.Violation) bool { return v.Waivable() && !w.Waived(v) })
}

// FreshTampering lists the signs of tampering that no fix has been shown.
func (w Work) FreshTampering() []evidence.Violation {
	return collect.Filter(w.Unwaived(), func(v evidence.Violation) bool {
		return v.Guard == evidence.TamperGuard && !slices.ContainsFunc(w.SentBack, v.Same)
	})
}

// Tampering lists every sign of tampering in the work, whoever's it is.
func (w Work) Tampering() []evidence.Violation {
	ours := w.violations(func(v evidence.Violation) bool { return v.Guard == evidence.TamperGuard })
	if current := w.CurrentVerification(); current != nil {
		return append(ours, current.Tampering...)
	}
	return nil
}

func (w Work) violations(keep func(evidence.Violation) bool) []evidence.Violation {
	current := w.CurrentVerification()
	if current == nil {
		return nil
	}
	return collect.Filter(current.Violations, keep)
}
