package store

import (
	"context"
	"crypto/rand"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
)

const batchQuery = `
	SELECT id, kind, repository_id, consent, rounds, max_rounds, max_cost, deadline_ms, ended, max_tokens, on_checkout,
		(SELECT ` + totalTokens + ` FROM ledger WHERE batch_id = batch.id AND NOT in_flight),
		(SELECT ` + totalCost + ` FROM ledger WHERE batch_id = batch.id AND NOT in_flight)
	FROM batch WHERE `

func batchFields(b *backlog.Batch) fields {
	return fields{
		&b.ID, &b.Kind, &b.RepoID, &b.Consent, &b.Rounds, &b.MaxRounds, &b.MaxCost, asMillis(&b.Deadline), &b.Ended,
		&b.MaxTokens, asJSON(&b.Local), &b.Tokens, &b.Spent,
	}
}

func (q *reader) loadBatch(id int64) backlog.Batch {
	return get(q, batchFields, batchQuery+`id = $1`, id)
}

// saveBatch inserts a batch, or gives the one with that key its cap.
func (tx *txn) saveBatch(key string, b backlog.Batch) int64 {
	return one[int64](tx, `
		INSERT INTO batch (key, kind, repository_id, consent, max_rounds, max_cost, deadline_ms, on_checkout)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (key) DO UPDATE SET max_cost = $6 RETURNING id`,
		key, b.Kind, b.RepoID, b.Consent, b.MaxRounds, b.MaxCost, asMillis(&b.Deadline), asJSON(&b.Local))
}

// Batch returns a batch with its totals.
func (s *Store) Batch(ctx context.Context, id int64) (backlog.Batch, error) {
	q := s.read(ctx)
	return q.loadBatch(id), q.Err()
}

// BatchRuns lists a batch's runs, oldest first.
func (s *Store) BatchRuns(ctx context.Context, id int64) ([]Entry, error) {
	q := s.read(ctx)
	return q.entries(inBatch, id), q.Err()
}

// BatchOver reports whether a batch has ended, with none of its work still running or yet to be shown.
func (s *Store) BatchOver(ctx context.Context, id int64) (bool, error) {
	q := s.read(ctx)
	return one[bool](q, `
		SELECT ended <> '' AND NOT EXISTS (
			SELECT 1 FROM errand WHERE repository_id = batch.repository_id AND NOT shelved AND `+pendingRequest+`
		) AND NOT EXISTS (
			SELECT 1 FROM run WHERE `+inBatch+` AND state = 'running'
		) AND NOT EXISTS (
			SELECT 1 FROM change WHERE publish_job_id IS NOT NULL AND batch.repository_id IN (0, change.repository_id)
		) FROM batch WHERE id = $1`, id), q.Err()
}

// EnsureBatch returns the allowance with a key, which it makes if need be.
func (s *Store) EnsureBatch(ctx context.Context, key string, limit money.Amount) (backlog.Batch, error) {
	return writeFor(ctx, s, func(tx *txn) backlog.Batch {
		return tx.loadBatch(tx.saveBatch(key, backlog.Batch{Kind: backlog.Allowance, MaxCost: limit}))
	})
}

// LimitTokens gives a batch a cap on them.
func (s *Store) LimitTokens(ctx context.Context, id, tokens int64) error {
	return s.exec(ctx, `UPDATE batch SET max_tokens = $2 WHERE id = $1`, id, tokens)
}

// StartQueue releases what is on hold, in the batch's repository or in all, under the batch's limits.
// So it does what an earlier queue's cap has stopped.
func (s *Store) StartQueue(ctx context.Context, b backlog.Batch) (id int64, err error) {
	b.Kind = backlog.Queue
	err = s.writeAndAdmit(ctx, func(tx *txn) {
		id = tx.saveBatch(rand.Text(), b)
		tx.moveRuns(func(r run.Run) (run.Move, error) {
			released := r.Release(id, b.Local)
			if r.State == run.Paused && b.Local != nil { // by Ctrl-C
				released = released.Run.CarryOn("").InTurn()
			}
			return released, nil
		}, onHold+` AND `+inRepo, b.RepoID)
		tx.moveRuns(func(r run.Run) (run.Move, error) { return r.Release(id, b.Local).Run.CarryOn("").InTurn(), nil },
			overBudget+` AND `+inRepo+` AND batch_id IN (SELECT id FROM batch WHERE kind = 'queue' AND ended = '`+
				string(backlog.OutOfMoney)+`')`, b.RepoID)
	})
	return id, err
}

// InterruptBatch has a batch start nothing more.
func (s *Store) InterruptBatch(ctx context.Context, id int64) error {
	return s.write(ctx, func(tx *txn) {
		if b := tx.loadBatch(id); b.Ended == "" {
			tx.endBatch(b, backlog.Interrupted)
		}
	})
}

func (tx *txn) endBatch(b backlog.Batch, why backlog.Ending) {
	tx.exec(`UPDATE batch SET ended = $1 WHERE id = $2`, why, b.ID)
	if b.Kind != backlog.Queue {
		return
	}
	tx.moveRuns(func(r run.Run) (run.Move, error) {
		if !r.Work.InBacklog {
			return run.Move{}, fault.Refusal("It has begun.")
		}
		return r.PutOnHold(), nil
	}, inBatch+` AND state NOT IN ('done', 'cancelled')`, b.ID)
}

// openBatch is one that may still start work.
type openBatch struct {
	backlog.Batch
	busy bool
}

// openBatches counts a batch as busy while it has work that needs no person, or a proposal that waits for one.
func (q *reader) openBatches() []openBatch {
	into := func(b *openBatch) fields { return batchFields(&b.Batch) }
	open := list(q, into, batchQuery+`ended = '' AND kind <> 'allowance'`)
	for i, b := range open {
		open[i].busy = one[bool](q, `
			SELECT EXISTS (
				SELECT 1 FROM errand WHERE (batch_id = $1 OR repository_id = $2 AND NOT shelved) AND `+pendingRequest+`
			) OR EXISTS (
				SELECT 1 FROM run WHERE `+inBatch+`
				AND (state IN ('queued', 'backlogged', 'running', 'waiting') OR cause = 'unendorsed')
			)`, b.ID, b.RepoID)
	}
	return open
}

// endBatches comes before every admission, so that nothing starts past a limit.
func (tx *txn) endBatches() {
	for _, b := range tx.openBatches() {
		if why := b.Over(b.busy, time.Now()); why != "" {
			tx.endBatch(b.Batch, why)
		}
	}
}
