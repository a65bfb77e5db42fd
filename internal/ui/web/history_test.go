package web_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/ui/web"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is a dashboard over 40 repositories.
// "lead" can write to all, and "newcomer" to the one with the oldest runs alone.
type site struct {
	*httptest.Server
	store *store.Store
	repos []*githubsim.Repo
}

func newSite(tb testing.TB, location string, runs int) site {
	hub := must(githubsim.Start(tb.TempDir(), githubsim.Options{}))
	s := site{Server: httptest.NewUnstartedServer(nil), store: must(store.Open(tb.Context(), location))}
	tb.Cleanup(func() { s.Close(); hub.Close(); s.store.Close() })
	for i := range 40 {
		repo := must(hub.CreateRepo(githubsim.RepoOptions{Name: fmt.Sprint("service-", i), Private: true}))
		repo.Grant("lead", "write")
		s.repos = append(s.repos, repo)
	}
	s.repos[0].Grant("newcomer", "write")
	s.fill(tb, location, runs)
	s.addBacktests(tb, runs/500+1)

	address, config := "http://"+s.Listener.Addr().String(), github.Config{
		URL: hub.URL, APIURL: hub.APIURL, AppID: hub.AppID, PrivateKey: hub.PrivateKey, Transport: http.DefaultTransport,
	}
	hub.SetCallbackURL(address + "/sign-in/finish")
	s.Config.Handler = web.NewDashboard(web.Config{
		URL: address, Log: slog.Default(), Requests: intake.Requests{Store: s.store, GitHub: must(github.NewApp(config))},
		SignIn: github.SignIn{Config: config, ClientID: hub.ClientID, ClientSecret: hub.ClientSecret},
	})
	s.Start()
	return s
}

func (s site) signIn(login string) *http.Client {
	client := &http.Client{Jar: must(cookiejar.New(nil))}
	asked, _ := get(client, s.URL+"/sign-in")
	get(client, asked+"&login="+login)
	return client
}

// get returns where the redirects ended, and what is there.
func get(client *http.Client, address string) (at, body string) {
	response, err := client.Get(address)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return response.Request.URL.String(), string(must(io.ReadAll(response.Body)))
}

