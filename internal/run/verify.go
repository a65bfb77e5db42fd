package run

import (
	"fmt"

	"colony.example/colony/internal/run/evidence"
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
	return enter(FixPhase, "The change weakens its checks in %s.", words.Count(len(fresh), "place"))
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
