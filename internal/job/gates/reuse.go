package gates

import (
	"context"
	"errors"
	"os"
	"strings"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

// stands reports whether a result can be used again. Red on a change cannot: a second run is how a flaky gate shows.
func (r *Runner) stands(commit vcs.Commit, result evidence.GateResult) bool {
	return result.Status == evidence.Passed || (commit.Tree == r.Run.Work.MergeBase.Tree && !CouldNotRun(result))
}

func (r *Runner) key(commit vcs.Commit, g evidence.Gate) record.GateKey {
	reach := append([]string{string(r.Sandbox.Kind()), r.Sandbox.Installed()}, r.Run.Policy.AllowedHosts...)
	for _, s := range r.Run.Work.FetchedSubmodules() {
		reach = append(reach, "submodule "+s.Path)
	}
	for _, grant := range r.RepoGrants() {
		if r.Run.Work.Granted {
			reach = append(reach, "grant "+grant.Name+grant.Sibling)
		}
	}
	return record.GateKey{
		RepoID: r.Repo.ID, Tree: commit.Tree, Gate: g, Checks: r.Run.Policy.Build, Reach: reach,
		Base: r.Run.Work.MergeBase.SHA,
	}
}

// known returns a gate's stored result, or nil if it must run.
func (r *Runner) known(ctx context.Context, commit vcs.Commit, g evidence.Gate) (*evidence.GateResult, error) {
	result, sameBase, err := r.Store.GateResult(ctx, r.key(commit, g))
	firstAsked := r.Run.Phase == run.PreparePhase || (len(g.Paths) > 0 && r.Run.Work.Verification == nil)
	switch {
	case result == nil || !r.stands(commit, *result):
		return nil, err
	case firstAsked && result.Against(evidence.Gates{*result}).Status == evidence.Unverified:
		return nil, nil // a red gate that no test explains may be this machine's fault, and fixed by now
	case sameBase:
	case strings.Contains(g.Command, "COLONY_") || r.Mirror.Mentions(ctx, commit, baseVariable, changedVariable):
		return nil, nil // it may have checked only what differed from that other base
	}
	return result, nil
}

// Forget has setup and the gates run again, here and in the next build.
func (r *Runner) Forget(ctx context.Context) error {
	return errors.Join(os.RemoveAll(r.warmMark()), r.Store.ForgetGateResults(ctx, r.Repo.ID))
}
