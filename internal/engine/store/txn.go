package store

import (
	"cmp"
	"context"
	"database/sql"

	"colony.example/colony/internal/engine/store/queue"
)

// txn is a transaction that writes. Its first failed statement dooms it, so exec returns no
// error: later statements are skipped, and later queries and the commit return it.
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
func (tx *txn) forEach(visit func(id int64) error, query string, args ...any) error {
	ids, err := column[int64](tx, query, args...)
	return cmp.Or(err, each(ids, visit))
}

// write runs a transaction during which no other one writes, on any server.
func (s *Store) write(ctx context.Context, do func(*txn) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.transact(ctx, func(tx *txn) error {
		if err := s.exclude(tx); err != nil {
			return err
		}
		return do(tx)
	})
}

// The advisory locks. The numbers spell "colony" and a digit.
const (
	writeLock     = 0x636f6c6f6e7901
	migrationLock = 0x636f6c6f6e7902
)

// exclude makes a PostgreSQL transaction the only one that writes, as every
// SQLite one is, and then refuses it if its server has been given up for dead.
func (s *Store) exclude(tx *txn) error {
	if !s.db.Shared {
		return nil
	}
	if tx.exec(`SELECT pg_advisory_xact_lock($1)`, writeLock); s.node.Load() == 0 {
		return nil
	}
	_, err := one[int64](tx, `SELECT id FROM node WHERE id = $1`, s.node.Load())
	return noRowMeans(ErrLeaseLost, err)
}

// transact is for a transaction that depends on nothing that another may be changing.
func (s *Store) transact(ctx context.Context, do func(*txn) error) error {
	return s.AroundCommit(func() error {
		tx, err := s.db.Writes.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // after a commit it has nothing to do
		t := &txn{reader{ctx: ctx, db: tx}, tx, s.db.Queue}
		if err := do(t); err != nil || t.err != nil {
			return cmp.Or(t.err, err)
		}
		return tx.Commit()
	})
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.change(ctx, func(tx *txn) { tx.exec(query, args...) })
}

// change is write for a transaction that reads nothing.
func (s *Store) change(ctx context.Context, do func(*txn)) error {
	return s.write(ctx, func(tx *txn) error {
		do(tx)
		return nil
	})
}

// writeFor is write for a transaction that has a result.
func writeFor[T any](ctx context.Context, s *Store, do func(*txn) (T, error)) (result T, err error) {
	err = s.write(ctx, func(tx *txn) error {
		result, err = do(tx)
		return err
	})
	return result, err
}
