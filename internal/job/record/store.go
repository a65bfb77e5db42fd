package record

import (
	"context"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
)

// Store is the part of the database that a job uses.
type Store interface {
	Calls
	Gates

	Run(ctx context.Context, id int64) (run.Run, error)
	Scheduled(ctx context.Context) (runIDs []int64, err error)
	Artifact(ctx context.Context, runID int64, name string) ([]byte, error)
	BeginWrite(ctx context.Context, r run.Run) (allowed bool, err error)
	Memories(ctx context.Context, repoID int64, kind run.MemoryKind) ([]run.Memory, error)
	Pull(ctx context.Context, repoID int64, number int) (*pr.State, error)
	Excused(ctx context.Context, changeID int64) ([]run.Ref, error)
	Prune(ctx context.Context, before time.Time) error
}

// Calls records agent calls, and pauses the runners whose provider is down.
type Calls interface {
	StartCall(ctx context.Context, c Call) (id int64, err error)
	NoteActivity(ctx context.Context, id int64, lines string) error
	FinishCall(ctx context.Context, id int64, result CallResult, transcript string) error
	FinishedCall(ctx context.Context, key CallKey) (result CallResult, found bool, err error)
	LastEdit(ctx context.Context, runID int64) (Edit, error)
	AdmitCall(ctx context.Context, runner run.Runner, hold time.Duration) (Admission, error)
	PauseRunner(ctx context.Context, runner run.Runner, pause Pause) error
	ResumeRunner(ctx context.Context, runner run.Runner) error
}

// Gates records what a repository's commands did, and the hosts that they asked for.
type Gates interface {
	GateResult(ctx context.Context, key GateKey) (result *evidence.GateResult, sameBase bool, err error)
	SaveGateResult(ctx context.Context, key GateKey, result evidence.GateResult) error
	ForgetGateResults(ctx context.Context, repoID int64) error
	SetupHosts(ctx context.Context, repoID int64) ([]string, error)
	RememberHosts(ctx context.Context, repoID int64, hosts []string) error
	RecordRefusals(ctx context.Context, runID int64, hosts []string) error
}
