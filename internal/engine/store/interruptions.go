package store

import (
	"context"
	"time"

	"colony.example/colony/internal/run"
)

// BeginWrite notes that a run's phase is about to write to GitHub, unless it has been asked to stop.
// From then until its outcome, a pause or a cancellation waits to hear what landed.
func (s *Store) BeginWrite(ctx context.Context, attempt run.Run) (allowed bool, err error) {
	return writeFor(ctx, s, func(tx *txn) (bool, error) {
		r, err := tx.loadRun(attempt.ID)
		switch {
		case err != nil:
			return false, err
		case !r.State.Scheduled() || r.Step != attempt.Step:
			return false, ErrFenced
		case r.Stopping() || r.Work.Writing:
			return !r.Stopping(), nil
		}
		r.Work.Writing = true
		_, err = tx.saveRun(run.Change{}, r)
		return true, err
	})
}

// Interrupted records the working time of an attempt that was cut short, and so made no transition.
func (s *Store) Interrupted(ctx context.Context, change run.Change, attempt run.Run, took time.Duration) error {
	return s.write(ctx, func(tx *txn) error {
		now, err := tx.loadRun(attempt.ID)
		if err != nil {
			return err
		}
		move := run.Move{Run: now, Event: string(attempt.Phase) + " interrupted"}
		tx.addAuditEvent(attempt.ID, attempt.Phase, move, took)
		// The end of its pull request may be what cut it short.
		tx.exec(`UPDATE outcome SET active_ms = active_ms + $1 WHERE origin_id = $2 OR (repository_id = $3 AND number = $4)`,
			took.Milliseconds(), attempt.ID, change.Repo.ID, change.Number)
		return tx.refresh(change.ID) // for the status comment
	})
}
