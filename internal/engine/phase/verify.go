package phase

import (
	"context"

	"colony.example/colony/internal/check"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
)

func init() { defined[run.VerifyPhase] = verify }

// verify runs every check on the run's head.
func verify(ctx context.Context, a attempt) (run.Outcome, error) {
	found, err := toCheck(a).Verify(ctx)
	if err != nil {
		return nil, err
	}
	patch, err := a.Mirror.Patch(ctx, a.Run.Work.MergeBase.Tree, a.Run.Work.Head.Tree)
	a.Keep(record.DiffArtifact, []byte(a.ShownDiff(patch.Text)))
	return run.Verified{Verification: found}, err
}

func toCheck(a attempt) *check.Change {
	return &check.Change{
		Run: a.Run, Mirror: a.Mirror, Runner: a.gates, Secrets: a.Text.Secrets, Records: naming.RecordPaths(a.Job),
	}
}