// fill puts all the runs in this month, which is the worst case for the ledger.
// Of each 100, 2 are blocked, 2 queued, 6 cancelled and 75 merged.
// Only runs 50, 100 and 150 are "ada"'s and about a "zeppelin", so a search for them has to read to the end.
func (s site) fill(tb testing.TB, location string, runs int) {
	driver := "sqlite"
	if store.IsPostgres(location) {
		driver = "pgx"
	}
	db := must(sql.Open(driver, location))
	defer db.Close()
	for _, r := range s.repos {
		must(db.Exec(`INSERT INTO repository (id, installation_id, owner, name) VALUES ($1, $2, $3, $4)`, r.ID,
			r.InstallationID, r.Owner, r.Name))
	}
	now := time.Now().UTC()
	start := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	var done run.Work
	done.PullRequest = &run.PullRequest{Number: 2, Branch: "colony/retry-the-export-when-the-bucket-is-busy"}
	done.Plan = &run.Plan{
		Summary: "Back off, and give up after five tries.", PRD: strings.Repeat("A sentence of the plan. ", 80),
	}
	verdict := evidence.Verdict{Persona: "Senior engineer", Approve: true, Summary: "It does what was asked."}
	done.Rounds = []evidence.Round{{Verdicts: []evidence.Verdict{verdict}}}
	work := must(json.Marshal(done))
	const phases = `(SELECT 'plan' AS name, 1 AS weight UNION ALL SELECT 'implement', 6
				UNION ALL SELECT 'review', 2 UNION ALL SELECT 'fix', 3 UNION ALL SELECT 'decide', 1) AS phases`
	for _, statement := range []string{
		fmt.Sprintf(`INSERT INTO change (id, repository_id, number)
			WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d),
				repos AS (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM repository)
			SELECT i, id, i FROM n JOIN repos ON place = CASE WHEN i <= 200 THEN 0 ELSE 1 + i %% 39 END WHERE i <= %[1]d`, runs),
		fmt.Sprintf(`INSERT INTO run (id, change_id, repository_id, flow, request, policy, work, state, phase, cause, reason,
				step, stops, failures, waits, not_before_ms, account_id, batch_id, shelved, created_ms, updated_ms, source)
			SELECT id, id, repository_id, 'build',
				CASE WHEN id IN (50, 100, 150) THEN '{"actor":"ada","title":"Retry the export of the zeppelin"}'
				ELSE '{"actor":"lead","title":"Retry the export when the bucket is busy"}' END, '{}', '%s',
				CASE WHEN id %% 100 < 2 THEN 'blocked' WHEN id %% 100 < 4 THEN 'queued'
				WHEN id %% 100 < 10 THEN 'cancelled' ELSE 'done' END, 'fix',
				CASE WHEN id %% 100 < 2 THEN 'red-gates' WHEN id %% 100 < 10 THEN '' ELSE 'opened' END, 'The gates are still red.',
				0, 0, 0, 0, 0, 0, 0, FALSE, %d + id * %d, %[2]d + id * %[3]d,
				CASE id %% 11 WHEN 0 THEN 'slack' WHEN 1 THEN 'epic' WHEN 2 THEN 'proposal' ELSE 'people' END FROM change`,
			work, start, (now.UnixMilli()-start)/int64(runs+1)),
		`INSERT INTO event (run_id, at_ms, event, actor, phase, duration_ms, state, reason)
			SELECT id, created_ms, name || ' finished', '', name, weight * 60000, 'running', '' FROM run, ` + phases,
		`INSERT INTO ledger (run_id, account_id, batch_id, repository_id, at_ms, call, phase, persona, provider, model,
				input_tokens, cache_write_tokens, cache_read_tokens, output_tokens, cost, estimated, in_flight)
			SELECT id, id, 0, repository_id, created_ms, name, name, '', 'anthropic', CASE
				WHEN weight > 2 THEN 'large' ELSE 'small' END,
				9000, 0, 0, 1000, weight * (id * id % 997) * 300, FALSE, FALSE FROM run, ` + phases,
		`INSERT INTO agent_call (run_id, step, name, tree, phase, runner, model, prompt, transcript, answer,
				head_sha, head_tree, withheld, finished_ms, call)
			SELECT run_id, 0, phase, '', phase, 'claude', model, 'A prompt', '', '{}', '', '', '', at_ms,
				call FROM ledger ORDER BY run_id`,
		`INSERT INTO spend SELECT at_ms - at_ms % 86400000, repository_id, phase, model, count(*) * 10000,
				sum(cost), 0, 0 FROM ledger GROUP BY 1, 2, 3, 4`,
		`INSERT INTO source_spend SELECT at_ms - at_ms % 86400000, run.repository_id, source, sum(cost)
			FROM ledger JOIN run ON run.id = run_id GROUP BY 1, 2, 3`,
		`INSERT INTO outcome SELECT id, repository_id, id, updated_ms, CASE
				WHEN id % 100 < 25 THEN 'closed' ELSE 'merged' END, id % 7 = 0,
			13 * (id * id % 997) * 300, 780000 + id % 911, 9000000 + id % 877,
			CASE WHEN id % 3 = 0 THEN 'full' ELSE 'quick' END, 'large', source FROM run WHERE state = 'done'`,
	} {
		if _, err := db.Exec(statement); err != nil {
			tb.Fatalf("%v: %.200s", err, statement)
		}
	}
	must(store.Open(tb.Context(), location)).Close() // which lists the runs
	if driver == "pgx" {                             // as its autovacuum would
		must(db.Exec(`VACUUM ANALYZE`))
	}
}

// addBacktests gives each 20 tasks and two variants.
func (s site) addBacktests(tb testing.TB, count int) {
	result := backtest.Result{Began: time.Now(), Variants: []backtest.Variant{{Name: "large"}, {Name: "small"}}}
	diff := "--- a/export.go\n+++ b/export.go\n@@ -0,0 +1,40 @@\n" + strings.Repeat("+\tretry(export)\n", 40)
	for i := range 20 {
		task := backtest.Task{Commit: fmt.Sprintf("%040d", i), Title: "Retry the export", Diff: diff}
		result.Tasks = append(result.Tasks, task)
		for _, v := range result.Variants {
			result.Attempts = append(result.Attempts, backtest.Attempt{
				Commit: task.Commit, Variant: v.Name, Outcome: backtest.OutcomeOf(i%3 > 0, i%4 > 0), Cost: 900_000, Diff: diff,
			})
		}
	}
	for i := range count {
		result.ID = fmt.Sprint("backtest-", i)
		b := store.Backtest{RepoID: s.repos[i%len(s.repos)].ID, Result: result}
		if err := s.store.SaveBacktest(tb.Context(), b); err != nil {
			tb.Fatal(err)
		}
	}
}
