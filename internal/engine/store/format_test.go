package store_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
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

// released opens a copy of the database that a format's release left, and moves it to the kind under test.
func released(t *testing.T, dump string) *world {
	t.Helper()
	statements, err := os.ReadFile("../../../testdata/formats/" + dump)
	check(t, err)
	old := &world{t: t, path: sqliteFile(t)}
	db := old.sql()
	_, err = db.ExecContext(t.Context(), string(statements))
	check(t, err)
	before := rowCounts(t, db, tablesOf(t, db))
	delete(before, "baseline") // a cache, which format 2 starts afresh
	old.open()
	defer old.Close()

	fresh := &world{t: t, path: sqliteFile(t)}
	fresh.open()
	defer fresh.Close()
	if diff := cmp.Diff(columnsOf(t, fresh.sql()), columnsOf(t, db)); diff != "" {
		t.Errorf("a migration that %s has been through was edited since:\n%s", dump, diff)
	}
	expectWhole[run.Request](t, db, `SELECT json_group_array(json(request)) FROM run`)
	expectWhole[run.Policy](t, db, `SELECT json_group_array(json(policy)) FROM run`)
	expectWhole[run.Work](t, db, `SELECT json_group_array(json(work)) FROM run`)
	expectWhole[pr.State](t, db, `SELECT json_group_array(json(state)) FROM pull`)

	w := &world{t: t, path: newDatabase(t)}
	w.open()
	t.Cleanup(func() { check(t, w.Close()) })
	check(t, old.CopyTo(t.Context(), w.Store))
	if diff := cmp.Diff(before, rowCounts(t, w.sql(), slices.Collect(maps.Keys(before)))); diff != "" {
		t.Error(diff)
	}
	return w
}

// tablesOf leaves out those of the queue, the migrations, the servers and the sign-ins.
func tablesOf(t *testing.T, db *sql.DB) []string {
	t.Helper()
	var names string
	check(t, db.QueryRowContext(t.Context(), `SELECT group_concat(name) FROM sqlite_schema
		WHERE type = 'table' AND name NOT LIKE 'river%' AND name NOT LIKE 'sqlite%'
		AND name NOT IN ('goose_db_version', 'node', 'session')`).Scan(&names))
	return strings.Split(names, ",")
}

func columnsOf(t *testing.T, db *sql.DB) []string {
	t.Helper()
	var names string
	check(t, db.QueryRowContext(t.Context(), `SELECT group_concat(tables.name || '.' || columns.name)
		FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns WHERE tables.type = 'table'`).Scan(&names))
	return slices.Sorted(strings.SplitSeq(names, ","))
}

func rowCounts(t *testing.T, db *sql.DB, tables []string) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for _, table := range tables {
		var n int
		check(t, db.QueryRowContext(t.Context(), `SELECT count(*) FROM `+table).Scan(&n))
		counts[table] = n
	}
	return counts
}

func TestEachReleasedFormatOpensWholeAndWorkGoesOn(t *testing.T) {
	t.Parallel()
	for dump, want := range map[string]struct {
		spent, sources string
		merged         int
	}{
		"format1.sql": {"$0.31", "epic follow-up", 7}, "format2.sql": {"$0.10", "epic epic", 2},
		"format3.sql": {"$0.12", "epic epic", 2}, "format4.sql": {"$0.12", "epic epic", 2},
		"format5.sql": {"$0.12", "epic epic", 2},
	} {
		w := released(t, dump)
		epic, err := w.Run(t.Context(), 1)
		check(t, err)
		report, err := w.Report(t.Context(), epic)
		check(t, err)
		if epic.Cause != run.Completed || len(epic.Parts()) != want.merged || report.Spent.String() != want.spent {
			t.Errorf("in %s the epic is %s with %d parts, and has spent %s", dump, epic.Cause, len(epic.Parts()), report.Spent)
		}
		var merged, unaccounted int
		check(t,
			w.sql().QueryRowContext(t.Context(), `SELECT count(*), (SELECT sum(cost) FROM ledger) - (SELECT sum(cost) FROM spend)
			FROM outcome WHERE fate = 'merged' AND cost > 0 AND active_ms > 0
			AND route = 'full' AND model <> ''`).Scan(&merged, &unaccounted))
		if merged != want.merged || unaccounted != 0 {
			t.Errorf("in %s, %d pull requests are merged, and the days' totals are %d short of the ledger",
				dump, merged, unaccounted)
		}
		var sources string
		check(t, w.sql().QueryRowContext(t.Context(), `SELECT min(source) || ' ' || max(source) FROM outcome
			WHERE (SELECT sum(cost) FROM source_spend) = (SELECT sum(cost) FROM ledger)`).Scan(&sources))
		if sources != want.sources {
			t.Errorf("in %s the pull requests' sources are %q, want %q", dump, sources, want.sources)
		}
		w.expectCallsToAddUp()
		w.join(1)
		w.commit(first, enlisting(run.Request{}))
		w.expectRunning(first)
	}
}

// expectCallsToAddUp fails unless each run's cost is that of its calls.
func (w *world) expectCallsToAddUp() {
	w.t.Helper()
	runs, err := w.List(w.t.Context(), store.Filter{Scope: store.Everything, Limit: 100})
	check(w.t, err)
	for _, r := range runs {
		calls, err := w.Calls(w.t.Context(), r.Run.ID)
		check(w.t, err)
		var total money.Amount
		for _, call := range calls {
			total += call.Cost
		}
		if total != r.Cost {
			w.t.Errorf("run %d cost %s, and its calls %s", r.Run.ID, r.Cost, total)
		}
	}
}

func TestACopyHasEveryTable(t *testing.T) {
	t.Parallel()
	w := &world{t: t, path: sqliteFile(t)}
	w.open()
	defer w.Close()
	if diff := cmp.Diff(tablesOf(t, w.sql()), store.Tables, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Error(diff)
	}
}

func TestACopyCarriesOnWithTheRunsAndMixesWithNoOtherData(t *testing.T) {
	t.Parallel()
	from, to := newWorld(t), &world{t: t, path: sqliteFile(t)}
	from.commit(first, starting)
	to.open()
	t.Cleanup(func() { check(t, to.Close()) })
	check(t, from.CopyTo(t.Context(), to.Store))
	if err := from.CopyTo(t.Context(), to.Store); !errors.Is(err, store.ErrNotEmpty) {
		t.Errorf("a second copy gave %v", err)
	}
	to.join(1)
	check(t, to.finish(<-to.phaseJobs(), preparing(money.Budget{})))
	if phase := to.latest(first).Phase; phase != run.PlanPhase {
		t.Errorf("the run is at %s", phase)
	}
}
