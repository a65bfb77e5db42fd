package store

import (
	"cmp"
	"context"
	"time"

	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/run"
)

// Workers returns ones for this database's jobs, which have not been started.
func (s *Store) Workers(config queue.Config) (queue.Workers, error) {
	return s.db.Queue.Workers(config)
}

// schedule queues a run's phase, and makes that job the only one that may advance it.
func (tx *txn) schedule(runID int64, flow run.Flow) error {
	jobID, err := tx.queue.AddPhase(tx.ctx, tx.tx, runID, flow.OnPull()) // finishing goes ahead of starting
	if err == nil {
		tx.exec(`UPDATE run SET job_id = $1 WHERE id = $2`, jobID, runID)
	}
	return err
}

// cancelPhase takes a run's job from it, interrupting the job if it is at work.
func (tx *txn) cancelPhase(runID int64) error {
	err := tx.forEach(tx.cancelJob, `SELECT job_id FROM run WHERE id = $1 AND job_id IS NOT NULL`, runID)
	if err == nil {
		tx.exec(`UPDATE run SET job_id = NULL WHERE id = $1`, runID)
	}
	return err
}

// ensurePublisher queues a change's publisher unless it has one, which will see the new version by itself.
func (tx *txn) ensurePublisher(changeID int64) error {
	needless, err := one[bool](tx, `
		SELECT publish_job_id IS NOT NULL OR number = $2 OR presence <> $3
		FROM change JOIN repository r ON r.id = repository_id WHERE change.id = $1`,
		changeID, run.WholeRepository, run.Installed)
	if err != nil || needless {
		return err
	}
	jobID, err := tx.queue.AddPublish(tx.ctx, tx.tx, changeID)
	if err == nil {
		tx.exec(`UPDATE change SET publish_job_id = $1 WHERE id = $2`, jobID, changeID)
	}
	return err
}

// cancelPublisher also forgets what was shown: it may have written more than it recorded.
func (tx *txn) cancelPublisher(changeID int64) error {
	err := tx.forEach(tx.cancelJob, `SELECT publish_job_id FROM change WHERE id = $1`, changeID)
	if err == nil {
		tx.exec(`UPDATE change SET publish_job_id = NULL, shown = '{}' WHERE id = $1`, changeID)
	}
	return err
}

func (tx *txn) cancelJob(jobID int64) error { return tx.queue.Cancel(tx.ctx, tx.tx, jobID) }

// Owned returns the run that a job may advance, or ErrFenced.
func (s *Store) Owned(ctx context.Context, jobID int64) (run.Change, run.Run, error) {
	owned, err := s.entries(ctx, `job_id = $1`, jobID)
	if len(owned) == 0 {
		return run.Change{}, run.Run{}, cmp.Or(err, ErrFenced)
	}
	return owned[0].Change, owned[0].Run, nil
}

// Scheduled lists the runs that have a job.
func (s *Store) Scheduled(ctx context.Context) ([]int64, error) {
	return column[int64](s.read(ctx), `SELECT id FROM run WHERE job_id IS NOT NULL`)
}

// Idle reports whether nothing is left to do, for a minute at least, unless somebody asks for more.
func (s *Store) Idle(ctx context.Context) (bool, error) {
	return one[bool](s.read(ctx), `
		SELECT NOT EXISTS (SELECT 1 FROM inbox WHERE handled_ms IS NULL)
		   AND NOT EXISTS (SELECT 1 FROM run WHERE job_id IS NOT NULL)
		   AND NOT EXISTS (SELECT 1 FROM change WHERE publish_job_id IS NOT NULL)
		   AND NOT EXISTS (SELECT 1 FROM pull WHERE look_ms < $1)`, time.Now().Add(time.Minute).UnixMilli())
}
