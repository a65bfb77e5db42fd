package store

import (
	"context"
	"database/sql"

	"colony.example/colony/internal/engine/store/queue"
)

// txn is a transaction that writes. Its first error dooms it, be that a failed statement or a refusal:
// later statements are skipped, and write returns the error in place of committing.
type txn struct {
	reader
	tx    *sql.Tx
	queue *queue.Queue
}

func (tx *txn) exec(query string, args ...any) (changed bool) {
	if tx.err != nil {
		return false
	}
	var count int64
	result, err := tx.tx.ExecContext(tx.ctx, query, args...)
	if err == nil {
		count, err = result.RowsAffected()
	}
	tx.err = err
	return count > 0
}

// forEach visits the IDs that a query returns.
func (tx *txn) forEach(visit func(id int64), query string, args ...any) {
	for _, id := range column[int64](tx, query, args...) {
		visit(id)
	}
}

// write runs a transaction during which no other one writes, on any server.
func (s *Store) write(ctx context.Context, do func(*txn)) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.transact(ctx, func(tx *txn) {
		if s.exclude(tx); tx.err == nil {
			do(tx)
		}
	})
}

// The advisory locks. The numbers spell "colony" and a digit.
const (
	writeLock     = 0x636f6c6f6e7901
	migrationLock = 0x636f6c6f6e7902
)

// exclude makes a PostgreSQL transaction the only one that writes, as every
// SQLite one is, and then refuses it if its server has been given up for dead.
func (s *Store) exclude(tx *txn) {
	if !s.db.Shared {
		return
	}
	tx.exec(`SELECT pg_advisory_xact_lock($1)`, writeLock)
	if node := s.node.Load(); node != 0 && !tx.lookup(fields{&node}, `SELECT id FROM node WHERE id = $1`, node) {
		tx.fail(ErrLeaseLost)
	}
}

// transact is for a transaction that depends on nothing that another may be changing.
func (s *Store) transact(ctx context.Context, do func(*txn)) error {
	return s.AroundCommit(func() error {
		tx, err := s.db.Writes.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // after a commit it has nothing to do
		t := &txn{reader{ctx: ctx, db: tx}, tx, s.db.Queue}
		if do(t); t.err != nil {
			return t.err
		}
		return tx.Commit()
	})
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.write(ctx, func(tx *txn) { tx.exec(query, args...) })
}

// writeFor is write for a transaction that has a result. That is zero if it fails.
func writeFor[T any](ctx context.Context, s *Store, do func(*txn) T) (T, error) {
	var result, zero T
	if err := s.write(ctx, func(tx *txn) { result = do(tx) }); err != nil {
		return zero, err
	}
	return result, nil
}
