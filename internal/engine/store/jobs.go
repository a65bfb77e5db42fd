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
func (tx *txn) schedule(runID int64, flow run.Flow) {
	jobID, err := tx.queue.AddPhase(tx.ctx, tx.tx, runID, flow.OnPull()) // finishing goes ahead of starting
	tx.fail(err)
	tx.exec(`UPDATE run SET job_id = $1 WHERE id = $2`, jobID, runID)
}

// cancelPhase takes a run's job from it, interrupting the job if it is at work.
func (tx *txn) cancelPhase(runID int64) {
	tx.forEach(tx.cancelJob, `SELECT job_id FROM run WHERE id = $1 AND job_id IS NOT NULL`, runID)
	tx.exec(`UPDATE run SET job_id = NULL WHERE id = $1`, runID)
}

// ensurePublisher queues a change's publisher unless it has one, which will see the new version by itself.
func (tx *txn) ensurePublisher(changeID int64) {
	needless := one[bool](tx, `
		SELECT publish_job_id IS NOT NULL OR number = $2 OR presence <> $3
		FROM change JOIN repository r ON r.id = repository_id WHERE change.id = $1`,
		changeID, run.WholeRepository, run.Installed)
	if needless || tx.err != nil {
		return
	}
	jobID, err := tx.queue.AddPublish(tx.ctx, tx.tx, changeID)
	tx.fail(err)
	tx.exec(`UPDATE change SET publish_job_id = $1 WHERE id = $2`, jobID, changeID)
}

// cancelPublisher also forgets what was shown: it may have written more than it recorded.
func (tx *txn) cancelPublisher(changeID int64) {
	tx.forEach(tx.cancelJob, `SELECT publish_job_id FROM change WHERE id = $1`, changeID)
	tx.exec(`UPDATE change SET publish_job_id = NULL, shown = '{}' WHERE id = $1`, changeID)
}

func (tx *txn) cancelJob(jobID int64) { tx.fail(tx.queue.Cancel(tx.ctx, tx.tx, jobID)) }

// RunOfJob returns the run that a job may advance, or ErrFenced.
func (s *Store) RunOfJob(ctx context.Context, jobID int64) (run.Change, run.Run, error) {
	q := s.read(ctx)
	owned := q.entries(`job_id = $1`, jobID)
	if len(owned) == 0 {
		return run.Change{}, run.Run{}, cmp.Or(q.Err(), ErrFenced)
	}
	return owned[0].Change, owned[0].Run, nil
}

// Scheduled lists the runs that have a job.
func (s *Store) Scheduled(ctx context.Context) ([]int64, error) {
	q := s.read(ctx)
	return column[int64](q, `SELECT id FROM run WHERE job_id IS NOT NULL`), q.Err()
}

// Idle reports whether nothing is left to do, for a minute at least, unless somebody asks for more.
func (s *Store) Idle(ctx context.Context) (bool, error) {
	q := s.read(ctx)
	return one[bool](q, `
		SELECT NOT EXISTS (SELECT 1 FROM inbox WHERE handled_ms IS NULL)
		   AND NOT EXISTS (SELECT 1 FROM run WHERE job_id IS NOT NULL)
		   AND NOT EXISTS (SELECT 1 FROM change WHERE publish_job_id IS NOT NULL)
		   AND NOT EXISTS (SELECT 1 FROM pull WHERE look_ms < $1)`, time.Now().Add(time.Minute).UnixMilli()), q.Err()
}

// BeginWrite notes that a run's phase is about to write to GitHub, unless it has been asked to stop.
// From then until its outcome, a pause or a cancellation waits to hear what landed.
func (s *Store) BeginWrite(ctx context.Context, attempt run.Run) (allowed bool, err error) {
	return writeFor(ctx, s, func(tx *txn) bool {
		r := tx.loadRun(attempt.ID)
		switch {
		case !r.State.Scheduled() || r.Step != attempt.Step:
			tx.fail(ErrFenced)
		case r.Phase == run.DeliverPhase && r.Unheard():
			return false
		case !r.Stopping() && !r.Work.Writing:
			r.Work.Writing = true
			tx.saveRun(run.Change{}, r)
			return true
		}
		return !r.Stopping()
	})
}

// RecordInterruption records the working time of an attempt that was cut short, and so made no transition.
func (s *Store) RecordInterruption(ctx context.Context, change run.Change, attempt run.Run, took time.Duration) error {
	return s.write(ctx, func(tx *txn) {
		move := run.Move{Run: tx.loadRun(attempt.ID), Event: string(attempt.Phase) + " interrupted"}
		tx.addAuditEvent(attempt.ID, attempt.Phase, move, took)
		// The end of its pull request may be what cut it short.
		tx.exec(`UPDATE outcome SET active_ms = active_ms + $1 WHERE origin_id = $2 OR (repository_id = $3 AND number = $4)`,
			took.Milliseconds(), attempt.ID, change.Repo.ID, change.Number)
		tx.move(change.ID) // for the status comment
	})
}
