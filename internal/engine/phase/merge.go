package phase

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
)

func init() { defined[run.MergePhase] = merge }

// merge merges the head that was judged, or says what stands in the way. It
// never waits: intake starts a new run when that has changed.
func merge(ctx context.Context, a attempt) (run.Outcome, error) {
	facts, err := a.Target.PullFacts(ctx, a.Repo, a.Number)
	switch {
	case err != nil:
		return nil, err
	case facts.Merged: // by an earlier attempt, whose answer was lost
		return run.Concluded{Cause: run.Merged, Reason: "It is merged."}, nil
	case !facts.Open:
		return run.Withdrawn{Reason: "The pull request was closed."}, nil
	}
	status, err := checkMerge(ctx, a, facts, true)
	if err != nil {
		return nil, err
	}
	done := run.Concluded{Cause: run.Merged}
	if status.Rules.MergeQueue {
		done = run.Concluded{Cause: run.Enqueued, Reason: "GitHub merges it if its checks pass there."}
		err = enqueue(ctx, a, facts)
	} else {
		done.Reason, err = mergeNow(ctx, a, status)
	}
	if refusal, ok := errors.AsType[fault.Refusal](err); ok {
		return run.Concluded{Cause: run.NotMerged, Reason: string(refusal)}, nil
	}
	return done, err
}

func enqueue(ctx context.Context, a attempt, facts pr.Facts) error {
	if queued, err := a.Target.InQueue(ctx, a.Repo, facts.Number); err != nil || queued {
		return err
	}
	if err := a.BeginWrite(ctx, ""); err != nil {
		return err
	}
	return a.Target.Enqueue(ctx, a.Repo, facts)
}

func mergeNow(ctx context.Context, a attempt, s pr.Status) (string, error) {
	allowed, err := a.Target.MergeMethods(ctx, a.Repo)
	if err != nil {
		return "", err
	}
	method, ok := pr.MergeMethod(a.Run.Policy.Merge, allowed, s.Rules)
	if !ok {
		return "", fault.Refusal("The repository and the branch's rules do not allow the method that `merge.method` names.")
	}
	if err := a.BeginWrite(ctx, ""); err != nil {
		return "", err
	}
	return "It is merged, by " + method + ".", a.Target.Merge(ctx, a.Repo, s.Facts, method)
}

// checkMerge ends the run if the pull request cannot be merged. Before the
// judging, it lets pass what time alone may put right.
func checkMerge(ctx context.Context, a attempt, facts pr.Facts, final bool) (status pr.Status, err error) {
	if reason := facts.Lapsed(a.Run.Request); reason != "" {
		return status, job.Conclude(run.NotMerged, "%s", reason)
	}
	if status, err = a.Target.PullStatus(ctx, a.Repo, facts, true); err != nil {
		return status, err
	}
	pull, err := a.Store.Pull(ctx, a.Repo.ID, a.Number)
	conclude := func(cause run.Cause, reasons ...string) (pr.Status, error) {
		return status, job.Conclude(cause, "%s", strings.Join(reasons, " "))
	}
	gates, noCI := a.Run.Policy.Build.Gates, !status.HasCI(a.Run.Policy.CI)
	switch ready := status.Readiness(a.Run.Policy, time.Now(), a.CIPatience); {
	case err != nil:
	case len(ready.Refusals) > 0:
		return conclude(run.NotMerged, ready.Refusals...)
	case noCI && len(gates) == 0:
		return conclude(run.NotMerged, "The repository has neither gates nor CI, so nothing has verified it.")
	case noCI && slices.ContainsFunc(gates, func(g evidence.Gate) bool { return g.CI }):
		return conclude(run.NotMerged, "The settings leave a gate to CI, and the repository has no CI.")
	case pull != nil && pull.Hold != "":
		return conclude(run.MergeLater, pull.Hold)
	case len(ready.Holds) > 0:
		return conclude(run.MergeLater, ready.Holds...)
	case ready.NeedsSync || (final && len(ready.Waits) > 0):
		return conclude(run.MergeLater, ready.Waits...)
	}
	return status, err
}
