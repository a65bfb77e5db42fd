package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// The advisory locks. The numbers spell "colony" and a digit.
const (
	writeLock     = 0x636f6c6f6e7901
	migrationLock = 0x636f6c6f6e7902
)

func openPostgres(ctx context.Context, address string) (database, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return database{}, errors.New("its URL is not of the form postgres://user:password@host/name, or names a file or option that does not exist")
	}
	config.MaxConns = 1
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	// A server that freezes in a transaction must not keep the write lock from the others.
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = "5s"
	givenName := config.ConnConfig.RuntimeParams["application_name"]
	config.ConnConfig.RuntimeParams["application_name"] = connectionName() + givenName
	listener, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return database{}, err
	}
	pool := func() *sql.DB {
		db := stdlib.OpenDB(*config.ConnConfig)
		db.SetMaxOpenConns(6)
		db.SetMaxIdleConns(6)
		return db
	}
	writes, reads := pool(), pool()
	return database{
		shared: true, writes: writes, reads: reads, driver: riverdatabasesql.NewWithPgxListener(writes, listener),
		givenName: givenName,
		close: func() error {
			listener.Close()
			return errors.Join(reads.Close(), writes.Close())
		},
	}, nil
}

// exclude makes a PostgreSQL transaction the only one that writes, as every
// SQLite one is, and then refuses it if its server has been given up for dead.
func (s *Store) exclude(ctx context.Context, tx *sql.Tx) error {
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, writeLock); err != nil || s.node.Load() == 0 {
		return err
	}
	_, err := scanOne[int64](tx.QueryRowContext(ctx, `SELECT id FROM node WHERE id = $1`, s.node.Load()))
	if errors.Is(err, sql.ErrNoRows) {
		return ErrLeaseLost
	}
	return err
}

// clock is the time in Unix milliseconds by the database, on which all servers agree.
func (d database) clock() string {
	if d.shared {
		return `CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)`
	}
	return `CAST(unixepoch('subsec') * 1000 AS BIGINT)`
}
