package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
	"strings"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"

	"colony.example/colony/internal/engine/store/queue"
)

// SQLite opens the file at an absolute path.
func SQLite(path string) (DB, error) {
	file := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(10000)"
	// Only synchronous(FULL) reaches the disk before a delivery is acknowledged.
	const writing = "&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_txlock=immediate"
	writes := sql.OpenDB(connector(file + writing))
	writes.SetMaxOpenConns(1)
	reads := sql.OpenDB(connector(file + "&_pragma=query_only(1)"))
	reads.SetMaxOpenConns(4)
	reads.SetMaxIdleConns(4)
	jobs, err := queue.New(riversqlite.New(writes))
	closeAll := func() error { return errors.Join(reads.Close(), writes.Close()) }
	return DB{Writes: writes, Reads: reads, Queue: jobs, Close: closeAll}, err
}

// connector opens connections that keep their statements, as pgx's do by
// themselves. SQLite spends longer parsing most of ours, and River's, than running them.
type connector string

func (connector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(string(c))
	if err != nil {
		return nil, err
	}
	return &connection{sqliteConn: conn.(sqliteConn), statements: map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// maxStatements is well above the number of fixed queries. Those that name their repositories come and go.
const maxStatements = 300

// connection relies on each query's rows being closed before the next query, as all of the store's are.
type connection struct {
	sqliteConn
	statements map[string]statement
}

func (c *connection) statement(query string) (statement, error) {
	if known := c.statements[query]; known != nil {
		return known, nil
	}
	if len(c.statements) == maxStatements {
		c.closeStatements()
	}
	// SQLite parses a statement afresh whenever a bare parameter is bound to its LIMIT,
	// and River fetches its jobs with one.
	prepared, err := c.Prepare(strings.ReplaceAll(query, "LIMIT ?", "LIMIT +?"))
	if err != nil {
		return nil, err
	}
	c.statements[query] = prepared.(statement)
	return c.statements[query], nil
}

func (c *connection) closeStatements() {
	for query, s := range c.statements {
		_ = s.Close() // this only repeats the error of its last use
		delete(c.statements, query)
	}
}

func (c *connection) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

func (c *connection) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c *connection) Close() error {
	c.closeStatements()
	return c.sqliteConn.Close()
}
