package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// tables lists all that holds state, each after those that it refers to. Servers and their jobs belong to one database.
// So do sign-ins, or a restore would bring back those that have been ended.
var tables = []string{
	"repository", "moment", "inbox", "change", "notice", "run", "dependency", "backlog", "batch", "errand", "pull",
	"event", "artifact", "agent_call", "activity", "ledger", "spend", "outcome", "gate_result", "memory", "setup_host",
	"refused_host", "runner_pause", "slack_request", "conversation", "source_spend", "listing", "backtest",
}

// ErrNotEmpty keeps a copy from mixing two installations.
var ErrNotEmpty = errors.New("it already holds data")

// CheckBackup refuses an SQLite file that is damaged or is not Colony's. Open would take the second for a new database.
func CheckBackup(ctx context.Context, path string) error {
	s, err := connect(ctx, path)
	if err != nil {
		return err
	}
	q := &reader{ctx: ctx, db: s.db.Writes}
	one[int](q, `SELECT count(*) FROM run`)
	return errors.Join(cmp.Or(q.Err(), s.checkPages(ctx)), s.Close())
}

// CopyTo copies the database, as it is at one moment, into an empty one of either kind.
// A server may be using the source.
func (s *Store) CopyTo(ctx context.Context, to *Store) error {
	from, err := s.db.Reads.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return err
	}
	defer from.Rollback() //nolint:errcheck // it has written nothing
	return to.write(ctx, func(tx *txn) {
		// Each side waits for the other, which is no sign of a frozen server.
		for patient, shared := range map[*sql.Tx]bool{from: s.db.Shared, tx.tx: to.db.Shared} {
			if shared {
				_, err := patient.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`)
				tx.fail(err)
			}
		}
		if one[bool](tx, `SELECT EXISTS (SELECT 1 FROM repository) OR EXISTS (SELECT 1 FROM node)`) {
			tx.fail(ErrNotEmpty)
		}
		tx.exec(`DELETE FROM moment`)
		for _, table := range tables {
			if err := to.copyTable(from, tx, table); err != nil {
				tx.fail(fmt.Errorf("copying the table %s: %w", table, err))
				return
			}
		}
		tx.renewJobs()
	})
}

func (s *Store) copyTable(from *sql.Tx, to *txn, table string) error {
	rows, err := from.QueryContext(to.ctx, `SELECT * FROM `+table)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	var names, places []string
	var values []any
	for i, column := range columns {
		names, places = append(names, column.Name()), append(places, fmt.Sprint("$", i+1))
		values = append(values, holderFor(column))
	}
	insert := fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table, strings.Join(names, ", "), strings.Join(places, ", "))
	for to.err == nil && rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return err
		}
		to.exec(insert, values...)
	}
	if s.db.Shared && slices.Contains(names, "id") {
		to.exec(`SELECT setval(pg_get_serial_sequence($1, 'id'), max(id)) FROM `+table, table)
	}
	return cmp.Or(rows.Err(), to.err)
}

// holderFor goes by the declared type, since SQLite keeps a boolean as a number.
func holderFor(column *sql.ColumnType) sql.Scanner {
	switch column.DatabaseTypeName() {
	case "BOOLEAN", "BOOL":
		return &sql.NullBool{}
	case "TEXT":
		return &sql.NullString{}
	case "BYTEA":
		return &nullBytes{}
	}
	return &sql.NullInt64{}
}

// nullBytes keeps an empty value apart from NULL, which SQLite's driver gives as a nil slice and as nil.
type nullBytes struct{ sql.Null[[]byte] }

func (n nullBytes) Value() (driver.Value, error) {
	if !n.Valid {
		return nil, nil
	}
	return blob(n.V), nil
}

// renewJobs gives a new job to all that had one in the source.
func (tx *txn) renewJobs() {
	tx.closeEntries(`TRUE`)
	// Whatever was shown may have changed since.
	tx.forEach(tx.ensurePublisher,
		`UPDATE change SET publish_job_id = NULL, shown = '{}' WHERE publish_job_id IS NOT NULL RETURNING id`)
	for _, r := range tx.findRuns(`job_id > $1`, 0) {
		tx.schedule(r.Run.ID, r.Run.Flow)
	}
}
