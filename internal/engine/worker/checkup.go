package worker

import (
	"context"
	"errors"

	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/run"
)

func (w worker) checkup(ctx context.Context, job queue.Job) error {
	repo, err := w.Store.Repo(ctx, job.Subject)
	if err != nil {
		return err
	}
	found, err := w.phases.Examine(ctx, repo, run.Request{})
	if outage, ok := errors.AsType[*run.OutageError](err); ok {
		return queue.Snooze(max(outage.RetryAfter, 12*w.Breaker.Backoff))
	} else if err != nil {
		return err
	}
	return w.Store.SaveCheckup(ctx, repo, found)
}
