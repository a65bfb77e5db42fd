package record

import (
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/vcs"
)

// CallKey identifies an agent call across attempts at its phase.
type CallKey struct {
	RunID int64
	Step  int
	Name  string // the prompt, and the persona if there is one
	Tree  string
}

// CallResult is what a finished agent call leaves.
type CallResult struct {
	Answer   []byte     // nil when the call gave no valid answer
	Head     vcs.Commit // for a call that may edit, the commit that holds its work
	Bundle   []byte     // the run's commits up to Head, when the call made one
	Withheld string     // its edit to AGENTS.md, as a patch
	LeftOut  []string   // the ignored paths that it, and the calls before it, wrote to
}

// Call is one agent process, as it starts.
type Call struct {
	CallKey
	Token  string // what the ledger knows it by
	Phase  run.Phase
	Agent  run.Agent
	Prompt string
}

// Edit is a call whose files were stored, whether or not it finished its job.
type Edit struct {
	ID   int64
	Tree string // that it started from
	CallResult
}

// Pause is a runner's rest while its provider is down or rejects the key. All
// runs share it, so that one call at a time finds out whether it is over.
type Pause struct {
	Service string
	Reason  string
	Probes  int // calls that have met the outage
	Until   time.Time
}

// Admission says whether an agent call may start.
type Admission struct {
	Pause   *Pause // nil when the runner is well
	Allowed bool   // always when well; during a pause, only for the call that probes
}
