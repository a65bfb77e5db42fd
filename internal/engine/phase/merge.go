package phase

import (
	"context"
	"errors"

	"colony.example/colony/internal/run"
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
	status, err := a.CheckMerge(ctx, facts, true)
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
