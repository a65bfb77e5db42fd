package store_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/run"
)

// expectWhole fails if stored JSON has a field that its type no longer has.
func expectWhole[T any](t *testing.T, db *sql.DB, query string) {
	t.Helper()
	var all string
	check(t, db.QueryRowContext(t.Context(), query).Scan(&all))
	decoder := json.NewDecoder(strings.NewReader(all))
	decoder.DisallowUnknownFields()
	var values []T
	if err := decoder.Decode(&values); err != nil || len(values) == 0 {
		t.Errorf("%s gave %d values: %v", query, len(values), err)
	}
}

func TestAFormat1DatabaseOpensWholeAndWorkGoesOn(t *testing.T) {
	w := &world{t: t, path: filepath.Join(t.TempDir(), "colony.db")}
	dump, err := os.ReadFile("testdata/format1.sql")
	check(t, err)
	db, err := sql.Open("sqlite", w.path)
	check(t, err)
	_, err = db.ExecContext(t.Context(), string(dump))
	check(t, err)
	w.open()
	t.Cleanup(func() { check(t, errors.Join(w.Close(), db.Close())) })
	w.join(1)
	check(t, w.Recover(t.Context()))

	expectWhole[run.Request](t, db, `SELECT json_group_array(json(request)) FROM run`)
	expectWhole[run.Policy](t, db, `SELECT json_group_array(json(policy)) FROM run`)
	expectWhole[run.Work](t, db, `SELECT json_group_array(json(work)) FROM run`)
	expectWhole[run.Pull](t, db, `SELECT json_group_array(json(state)) FROM pull`)

	epic, err := w.Run(t.Context(), 1)
	check(t, err)
	report, err := w.Report(t.Context(), epic)
	check(t, err)
	if epic.Cause != run.Completed || len(epic.Parts()) != 7 || report.Spent.String() != "$0.31" {
		t.Errorf("the epic is %s with %d parts, and has spent %s", epic.Cause, len(epic.Parts()), report.Spent)
	}
	w.commit(first, enlisting(run.Request{}))
	w.expectRunning(first)
}
