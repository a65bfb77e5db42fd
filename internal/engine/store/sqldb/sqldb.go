// Package sqldb connects to SQLite or PostgreSQL.
package sqldb

import (
	"database/sql"

	"colony.example/colony/internal/engine/store/queue"
)

// DB is the connections to a database of either kind.
type DB struct {
	Shared bool    // with other servers, as only PostgreSQL can be
	Writes *sql.DB // on SQLite one connection, so using it inside a transaction would deadlock
	Reads  *sql.DB
	Queue  *queue.Queue
	Close  func() error

	// AppName is the application_name in PostgreSQL's URL, which is all that format 2 calls its connections.
	AppName string
}

// Clock is SQL for the time in Unix milliseconds by the database, on which all servers agree.
func (d DB) Clock() string {
	if d.Shared {
		return `CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)`
	}
	return `CAST(unixepoch('subsec') * 1000 AS BIGINT)`
}
