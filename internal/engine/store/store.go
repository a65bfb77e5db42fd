// Package store keeps all of Colony's state, and its job queue, in one database.
//
// A run changes only by a move, committed as in [Store.Transition]. The queries keep to the SQL
// that SQLite and PostgreSQL share, and on both, one transaction writes at a time.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/engine/store/sqldb"
)

// Store is the database. It is safe for concurrent use.
type Store struct {
	// AroundCommit is handed each transaction to make and commit.
	// The crash test replaces it, to die on either side of one.
	AroundCommit func(commit func() error) error
	Clock        clockwork.Clock // dates what is spent

	db   sqldb.DB
	turn chan struct{} // held by the transaction that is writing
	node atomic.Int64  // zero unless this process works jobs
}

// IsPostgres tells a PostgreSQL URL from the path of an SQLite file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open opens the database at a PostgreSQL URL or an absolute path, creating and migrating it as needed.
func Open(ctx context.Context, location string) (*Store, error) {
	s, err := connect(ctx, location)
	if err == nil {
		if err = s.migrate(ctx); err == nil {
			return s, nil
		}
		err = errors.Join(err, s.Close())
	}
	if IsPostgres(location) {
		location = "the PostgreSQL database" // its URL may hold a password
	}
	return nil, fmt.Errorf("opening %s: %w", location, err)
}

// connect is Open without the migration.
func connect(ctx context.Context, location string) (s *Store, err error) {
	s = &Store{
		AroundCommit: func(commit func() error) error { return commit() },
		Clock:        clockwork.NewRealClock(),
		turn:         make(chan struct{}, 1),
	}
	if IsPostgres(location) {
		s.db, err = sqldb.Postgres(ctx, location, connectionName())
	} else {
		s.db, err = sqldb.SQLite(location)
	}
	return s, err
}

// Shared reports whether other servers can use the database too.
func (s *Store) Shared() bool { return s.db.Shared }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	q := s.read(ctx)
	one[int](q, `SELECT count(*) FROM runner_pause`)
	return q.Err()
}

// Check reports whether the database can be written, and is not damaged.
func (s *Store) Check(ctx context.Context) error {
	if err := s.SetLastTime(ctx, checked, time.Now()); err != nil || s.db.Shared {
		return err
	}
	return s.checkPages(ctx)
}

func (s *Store) checkPages(ctx context.Context) error {
	q := s.read(ctx)
	if verdict := one[string](q, `PRAGMA quick_check(1)`); verdict != "ok" {
		q.fail(errors.New(verdict))
	}
	return q.Err()
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }
