package run

// Deed is one thing that an agent has done in a call, for people to read.
type Deed struct {
	Kind   DeedKind
	Text   string
	Detail string // an edit as a patch
}

// DeedKind says how a deed is shown.
type DeedKind string

// The kinds of deed.
const (
	Said      DeedKind = "said"
	Ran       DeedKind = "ran"       // a command
	Printed   DeedKind = "printed"   // by the agent's program
	Output    DeedKind = "output"    // of a command
	Edited    DeedKind = "edited"    // a file
	Used      DeedKind = "used"      // any other tool
	Committed DeedKind = "committed" // all that Colony found changed at the end of the call
)
