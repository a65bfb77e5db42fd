package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
)

// reader runs queries on a pool or in a transaction. Like a transaction, it lasts no longer than its context.
type reader struct {
	ctx context.Context
	db  interface {
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	err error // see txn
}

// querier is a reader or a txn.
type querier interface {
	rows(query string, args ...any) (*sql.Rows, error)
}

func (q reader) rows(query string, args ...any) (*sql.Rows, error) {
	if q.err != nil {
		return nil, q.err
	}
	return q.db.QueryContext(q.ctx, query, args...)
}

// fields are where a row's columns are scanned to.
type fields = []any

// scan reads a query's one row, or returns sql.ErrNoRows.
func scan(q querier, into fields, query string, args ...any) error {
	rows, err := q.rows(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	if !rows.Next() {
		return cmp.Or(rows.Err(), sql.ErrNoRows)
	}
	return cmp.Or(rows.Scan(into...), rows.Close())
}

// list returns a value for each row of a query.
func list[T any](q querier, into func(*T) fields, query string, args ...any) (all []T, err error) {
	rows, err := q.rows(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var item T
		if err := rows.Scan(into(&item)...); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// get returns the value of a query's one row, or sql.ErrNoRows.
func get[T any](q querier, into func(*T) fields, query string, args ...any) (item T, err error) {
	err = scan(q, into(&item), query, args...)
	return item, err
}

// find is get for a row that need not exist. It returns nil then.
func find[T any](q querier, into func(*T) fields, query string, args ...any) (*T, error) {
	item, err := get(q, into, query, args...)
	if err != nil {
		return nil, noRowMeans(nil, err)
	}
	return &item, nil
}

// column is list for a query of one column.
func column[T any](q querier, query string, args ...any) ([]T, error) {
	return list(q, func(value *T) fields { return fields{value} }, query, args...)
}

// one is get for a query of one column.
func one[T any](q querier, query string, args ...any) (value T, err error) {
	err = scan(q, fields{&value}, query, args...)
	return value, err
}

// noRowMeans puts meaning, which may be nil, in the place of sql.ErrNoRows.
func noRowMeans(meaning, err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return meaning
	}
	return err
}

// each stops at the first error.
func each[T any](items []T, do func(T) error) error {
	for _, item := range items {
		if err := do(item); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) read(ctx context.Context) reader { return reader{ctx: ctx, db: s.db.Reads} }

// pair is a row of two columns.
type pair[K, V any] struct {
	key   K
	value V
}

func pairFields[K, V any](p *pair[K, V]) fields { return fields{&p.key, &p.value} }
