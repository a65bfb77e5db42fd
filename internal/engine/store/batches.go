package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
)

const batchQuery = `
	SELECT id, kind, repository_id, consent, rounds, max_rounds, max_cost, deadline_ms, ended, max_tokens,
		(SELECT CAST(coalesce(sum(input_tokens + cache_write_tokens + cache_read_tokens + output_tokens), 0) AS BIGINT)
		 FROM ledger WHERE batch_id = batch.id AND NOT in_flight),
		(SELECT CAST(coalesce(sum(cost), 0) AS BIGINT) FROM ledger WHERE batch_id = batch.id AND NOT in_flight)
	FROM batch WHERE `

func scanBatch(row scanner) (b backlog.Batch, err error) {
	err = row.Scan(&b.ID, &b.Kind, &b.RepoID, &b.Consent, &b.Rounds, &b.MaxRounds, &b.MaxCost, asMillis(&b.Deadline), &b.Ended, &b.MaxTokens, &b.Tokens, &b.Spent)
	return b, err
}

func loadBatch(ctx context.Context, q querier, id int64) (backlog.Batch, error) {
	return scanBatch(q.QueryRowContext(ctx, batchQuery+`id = $1`, id))
}

// saveBatch inserts a batch, or gives the one with that key its cap.
func saveBatch(ctx context.Context, tx *sql.Tx, key string, b backlog.Batch) (int64, error) {
	return scanOne[int64](tx.QueryRowContext(ctx, `
		INSERT INTO batch (key, kind, repository_id, consent, max_rounds, max_cost, deadline_ms) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (key) DO UPDATE SET max_cost = $6 RETURNING id`, key, b.Kind, b.RepoID, b.Consent, b.MaxRounds, b.MaxCost, asMillis(&b.Deadline)))
}

// Batch returns a batch with its totals.
func (s *Store) Batch(ctx context.Context, id int64) (backlog.Batch, error) {
	return loadBatch(ctx, s.reads, id)
}

// BatchRuns lists a batch's runs, oldest first.
func (s *Store) BatchRuns(ctx context.Context, id int64) ([]Entry, error) {
	return s.entries(ctx, `batch_id = $1 AND batch_id <> 0`, id)
}

// Over reports whether a batch has ended, with none of its work still running or yet to be shown.
func (s *Store) Over(ctx context.Context, id int64) (bool, error) {
	return scanOne[bool](s.reads.QueryRowContext(ctx, `
		SELECT ended <> '' AND NOT EXISTS (
			SELECT 1 FROM errand WHERE repository_id = batch.repository_id AND NOT shelved AND `+pendingErrand+`
		) AND NOT EXISTS (
			SELECT 1 FROM run WHERE batch_id = $1 AND batch_id <> 0 AND state = 'running'
		) AND NOT EXISTS (
			SELECT 1 FROM change WHERE publish_job_id IS NOT NULL AND batch.repository_id IN (0, change.repository_id)
		) FROM batch WHERE id = $1`, id))
}

// EnsureBatch returns the allowance with a key, which it makes if need be.
func (s *Store) EnsureBatch(ctx context.Context, key string, limit money.Amount) (b backlog.Batch, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		id, err := saveBatch(ctx, tx, key, backlog.Batch{Kind: backlog.Allowance, MaxCost: limit})
		if err == nil {
			b, err = loadBatch(ctx, tx, id)
		}
		return err
	})
	return b, err
}

// LimitTokens gives a batch a cap on them.
func (s *Store) LimitTokens(ctx context.Context, id, tokens int64) error {
	return s.exec(ctx, `UPDATE batch SET max_tokens = $2 WHERE id = $1`, id, tokens)
}

// StartQueue releases what is shelved, in the batch's repository or in all, under the batch's limits.
func (s *Store) StartQueue(ctx context.Context, b backlog.Batch) (id int64, err error) {
	err = s.writeAndAdmit(ctx, func(tx *sql.Tx) error {
		b.Kind = backlog.Queue
		if id, err = saveBatch(ctx, tx, rand.Text(), b); err != nil {
			return err
		}
		return s.moveRuns(ctx, tx, surely(func(r run.Run) run.Move { return r.Release(id) }), shelved+` AND `+inRepo, b.RepoID)
	})
	return id, err
}

// Interrupt has a batch start nothing more.
func (s *Store) Interrupt(ctx context.Context, id int64) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		b, err := loadBatch(ctx, tx, id)
		if err != nil || b.Ended != "" {
			return err
		}
		return s.endBatch(ctx, tx, b, backlog.Interrupted)
	})
}

func (s *Store) endBatch(ctx context.Context, tx *sql.Tx, b backlog.Batch, why backlog.Ending) error {
	if _, err := tx.ExecContext(ctx, `UPDATE batch SET ended = $1 WHERE id = $2`, why, b.ID); err != nil || b.Kind != backlog.Queue {
		return err
	}
	return s.moveRuns(ctx, tx, func(r run.Run) (run.Move, error) {
		if !r.Work.InBacklog {
			return run.Move{}, run.Refusal("It has begun.")
		}
		return r.PutOnHold(), nil
	}, `batch_id = $1 AND batch_id <> 0 AND state NOT IN ('done', 'cancelled')`, b.ID)
}

// openBatch is one that may still start work.
type openBatch struct {
	backlog.Batch
	busy bool
}

// openBatches counts a batch as busy while it has work that needs no person, or a proposal that waits for one.
func openBatches(ctx context.Context, q querier) ([]openBatch, error) {
	batches, err := list(ctx, q, scanBatch, batchQuery+`ended = '' AND kind <> 'allowance'`)
	open := make([]openBatch, len(batches))
	for i, b := range batches {
		open[i].Batch = b
		err = errors.Join(err, q.QueryRowContext(ctx, `
			SELECT EXISTS (SELECT 1 FROM errand WHERE (batch_id = $1 OR repository_id = $2 AND NOT shelved) AND `+pendingErrand+`)
			    OR EXISTS (SELECT 1 FROM run WHERE batch_id = $1 AND batch_id <> 0
			               AND (state IN ('queued', 'backlogged', 'running', 'waiting') OR cause = 'unendorsed'))`, b.ID, b.RepoID).Scan(&open[i].busy))
	}
	return open, err
}

// endBatches comes before every admission, so that nothing starts past a limit.
func (s *Store) endBatches(ctx context.Context, tx *sql.Tx) error {
	open, err := openBatches(ctx, tx)
	for _, b := range open {
		if why := b.Over(b.busy, time.Now()); why != "" {
			err = errors.Join(err, s.endBatch(ctx, tx, b.Batch, why))
		}
	}
	return err
}
