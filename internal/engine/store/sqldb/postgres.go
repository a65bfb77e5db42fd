package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"colony.example/colony/internal/engine/store/queue"
)

// Postgres opens the database at a URL. The name goes in front of each connection's application_name.
func Postgres(ctx context.Context, address, name string) (DB, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return DB{}, errors.New("its URL is not of the form postgres://user:password@host/name, " +
			"or names a file or option that does not exist")
	}
	config.MaxConns = 1
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	// A server that freezes in a transaction must not keep the write lock from the others.
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = "5s"
	givenName := config.ConnConfig.RuntimeParams["application_name"]
	config.ConnConfig.RuntimeParams["application_name"] = name + givenName
	listener, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return DB{}, err
	}
	pool := func() *sql.DB {
		db := stdlib.OpenDB(*config.ConnConfig)
		db.SetMaxOpenConns(6)
		db.SetMaxIdleConns(6)
		return db
	}
	writes, reads := pool(), pool()
	closeAll := func() error {
		listener.Close()
		return errors.Join(reads.Close(), writes.Close())
	}
	jobs, err := queue.New(riverdatabasesql.NewWithPgxListener(writes, listener))
	return DB{Shared: true, Writes: writes, Reads: reads, Queue: jobs, Close: closeAll, AppName: givenName}, err
}
