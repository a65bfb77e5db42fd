package backlog

import (
	"colony.example/colony/internal/run"
)

// Wait is what keeps a run in the backlog, besides its turn.
type Wait struct {
	Blockers   []run.Ref // still open
	Published  []run.Ref // the same, as anyone who can read the issue may see them
	Paced      bool
	MaxOpenPRs int
}

// PartProgress is how one of an epic's parts stands.
type PartProgress struct {
	run.Part
	Resolution Resolution
	Run        *run.Run // nil until it is filed
}
