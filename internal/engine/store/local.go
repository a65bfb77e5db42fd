package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
)

// These are for the database of one local checkout, which one command at a time works on.

// ByHand is the fence of a person at the terminal.
func ByHand(ref run.Ref) Fence {
	return func(ctx context.Context, tx *sql.Tx) (int64, error) { return ensureChange(ctx, tx, ref) }
}

// Unnumbered returns a number for a new change that has no issue. These count downwards, from below every number that has a meaning.
func (s *Store) Unnumbered(ctx context.Context) (int, error) {
	lowest, err := scanOne[int](s.reads.QueryRowContext(ctx, `SELECT coalesce(min(number), 0) FROM change`))
	return min(lowest, ErrandNumber) - 1, err
}

// Control makes a person's move on a run, or returns its refusal.
func (s *Store) Control(ctx context.Context, runID int64, command func(r run.Run, spent money.Amount) (run.Move, error)) error {
	return s.writeAndAdmit(ctx, func(tx *sql.Tx) (refusal error) {
		r, err := loadRun(ctx, tx, runID)
		if err != nil {
			return err
		}
		total, err := spent(ctx, tx, r)
		if err != nil {
			return err
		}
		err = s.moveRuns(ctx, tx, func(r run.Run) (move run.Move, _ error) {
			move, refusal = command(r, total)
			return move, refusal
		}, `id = $1`, runID)
		return cmp.Or(err, refusal)
	})
}

// PauseAll leaves nothing that would go on by itself, so that a command works only on what it is asked for.
func (s *Store) PauseAll(ctx context.Context, actor string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		open, err := openBatches(ctx, tx)
		for _, b := range open {
			err = errors.Join(err, s.endBatch(ctx, tx, b.Batch, backlog.Interrupted))
		}
		pause := func(r run.Run) (run.Move, error) { return r.Pause(actor) }
		return errors.Join(err, s.moveRuns(ctx, tx, pause, unfinished+` AND NOT shelved AND id > $1`, 0))
	})
}
