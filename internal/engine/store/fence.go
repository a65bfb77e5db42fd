package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"colony.example/colony/internal/run"
)

// ErrFenced means that the right to make a transition has passed to someone else, or was already used.
var ErrFenced = errors.New("the work has passed to another job")

// A Fence is the right to make one transition on one change. Claiming it uses
// it up, in the transition's own transaction.
type Fence func(ctx context.Context, tx *sql.Tx) (changeID int64, err error)

// ByJob is the fence of the job that owns a run. It completes that job, and
// closes at their estimates any of the phase's ledger entries that could not be settled.
func ByJob(job *river.Job[PhaseJob]) Fence {
	return func(ctx context.Context, tx *sql.Tx) (int64, error) {
		changeID, err := scanOne[int64](tx.QueryRowContext(ctx,
			`UPDATE run SET job_id = NULL WHERE id = $1 AND job_id = $2 RETURNING change_id`, job.Args.RunID, job.ID))
		if err != nil {
			return 0, fenced(err)
		}
		if err := closeEntries(ctx, tx, `run_id = $1`, job.Args.RunID); err != nil {
			return 0, err
		}
		_, err = river.JobCompleteTx[*riversqlite.Driver](ctx, tx, job)
		return changeID, err
	}
}

// ByEvent is the fence of a letter in the inbox. It marks the letter as
// handled, and creates the change that it is about if need be.
func ByEvent(letter InboxEvent, repo run.Repo) Fence {
	return func(ctx context.Context, tx *sql.Tx) (int64, error) {
		_, err := scanOne[int64](tx.QueryRowContext(ctx,
			`UPDATE inbox SET handled_ms = $1 WHERE id = $2 AND handled_ms IS NULL RETURNING id`, nowMillis(), letter.ID))
		if err != nil {
			return 0, fenced(err)
		}
		return ensureChange(ctx, tx, run.Ref{Repo: repo, Number: letter.Number})
	}
}

// fenced reads a conditional statement's lack of a row as the fence it is.
func fenced(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrFenced
	}
	return err
}
