package evidence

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
