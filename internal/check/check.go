// Package check finds out, by code alone, whether a change is sound. Each check has a file here and a line in [all].
// The packages below this one are what the checks are made of.
package check

import (
	"context"
	"time"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/workspace"
)

// Check is one thing that Colony finds out about a change. Its result is nil if it has nothing to say.
type Check interface {
	Run(ctx context.Context, c *Change) (evidence.Result, error)
}

// all is in the order in which they run.
var all = []Check{
	gates{},
	criteria{},
	guards{},
	redThenGreen{},
	oldTests{},
	mutants{},
	omissions{},
	toolchains{},
}

// Runner runs commands on a commit, in the sandbox.
type Runner interface {
	// For lists the gates that a commit's change calls for.
	For(ctx context.Context, commit vcs.Commit) ([]evidence.Gate, error)
	// Baseline measures gates on the base commit, and fails if one cannot run there.
	Baseline(ctx context.Context, gates []evidence.Gate) (evidence.Gates, error)
	Measure(context.Context, vcs.Commit, []evidence.Gate, []evidence.Criterion) (evidence.Gates, evidence.Criteria, error)
	Try(context.Context, Trial) (evidence.Gates, error)
}

// Change is what a check looks at: a run's work, from its merge base to its head.
type Change struct {
	Run     run.Run
	Mirror  *workspace.Mirror
	Runner  Runner
	Secrets secret.Scanner
	Records []string // the paths that are Colony's to write, whatever a spec excludes

	// Found is what the checks before this one found.
	Found evidence.Verification

	onBase, onHead evidence.Gates             // in full, with the name of every test
	met            evidence.Criteria          // which run in the gates' checkout
	diffs          map[vcs.Commit]*proof.Diff // from each commit to the head
	began          time.Time                  // the check that is running
	red            proof.Red
	spent, last    time.Duration // on all trials so far, and on the latest
}

// Verify runs the checks. Between a build's tasks, only the spec's verification commands apply.
func (c *Change) Verify(ctx context.Context) (evidence.Verification, error) {
	c.Found = evidence.Verification{Subject: c.Run.Work.Subject(), Partial: c.Run.BetweenTasks()}
	checks := all
	if c.Found.Partial {
		checks = []Check{gates{}}
	}
	for _, check := range checks {
		c.began = time.Now()
		result, err := check.Run(ctx, c)
		if err != nil {
			return c.Found, err
		}
		if plain, ok := result.(evidence.Check); ok { // its words may come from the change
			result = plain.Redacted(c.Secrets.Redact)
		}
		if result != nil {
			result.AddTo(&c.Found)
		}
	}
	return c.Found, nil
}
