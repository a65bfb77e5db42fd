// Package replay runs a backtest: it finds tasks in a checkout's history, has the real pipeline do each in a repository
// that ends at the task's parent, and scores the work with the real change's tests.
package replay

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"colony.example/colony/internal/check"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/job/gates"
	"colony.example/colony/internal/job/prepare"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

// A Backtest works in a session that was opened for history.
type Backtest struct {
	*local.Session
	Archive
	Origin   *local.Origin // nil if GitHub cannot be asked
	Own      []config.File // the repository's settings, as they are today
	Parallel int
}

// unattended is laid over all other settings. No host is allowed, since any might have a later release.
var unattended = config.File{Name: "the backtest", Content: []byte(`
plan_approval: false
phases: {implement: true, deliver: true}
network: {allow: []}
`)}

// idOf numbers the repository that some words name. No repository on GitHub has such an ID.
func idOf(words ...string) int64 {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return 1<<62 | int64(binary.BigEndian.Uint64(digest[:])>>3)
}

// digest is the same for equal values, in any process.
func digest[A, B any](a A, b B) string {
	sum := sha256.New()
	out := json.NewEncoder(sum)
	_, _ = out.Encode(a), out.Encode(b) // settings are stored as JSON, too
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// stand readies gates to be tried on a past commit.
func (b *Backtest) stand(ctx context.Context, p local.Past, use func(*gates.Runner) error) error {
	repo, request, err := b.Enter(ctx, p)
	if err != nil {
		return err
	}
	r := run.Run{Flow: run.GatesFlow, Phase: run.PreparePhase, Request: request}
	j, err := b.Tools().Begin(ctx, run.Change{Ref: run.Ref{Repo: repo}}, r)
	if err != nil {
		return err
	}
	defer j.End()
	runner, err := prepare.ForTrials(ctx, j)
	if err != nil {
		return err
	}
	return use(runner)
}

// hindsight is the repository that has all of the history.
var hindsight = idOf("hindsight")

// recall gives it a commit's.
func (b *Backtest) recall(ctx context.Context, commit string) (*workspace.Mirror, error) {
	mirror, err := b.Tools().Mirrors.Open(ctx, hindsight)
	if err == nil {
		_, err = mirror.FetchCommit(ctx, workspace.Remote{URL: b.Dir}, commit)
	}
	return mirror, err
}

func (b *Backtest) withHindsight(commit string) local.Past {
	return local.Past{RepoID: hindsight, Commit: commit, Settings: append(slices.Clip(b.Own), unattended), Hindsight: true}
}

// filesOf lists those that differ between two commits, as the second has them.
func filesOf(
	ctx context.Context, m *workspace.Mirror, from, to vcs.Commit, wanted func(string) bool,
) (files []workspace.File, _ error) {
	changes, err := m.Changes(ctx, from, to)
	for _, c := range changes {
		file := workspace.File{Path: c.Path}
		if err != nil || !wanted(c.Path) || c.New.Mode == workspace.Submodule {
			continue
		}
		if c.New.HasBlob() {
			file.Mode = c.New.Mode
			file.Content, err = m.Blob(ctx, c.New)
		}
		files = append(files, file)
	}
	return files, err
}

// commitOf is enough for a mirror to compare and check out, since git takes a commit for its tree.
func commitOf(sha string) vcs.Commit { return vcs.Commit{SHA: sha, Tree: sha} }

// unmet runs a task's gates on a commit with some files laid over it.
func unmet(
	ctx context.Context, r *gates.Runner, t backtest.Task, over vcs.Commit, files []workspace.File,
) ([]string, evidence.Gates, error) {
	trial := check.Trial{Title: "The real change's tests", Over: over, Files: files}
	for _, e := range t.Expected {
		trial.Gates = append(trial.Gates, e.Gate)
	}
	results, err := r.Try(ctx, trial)
	if err != nil {
		return nil, nil, err
	}
	return backtest.Unmet(t.Expected, results), results, nil
}
