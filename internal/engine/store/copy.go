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
	"repository", "moment", "inbox", "change", "notice", "run", "dependency", "backlog", "batch", "errand", "pull", "event", "artifact",
	"agent_call", "activity", "ledger", "spend", "outcome", "gate_result", "memory", "setup_host", "refused_host", "runner_pause", "slack_request",
}

// ErrNotEmpty keeps a copy from mixing two installations.
var ErrNotEmpty = errors.New("it already holds data")

// CheckBackup refuses an SQLite file that is damaged or is not Colony's. Open would take the second for a new database.
func CheckBackup(ctx context.Context, path string) error {
	db, err := openSQLite(ctx, path)
	if err != nil {
		return err
	}
	_, err = scanOne[int](db.writes.QueryRowContext(ctx, `SELECT count(*) FROM run`))
	return errors.Join(cmp.Or(err, db.checkPages(ctx)), db.close())
}

// CopyTo copies the database, as it is at one moment, into an empty one of either kind. A server may be using the source.
func (s *Store) CopyTo(ctx context.Context, to *Store) error {
	from, err := s.reads.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return err
	}
	defer from.Rollback() //nolint:errcheck // it has written nothing
	return to.write(ctx, func(tx *sql.Tx) error {
		// Each side waits for the other, which is no sign of a frozen server.
		for patient, shared := range map[*sql.Tx]bool{from: s.shared, tx: to.shared} {
			if shared {
				if _, err := patient.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`); err != nil {
					return err
				}
			}
		}
		if used, err := scanOne[bool](tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM repository) OR EXISTS (SELECT 1 FROM node)`)); err != nil || used {
			return cmp.Or(err, ErrNotEmpty)
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM moment`); err != nil {
			return err
		}
		for _, table := range tables {
			if err := to.copyTable(ctx, from, tx, table); err != nil {
				return fmt.Errorf("copying the table %s: %w", table, err)
			}
		}
		return to.renewJobs(ctx, tx)
	})
}

func (s *Store) copyTable(ctx context.Context, from, to *sql.Tx, table string) error {
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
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
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return err
		}
		if _, err := to.ExecContext(ctx, insert, values...); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil || !s.shared || !slices.Contains(names, "id") {
		return err
	}
	_, err = to.ExecContext(ctx, `SELECT setval(pg_get_serial_sequence($1, 'id'), max(id)) FROM `+table, table)
	return err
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
func (s *Store) renewJobs(ctx context.Context, tx *sql.Tx) error {
	if err := closeEntries(ctx, tx, `TRUE`); err != nil {
		return err
	}
	// Whatever was shown may have changed since.
	changes, err := list(ctx, tx, scanOne[int64], `UPDATE change SET publish_job_id = NULL, shown = '{}' WHERE publish_job_id IS NOT NULL RETURNING id`)
	for _, id := range changes {
		err = errors.Join(err, s.ensurePublisher(ctx, tx, id))
	}
	runs, failed := findRuns(ctx, tx, `job_id > $1`, 0)
	for _, r := range runs {
		err = errors.Join(err, s.schedule(ctx, tx, r.ID, r.Flow))
	}
	return errors.Join(err, failed)
}
