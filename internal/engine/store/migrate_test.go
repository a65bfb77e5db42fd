package store_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// inFormat2 is a PostgreSQL database as the second release leaves it.
func inFormat2(t *testing.T, options string) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t, path: testenv.Postgres(t)}
	if !strings.Contains(w.path, "?") {
		w.path += "?"
	}
	w.path += options
	check(t, store.CreateInFormat(t.Context(), w.path, 2))
	return w
}

// once runs a statement, and leaves no connection behind.
func (w *world) once(statement string) {
	w.t.Helper()
	db := w.sql()
	_, err := db.ExecContext(w.t.Context(), statement)
	check(w.t, errors.Join(err, db.Close()))
}

func (w *world) expectNoMigration() {
	w.t.Helper()
	s, err := store.Open(w.t.Context(), w.path)
	if err == nil {
		check(w.t, s.Close())
	}
	if err == nil || !strings.Contains(err.Error(), "stop every older server") {
		w.t.Fatalf("opening it gave %v", err)
	}
	w.once(`CREATE TABLE session (); DROP TABLE session`) // which format 3 would have made
}

func TestPostgreSQLIsNotMigratedUnderAnOlderServersLease(t *testing.T) {
	w := inFormat2(t, "")
	w.once(`INSERT INTO node (place, workers, beat_ms)
		VALUES ('old', 4, extract(epoch FROM now() + interval '1 hour') * 1000)`)
	w.expectNoMigration()
	w.once(`UPDATE node SET beat_ms = beat_ms - 2 * 3600000`) // it was killed, and left its row
	w.open()
	check(t, w.Close())
}

// A server that only takes webhooks holds no lease. All that shows of it is its idle connections.
func TestPostgreSQLIsNotMigratedUnderAnOlderServersConnection(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]string{"unnamed": "", "named in the URL": "&application_name=bot"} {
		t.Run(name, func(t *testing.T) {
			w := inFormat2(t, options)
			older := w.sql()
			check(t, older.PingContext(t.Context()))
			w.expectNoMigration()
			check(t, older.Close())
			w.open()
			check(t, w.Close())
		})
	}
}

func TestNeitherNewServersNorOtherProgramsHoldUpAMigration(t *testing.T) {
	w := inFormat2(t, "")
	operator := &world{t: t, path: w.path + "&application_name=psql"}
	check(t, operator.sql().PingContext(t.Context()))
	var starting errgroup.Group
	for range 3 {
		starting.Go(func() error {
			s, err := store.Open(t.Context(), w.path)
			if err == nil {
				t.Cleanup(func() { check(t, s.Close()) })
			}
			return err
		})
	}
	check(t, starting.Wait())
}

// Format 1 stored a call only once it had ended, and without the name that the ledger knows it by.
func TestCallsOfFormat1FindTheirCosts(t *testing.T) {
	w := inFormat2(t, "")
	w.once(`
		INSERT INTO repository (id, installation_id, owner, name) VALUES (1, 1, 'acme', 'shop');
		INSERT INTO change (id, repository_id, number) VALUES (1, 1, 1);
		INSERT INTO run (id, change_id, flow, request, policy, work, state, phase, cause, reason,
			step, stops, failures, waits, not_before_ms, account_id, batch_id, shelved, created_ms)
		VALUES (1, 1, 'build', '{}', '{}', '{}', 'done', '', '', '', 0, 0, 0, 0, 0, 0, 0, FALSE, 0);

		INSERT INTO agent_call (name, finished_ms, phase, run_id, step, tree, runner, model, prompt, transcript,
			head_sha, head_tree, withheld)
		SELECT *, 'plan', 1, 1, '', '', '', '', '', '', '', '' FROM (VALUES
			('question as Engineer', 20), ('question as Senior Engineer', 21), ('plan', 30), ('plan', 40), ('plan', 60)
		) AS calls;

		INSERT INTO ledger (call, persona, at_ms, cost, phase, run_id, account_id, batch_id, repository_id, provider,
			model, input_tokens, cache_write_tokens, cache_read_tokens, output_tokens, estimated, in_flight)
		SELECT *, 'plan', 1, 1, 0, 1, '', '', 0, 0, 0, 0, FALSE, FALSE FROM (VALUES
			('a', 'Engineer', 10, 1), ('b', 'Senior Engineer', 11, 2), ('a', 'Engineer', 12, 4),
			('b', 'Senior Engineer', 13, 8), ('c', '', 25, 16), ('crashed', '', 45, 32), ('d', '', 50, 64)
		) AS entries`)
	w.open()
	defer w.Close()
	calls, err := w.Calls(t.Context(), 1)
	check(t, err)
	var costs []money.Amount
	for _, call := range calls {
		costs = append(costs, call.Cost)
	}
	if diff := cmp.Diff([]money.Amount{5, 10, 16, 0, 64}, costs); diff != "" {
		t.Error(diff)
	}
}

