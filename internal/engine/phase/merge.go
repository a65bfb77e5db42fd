package phase

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
)

// merge merges the head that was judged, or says what stands in the way. It
// never waits: intake starts a new run when that has changed.
func (a *attempt) merge(ctx context.Context) (run.Outcome, error) {
	repo := a.change.Repo
	facts, err := a.Pulls.PullFacts(ctx, repo, a.change.Number)
	switch {
	case err != nil:
		return nil, err
	case facts.Merged: // by an earlier attempt, whose answer was lost
		return run.Concluded{Cause: run.Merged, Reason: "It is merged."}, nil
	case !facts.Open:
		return run.Withdrawn{Reason: "The pull request was closed."}, nil
	}
	standing, err := a.checkMerge(ctx, facts, true)
	if err != nil {
		return nil, err
	}

	done := run.Concluded{Cause: run.Merged}
	if standing.Rules.MergeQueue {
		done = run.Concluded{Cause: run.Enqueued, Reason: "GitHub merges it if its checks pass there."}
		err = a.enqueue(ctx, facts)
	} else {
		done.Reason, err = a.mergeNow(ctx, standing)
	}
	if refusal, ok := errors.AsType[run.Refusal](err); ok {
		return run.Concluded{Cause: run.NotMerged, Reason: string(refusal)}, nil
	}
	return done, err
}

func (a *attempt) enqueue(ctx context.Context, facts pr.Facts) error {
	if queued, err := a.Pulls.InQueue(ctx, a.change.Repo, facts.Number); err != nil || queued {
		return err
	}
	if err := a.unlessStopped(ctx, ""); err != nil {
		return err
	}
	return a.Pulls.Enqueue(ctx, a.change.Repo, facts)
}

func (a *attempt) mergeNow(ctx context.Context, s pr.Status) (string, error) {
	allowed, err := a.Pulls.MergeMethods(ctx, a.change.Repo)
	if err != nil {
		return "", err
	}
	method, ok := pr.MergeMethod(a.run.Policy.Merge, allowed, s.Rules)
	if !ok {
		return "", run.Refusal("The repository and the branch's rules do not allow the method that `merge.method` names.")
	}
	if err := a.unlessStopped(ctx, ""); err != nil {
		return "", err
	}
	return "It is merged, by " + method + ".", a.Pulls.Merge(ctx, a.change.Repo, s.Facts, method)
}

// checkMerge ends the run if the pull request cannot be merged. Before the
// judging, it lets pass what time alone may put right.
func (a *attempt) checkMerge(ctx context.Context, facts pr.Facts, final bool) (pr.Status, error) {
	if reason := facts.Lapsed(a.run.Request); reason != "" {
		return pr.Status{}, conclude(run.NotMerged, "%s", reason)
	}
	policy := a.run.Policy
	standing, err := a.Pulls.Standing(ctx, a.change.Repo, facts, true)
	if err != nil {
		return standing, err
	}
	pull, err := a.Store.Pull(ctx, a.change.Repo.ID, a.change.Number)
	noCI := !standing.HasCI(policy.CI)
	switch ready := standing.Readiness(policy, time.Now(), a.CIPatience); {
	case err != nil:
		return standing, err
	case len(ready.Refusals) > 0:
		return standing, conclude(run.NotMerged, "%s", strings.Join(ready.Refusals, " "))
	case noCI && len(policy.Build.Gates) == 0:
		return standing, conclude(run.NotMerged, "The repository has neither gates nor CI, so nothing has verified it.")
	case noCI && slices.ContainsFunc(policy.Build.Gates, func(g evidence.Gate) bool { return g.CI }):
		return standing, conclude(run.NotMerged, "The settings leave a gate to CI, and the repository has no CI.")
	case pull != nil && pull.Hold != "":
		return standing, conclude(run.MergeLater, "%s", pull.Hold)
	case len(ready.Holds) > 0:
		return standing, conclude(run.MergeLater, "%s", strings.Join(ready.Holds, " "))
	case ready.NeedsSync || (final && len(ready.Waits) > 0):
		return standing, conclude(run.MergeLater, "%s", strings.Join(ready.Waits, " "))
	}
	return standing, nil
}
