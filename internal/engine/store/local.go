package store

import (
	"context"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
)

// These are for the database of one local checkout, which one command at a time works on.

// NextLocalNumber returns a number for a new change that has no issue.
// These count downwards, from below every number that has a meaning.
func (s *Store) NextLocalNumber(ctx context.Context) (int, error) {
	q := s.read(ctx)
	return min(one[int](q, `SELECT coalesce(min(number), 0) FROM change`), ExternalNumber) - 1, q.Err()
}

// Control makes a person's move on a run, or returns its refusal.
func (s *Store) Control(
	ctx context.Context, runID int64, command func(r run.Run, spent money.Amount) (run.Move, error),
) error {
	return s.writeAndAdmit(ctx, func(tx *txn) {
		spent := tx.spent(tx.loadRun(runID))
		tx.moveRuns(func(r run.Run) (run.Move, error) {
			move, refusal := command(r, spent)
			tx.fail(refusal)
			return move, refusal
		}, `id = $1`, runID)
	})
}

// PauseAll leaves nothing that would go on by itself, so that a command works only on what it is asked for.
func (s *Store) PauseAll(ctx context.Context, actor string) error {
	return s.write(ctx, func(tx *txn) {
		for _, b := range tx.openBatches() {
			tx.endBatch(b.Batch, backlog.Interrupted)
		}
		pause := func(r run.Run) (run.Move, error) { return r.Pause(actor) }
		tx.moveRuns(pause, unfinished+` AND NOT shelved AND id > $1`, 0)
	})
}