func TestMergedPullRequestsOfFormat2AreReadForRevertsFromTheEarliest(t *testing.T) {
	w := inFormat2(t, "")
	w.once(`
		INSERT INTO repository (id, installation_id, owner, name) VALUES (1, 1, 'acme', 'shop');
		INSERT INTO pull (repository_id, state, followed, head, number, base, merge_commit, own) VALUES
			(1, '{}', FALSE, '', 1, 'main', 'a', FALSE), (1, '{}', FALSE, '', 2, 'main', 'b', TRUE),
			(1, '{}', FALSE, '', 3, 'main', 'c', TRUE), (1, '{}', FALSE, '', 4, 'old', 'd', TRUE),
				(1, '{}', TRUE, '', 5, 'main', '', TRUE)`)
	w.open()
	defer w.Close()
	var got string
	check(t, w.sql().QueryRowContext(t.Context(), `SELECT string_agg(read_to, ',' ORDER BY number) FROM pull`).Scan(&got))
	if want := ",b,b,d,"; got != want {
		t.Errorf("they are read to %q, want %q", got, want)
	}
}

// There are more runs than are listed in one transaction.
func TestRunsOfFormat4AreListedEvenIfThatWasCutShort(t *testing.T) {
	t.Parallel()
	w := &world{t: t, path: newDatabase(t)}
	check(t, store.CreateInFormat(t.Context(), w.path, 4))
	w.once(`
		INSERT INTO repository (id, installation_id, owner, name) VALUES (1, 1, 'acme', 'shop');
		INSERT INTO change (id, repository_id, number)
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1002) SELECT i, 1, i + 5000 FROM n;

		INSERT INTO run (id, change_id, repository_id, flow, request, policy, work, state, phase, cause, reason,
			step, stops, failures, waits, not_before_ms, account_id, batch_id, shelved, created_ms, updated_ms)
		SELECT id, id, 1, 'build', '{"actor":"lead","title":"Retry the export"}', '{}', '{}', 'done', 'deliver', 'opened',
			'', 0, 0, 0, 0, 0, 0, 0, FALSE, id * 1000, id * 1000 FROM change;
		UPDATE run SET request = '{"actor":"Ada","title":"Moor the Zeppelin"}' WHERE id IN (1, 1002);
		UPDATE run SET state = 'blocked', phase = 'fix', cause = 'red-gates' WHERE id = 1001;
		UPDATE run SET flow = 'propose' WHERE id = 2`)
	for range 2 {
		w.open()
		if n, err := w.Count(t.Context(), store.Filter{Scope: store.Everything}); err != nil || n != 1002 {
			t.Errorf("%d runs are listed: %v", n, err)
		}
		w.expectListed(store.Filter{Words: "zeppelin shop"}, 1002, 1)
		w.expectListed(store.Filter{Words: "#5007"}, 7)
		w.expectListed(store.Filter{Asker: "ada"}, 1002, 1)
		w.expectListed(store.Filter{Result: run.Failure, Cause: run.RedGates, Phase: run.FixPhase}, 1001)
		w.expectListed(store.Filter{Source: run.FromProposal}, 2)
		w.expectListed(store.Filter{From: time.Unix(3, 0), To: time.Unix(5, 0)}, 4, 3)
		check(t, w.Close())
		w.once(`DELETE FROM listing WHERE run_id > 1000`)
	}
}

func (w *world) expectListed(f store.Filter, want ...int64) {
	w.t.Helper()
	f.Scope, f.Limit = store.Everything, 10
	runs, err := w.List(w.t.Context(), f)
	check(w.t, err)
	var got []int64
	for _, r := range runs {
		got = append(got, r.Run.ID)
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("%+v lists the runs %v, want %v", f, got, want)
	}
}
