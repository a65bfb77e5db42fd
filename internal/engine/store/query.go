package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// reader runs queries on a pool or in a transaction, and lasts no longer than its context.
// It keeps its first error, after which queries are skipped and find nothing. So one check at the end is enough.
type reader struct {
	ctx context.Context
	db  interface {
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	err error
}

func (s *Store) read(ctx context.Context) *reader { return &reader{ctx: ctx, db: s.db.Reads} }

// Err is a method so that, in a return statement, it is evaluated after the query to its left.
func (q *reader) Err() error { return q.err }

// fail keeps the first error, or a later one that wraps it.
func (q *reader) fail(err error) {
	if q.err == nil || errors.Is(err, q.err) {
		q.err = err
	}
}

// fields are where a row's columns are scanned to.
type fields = []any

// rows scans each row of a query into the same fields. The loop over them must make no query of its own.
func (q *reader) rows(into fields, query string, args ...any) func(yield func() bool) {
	return func(yield func() bool) {
		if q.err != nil {
			return
		}
		rows, err := q.db.QueryContext(q.ctx, query, args...)
		if q.fail(err); err != nil {
			return
		}
		defer func() { q.fail(rows.Close()) }()
		for rows.Next() {
			if q.fail(rows.Scan(into...)); q.err != nil || !yield() {
				return
			}
		}
		q.fail(rows.Err())
	}
}

// lookup reads a query's first row, if it has one.
func (q *reader) lookup(into fields, query string, args ...any) (found bool) {
	for range q.rows(into, query, args...) {
		return true
	}
	return false
}

// scan is lookup for a row that must exist.
func (q *reader) scan(into fields, query string, args ...any) {
	if !q.lookup(into, query, args...) {
		q.fail(sql.ErrNoRows)
	}
}

// querier is a reader or a txn.
type querier interface{ base() *reader }

func (q *reader) base() *reader { return q }

// list returns a value for each row of a query.
func list[T any](q querier, into func(*T) fields, query string, args ...any) (all []T) {
	var item, zero T
	for range q.base().rows(into(&item), query, args...) {
		all, item = append(all, item), zero
	}
	if q.base().err != nil {
		return nil
	}
	return all
}

// get returns the value of a row that must exist.
func get[T any](q querier, into func(*T) fields, query string, args ...any) (item T) {
	q.base().scan(into(&item), query, args...)
	return item
}

// find is get for a row that need not exist. It returns nil then.
func find[T any](q querier, into func(*T) fields, query string, args ...any) *T {
	if item := new(T); q.base().lookup(into(item), query, args...) {
		return item
	}
	return nil
}

// column is list for a query of one column.
func column[T any](q querier, query string, args ...any) []T {
	return list(q, single[T], query, args...)
}

// one is get for a query of one column.
func one[T any](q querier, query string, args ...any) T { return get(q, single[T], query, args...) }

func single[T any](value *T) fields { return fields{value} }

// pair is a row of two columns.
type pair[K, V any] struct {
	key   K
	value V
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
	var ms integer
	err := ms.Scan(src)
	if *c.time = (time.Time{}); ms > 0 {
		*c.time = time.UnixMilli(int64(ms))
	}
	return err
}

func nowMillis() int64 { return time.Now().UnixMilli() }

func millisAgo(d time.Duration) int64 { return time.Now().Add(-d).UnixMilli() }

// blob is never nil, which the driver would store as NULL.
func blob[T string | []byte](content T) []byte { return append([]byte{}, content...) }

// durationColumn reads a count of milliseconds.
type durationColumn time.Duration

func asDuration(d *time.Duration) *durationColumn { return (*durationColumn)(d) }

func (c *durationColumn) Scan(src any) error {
	err := (*integer)(c).Scan(src)
	*c *= durationColumn(time.Millisecond)
	return err
}

// integer is scanned without reflection.
type integer int64

func (i *integer) Scan(src any) error {
	n, ok := src.(int64)
	if *i = integer(n); !ok {
		return fmt.Errorf("an integer column holds %T", src)
	}
	return nil
}
