package store

import (
	"context"
	"database/sql"
	"time"

	"colony.example/colony/internal/run"
)

// BeginWrite notes that a run's phase is about to write to GitHub, unless it has been asked to stop.
// From then until its outcome, a pause or a cancellation waits to hear what landed.
func (s *Store) BeginWrite(ctx context.Context, attempt run.Run) (allowed bool, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		r, err := loadRun(ctx, tx, attempt.ID)
		switch {
		case err != nil:
			return err
		case !r.State.Scheduled() || r.Step != attempt.Step:
			return ErrFenced
		}
		if allowed = !r.Stopping(); !allowed || r.Work.Writing {
			return nil
		}
		r.Work.Writing = true
		_, err = saveRun(ctx, tx, run.Change{}, r)
		return err
	})
	return allowed, err
}

// Interrupted records the working time of an attempt that was cut short, and so made no transition.
func (s *Store) Interrupted(ctx context.Context, change run.Change, attempt run.Run, took time.Duration) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		now, err := loadRun(ctx, tx, attempt.ID)
		if err != nil {
			return err
		}
		move := run.Move{Run: now, Event: string(attempt.Phase) + " interrupted"}
		if err := addEvent(ctx, tx, attempt.ID, attempt.Phase, move, took); err != nil {
			return err
		}
		// The end of its pull request may be what cut it short.
		_, err = tx.ExecContext(ctx, `UPDATE outcome SET active_ms = active_ms + $1 WHERE origin_id = $2 OR (repository_id = $3 AND number = $4)`,
			took.Milliseconds(), attempt.ID, change.Repo.ID, change.Number)
		if err != nil {
			return err
		}
		return s.commit(ctx, tx, change.ID, func(Current) Next { return Next{} }) // for the status comment
	})
}

// timeBeforeCrash is how long a dead server's attempt is known to have worked: up to the last that was heard of its agents.
func (s *Store) timeBeforeCrash(ctx context.Context, tx *sql.Tx, runID int64) (time.Duration, error) {
	var jobID, last int64
	err := tx.QueryRowContext(ctx, `SELECT job_id, (SELECT coalesce(max(at_ms), 0) FROM ledger WHERE run_id = $1) FROM run WHERE id = $1`, runID).Scan(&jobID, &last)
	if err != nil {
		return 0, err
	}
	job, err := s.jobs.JobGetTx(ctx, tx, jobID)
	if err != nil || job.AttemptedAt == nil {
		return 0, err
	}
	return max(time.UnixMilli(last).Sub(*job.AttemptedAt), 0), nil
}
