// Package record has the types in which a job stores what it has done.
package record

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
)

// GateKey is all that a gate's result depends on.
type GateKey struct {
	RepoID int64
	Tree   string
	Gate   evidence.Gate
	Checks evidence.Build // of which only what surrounds a gate counts
	Reach  []string       // names whatever else it could use: the sandbox, its programs, hosts, submodules and grants
	Base   string         `json:"-"`
}

// Digest identifies the key, but for its Base.
func (k GateKey) Digest() string {
	k.Checks.Gates, k.Checks.Format, k.Checks.LeftToCI = nil, "", nil
	encoded, _ := json.Marshal(k) // strings and numbers
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// DiffArtifact is the run's change, as it was last edited or verified.
const DiffArtifact = "change.diff"

// Artifact is a file of a run's. Saving one replaces any of the same name.
type Artifact struct {
	Name    string
	Content []byte
}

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

	// These are not read back with the rest.
	Conversation *Conversation // the builder's, as the call left it
	Edits, Diff  string        // the call's own patch, and the whole change's; empty if it changed nothing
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

// Store is the part of the database that a job uses.
type Store interface {
	Run(ctx context.Context, id int64) (run.Run, error)
	Scheduled(context.Context) (runIDs []int64, err error)
	Artifact(ctx context.Context, runID int64, name string) ([]byte, error)
	BeginWrite(context.Context, run.Run) (allowed bool, err error)
	Memories(ctx context.Context, repoID int64, kind run.MemoryKind) ([]run.Memory, error)
	Series(ctx context.Context, repoID int64, r run.Run) ([]run.Run, error)
	Pull(ctx context.Context, repoID int64, number int) (*pr.State, error)
	Excused(ctx context.Context, changeID int64) ([]run.Ref, error)
	Prune(ctx context.Context, before time.Time) error

	StartCall(context.Context, Call) (id int64, err error)
	NoteStep(ctx context.Context, runID int64, step string) error
	NoteActivity(ctx context.Context, id int64, deeds []run.Deed) error
	FinishCall(ctx context.Context, id int64, result CallResult, transcript string) error
	FinishedCall(context.Context, CallKey) (result CallResult, found bool, err error)
	Conversation(context.Context, run.Change, run.Run) (*Conversation, error)
	LastEdit(ctx context.Context, runID int64) (Edit, error)
	AdmitCall(ctx context.Context, runner run.Runner, hold time.Duration) (Admission, error)
	PauseRunner(context.Context, run.Runner, Pause) error
	ResumeRunner(context.Context, run.Runner) error

	GateResult(context.Context, GateKey) (result *evidence.GateResult, sameBase bool, err error)
	SaveGateResult(context.Context, GateKey, evidence.GateResult) error
	ForgetGateResults(ctx context.Context, repoID int64) error
	SetupHosts(ctx context.Context, repoID int64) ([]string, error)
	RememberHosts(ctx context.Context, repoID int64, hosts []string) error
	RecordRefusals(ctx context.Context, runID int64, hosts []string) error
}
