package worker

import (
	"context"
	"errors"

	"github.com/riverqueue/river"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
)

type checkupWorker struct {
	river.WorkerDefaults[store.CheckupJob]
	Config
}

func (w *checkupWorker) Work(ctx context.Context, job *river.Job[store.CheckupJob]) error {
	repo, err := w.Store.Repo(ctx, job.Args.RepoID)
	if err != nil {
		return err
	}
	found, err := w.Phases.Examine(ctx, repo, run.Request{})
	if outage, ok := errors.AsType[*run.OutageError](err); ok {
		return river.JobSnooze(max(outage.RetryAfter, 12*w.Breaker.Backoff))
	} else if err != nil {
		return err
	}
	return w.Store.SaveCheckup(ctx, repo, found)
}
