package run

import "slices"

// Guard names a check on what would be pushed.
type Guard string

// The guards.
const (
	SizeGuard      Guard = "size"
	LinkGuard      Guard = "link"
	SecretGuard    Guard = "secret"
	ConflictGuard  Guard = "conflict"
	ReadableGuard  Guard = "readable"
	ExclusionGuard Guard = "exclusion"
	ProtectedGuard Guard = "protected"
	TamperGuard    Guard = "tamper"
)

// Violation is something in the work that a guard will not let out.
type Violation struct {
	Guard   Guard  `json:"guard"`
	Path    string `json:"path"`
	Content string `json:"content"` // what exactly was found there, so that a waiver covers nothing else
	Detail  string `json:"detail"`
	Patch   string `json:"patch"` // for the person who is asked to waive it
}

// Waivable reports whether a person may let the violation through. The others
// go back to the agent.
func (v Violation) Waivable() bool { return v.Guard == ProtectedGuard || v.Guard == TamperGuard }

// Same reports whether two violations are one finding, however each is shown.
func (v Violation) Same(other Violation) bool {
	return v.Guard == other.Guard && v.Path == other.Path && v.Content == other.Content
}

// Waiver is a person's leave to deliver the violations that they were shown.
type Waiver struct {
	Actor      string      `json:"actor"`
	Reason     string      `json:"reason"`
	Violations []Violation `json:"violations"`
}

// Waived reports whether a person has let exactly this violation through.
func (w Work) Waived(v Violation) bool {
	return slices.ContainsFunc(w.Waivers, func(waiver Waiver) bool { return slices.ContainsFunc(waiver.Violations, v.Same) })
}

// Forbidden lists the current violations that nobody can waive.
func (w Work) Forbidden() []Violation {
	return w.violations(func(v Violation) bool { return !v.Waivable() })
}

// Unwaived lists the current violations that wait for a person.
func (w Work) Unwaived() []Violation {
	return w.violations(func(v Violation) bool { return v.Waivable() && !w.Waived(v) })
}

// FreshTampering lists the signs of tampering that no fix has been shown.
func (w Work) FreshTampering() []Violation {
	return only(w.Unwaived(), func(v Violation) bool { return v.Guard == TamperGuard && !slices.ContainsFunc(w.SentBack, v.Same) })
}

// Tampering lists every sign of tampering in the work, whoever's it is.
func (w Work) Tampering() []Violation {
	ours := w.violations(func(v Violation) bool { return v.Guard == TamperGuard })
	if current := w.CurrentVerification(); current != nil {
		return append(ours, current.Tampering...)
	}
	return nil
}

func (w Work) violations(keep func(Violation) bool) []Violation {
	current := w.CurrentVerification()
	if current == nil {
		return nil
	}
	return only(current.Violations, keep)
}
