// Package store keeps all of Colony's state, and its job queue, in one database.
//
// A run changes only by a move, committed as in [Store.Transition]. The queries keep to the SQL
// that SQLite and PostgreSQL share, and on both, one transaction writes at a time.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// Store is the database. It is safe for concurrent use.
type Store struct {
	// AroundCommit is handed each transaction to make and commit. The crash test replaces it, to die on either side of one.
	AroundCommit func(commit func() error) error

	database
	jobs *river.Client[*sql.Tx] // inserts and cancels, and works nothing
	turn chan struct{}          // held by the transaction that is writing
	node atomic.Int64           // zero unless this process works jobs
}

// database is what differs between SQLite and PostgreSQL.
type database struct {
	shared bool    // with other servers
	writes *sql.DB // on SQLite one connection, so using it inside a transaction would deadlock
	reads  *sql.DB
	driver riverdriver.Driver[*sql.Tx]
	close  func() error

	givenName string // the application_name in PostgreSQL's URL, which is all that format 2 calls its connections
}

// IsPostgres tells a PostgreSQL URL from the path of an SQLite file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Open opens the database at a PostgreSQL URL or an absolute path, creating and migrating it as needed.
func Open(ctx context.Context, location string) (*Store, error) {
	open, name := openSQLite, location
	if IsPostgres(location) {
		open, name = openPostgres, "the PostgreSQL database" // its URL may hold a password
	}
	db, err := open(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", name, err)
	}
	s := &Store{database: db, turn: make(chan struct{}, 1), AroundCommit: func(commit func() error) error { return commit() }}
	if err = s.migrate(ctx); err == nil {
		s.jobs, err = river.NewClient(s.driver, &river.Config{FetchCooldown: FetchCooldown})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", name, err), s.Close())
	}
	return s, nil
}

// Driver lets a River client work this database's jobs.
func (s *Store) Driver() riverdriver.Driver[*sql.Tx] { return s.driver }

// Shared reports whether other servers can use the database too.
func (s *Store) Shared() bool { return s.shared }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	_, err := scanOne[int](s.reads.QueryRowContext(ctx, `SELECT count(*) FROM runner_pause`))
	return err
}

// Check reports whether the database can be written, and is not damaged.
func (s *Store) Check(ctx context.Context) error {
	if err := s.Note(ctx, checked); err != nil || s.shared {
		return err
	}
	return s.checkPages(ctx)
}

func (d database) checkPages(ctx context.Context) error {
	verdict, err := scanOne[string](d.reads.QueryRowContext(ctx, `PRAGMA quick_check(1)`))
	if err == nil && verdict != "ok" {
		return errors.New(verdict)
	}
	return err
}

// Close closes the database.
func (s *Store) Close() error { return s.close() }
