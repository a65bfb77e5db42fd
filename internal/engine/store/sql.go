package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// scanner is a row, on its own or among others.
type scanner interface{ Scan(dest ...any) error }

// write runs a transaction during which no other one writes, on any server.
func (s *Store) write(ctx context.Context, do func(*sql.Tx) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		if s.shared {
			if err := s.exclude(ctx, tx); err != nil {
				return err
			}
		}
		return do(tx)
	})
}

// transact is for a transaction that depends on nothing that another may be changing.
func (s *Store) transact(ctx context.Context, do func(*sql.Tx) error) error {
	return s.AroundCommit(func() error {
		tx, err := s.writes.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // after a commit it has nothing to do
		if err := do(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, query, args...)
		return err
	})
}

// list runs a query and scans each of its rows.
func list[T any](ctx context.Context, q querier, scan func(scanner) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

func scanOne[T any](row scanner) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// jsonColumn reads and writes a value as JSON text.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

func (c jsonColumn[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(c.value)
	return string(text), err
}

func (c jsonColumn[T]) Scan(src any) error {
	text, ok := src.(string)
	if !ok {
		return fmt.Errorf("a JSON column holds %T", src)
	}
	return json.Unmarshal([]byte(text), c.value)
}

// millisColumn reads and writes a time as Unix milliseconds, and the zero time as 0.
type millisColumn struct{ time *time.Time }

func asMillis(t *time.Time) millisColumn { return millisColumn{t} }

func (c millisColumn) Value() (driver.Value, error) { return max(c.time.UnixMilli(), 0), nil }

func (c millisColumn) Scan(src any) error {
	ms, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time column holds %T", src)
	}
	if *c.time = (time.Time{}); ms > 0 {
		*c.time = time.UnixMilli(ms)
	}
	return nil
}

func nowMillis() int64 { return time.Now().UnixMilli() }

// blob is never nil, which the driver would store as NULL.
func blob[T string | []byte](content T) []byte { return append([]byte{}, content...) }

func millis(count int64) time.Duration { return time.Duration(count) * time.Millisecond }
