package worker

import (
	"context"

	"github.com/riverqueue/river"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/store"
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
	return w.Store.SaveCheckup(ctx, repo, w.Phases.Examine(ctx, repo, run.Request{}))
}
