package store

import (
	"cmp"
	"context"
	"errors"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
)

// These are for the database of one local checkout, which one command at a time works on.

// NextLocalNumber returns a number for a new change that has no issue.
// These count downwards, from below every number that has a meaning.
func (s *Store) NextLocalNumber(ctx context.Context) (int, error) {
	lowest, err := one[int](s.read(ctx), `SELECT coalesce(min(number), 0) FROM change`)
	return min(lowest, ExternalNumber) - 1, err
}

// Control makes a person's move on a run, or returns its refusal.
func (s *Store) Control(
	ctx context.Context, runID int64, command func(r run.Run, spent money.Amount) (run.Move, error),
) error {
	return s.writeAndAdmit(ctx, func(tx *txn) (refusal error) {
		r, err := tx.loadRun(runID)
		if err != nil {
			return err
		}
		total, err := tx.spent(r)
		if err != nil {
			return err
		}
		err = tx.moveRuns(func(r run.Run) (move run.Move, _ error) {
			move, refusal = command(r, total)
			return move, refusal
		}, `id = $1`, runID)
		return cmp.Or(err, refusal)
	})
}

// PauseAll leaves nothing that would go on by itself, so that a command works only on what it is asked for.
func (s *Store) PauseAll(ctx context.Context, actor string) error {
	return s.write(ctx, func(tx *txn) error {
		open, err := tx.openBatches()
		for _, b := range open {
			err = errors.Join(err, tx.endBatch(b.Batch, backlog.Interrupted))
		}
		pause := func(r run.Run) (run.Move, error) { return r.Pause(actor) }
		return errors.Join(err, tx.moveRuns(pause, unfinished+` AND NOT shelved AND id > $1`, 0))
	})
}
