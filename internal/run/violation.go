package run

import (
	"slices"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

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
