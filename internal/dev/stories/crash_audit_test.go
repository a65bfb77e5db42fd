package stories

import (
	"fmt"
	"strings"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/run/money"
)

// awaitIdle is settle for servers in other processes.
func (w *world) awaitIdle() {
	w.Helper()
	db := must(product.OpenStore(w.Context(), w.config.Database()))
	defer db.Close()
	w.await("the servers to be idle", func() bool { return must(db.Idle(w.Context())) })
}

// expectNothingTwice looks at all that Colony has made in a repository.
func (w *world) expectNothingTwice(repo *githubsim.Repo) {
	w.Helper()
	made := map[string]int{}
	note := func(format string, args ...any) { made[fmt.Sprintf(format, args...)]++ }
	threads := repo.Issues()
	for _, issue := range threads {
		note("the issue %q", issue.Title())
	}
	for _, pull := range repo.PullRequests() {
		threads = append(threads, must(repo.Issue(pull.Number)))
		note("a pull request from %s", pull.Head)
		for range pull.Reviews {
			note("a review of #%d", pull.Number)
		}
		if strings.HasPrefix(pull.Head, "colony/") && len(pull.Reviews) == 0 {
			w.Errorf("%s#%d has no review", repo.Name, pull.Number)
		}
	}
	for _, issue := range threads {
		t := thread{Issue: issue, w: w}
		for range t.byColony(true) {
			note("a status comment on #%d", t.Number)
		}
		for range t.byColony(false) { // no request here calls for two
			note("a comment on #%d", t.Number)
		}
	}
	for _, check := range repo.CheckRuns() {
		note("a check run %s on %s", check.Name, check.HeadSHA)
	}
	for what, times := range made {
		if times > 1 {
			w.Errorf("%s has %s %d times", repo.Name, what, times)
		}
	}
}

// expectConsistentRecords compares the database with the number of runs that were asked for,
// and with the model's own count.
func (w *world) expectConsistentRecords(runs int) {
	w.Helper()
	if stored := w.count(`SELECT count(*) FROM run`); stored != int64(runs) {
		w.Errorf("there are %d runs, and %d were asked for", stored, runs)
	}
	for what, query := range map[string]string{
		"runs did not end well": `SELECT id FROM run WHERE state <> 'done'`,
		"phases finished twice": `SELECT 1 FROM event JOIN run ON run.id = run_id
			WHERE event LIKE '% finished' AND flow <> 'split' GROUP BY run_id, event HAVING count(*) > 1`,
		"finished agent calls were made again": `SELECT 1 FROM agent_call WHERE answer IS NOT NULL
			GROUP BY run_id, step, name, tree HAVING count(*) > 1`,
		"ledger entries are still open": `SELECT id FROM ledger WHERE in_flight`,
	} {
		if n := w.count(`SELECT count(*) FROM (` + query + `) AS found`); n > 0 {
			w.Errorf("%d %s", n, what)
		}
	}
	if strings.Contains(w.log.String(), "panic") {
		w.Error("a server panicked")
	}
	var served money.Amount
	for _, usage := range w.model.Usage() {
		served += costOf(usage)
	}
	booked := money.Amount(w.count(`SELECT sum(cost) FROM spend`))
	if w.Logf("the ledger has %s, and the model served %s", booked, served); booked < served {
		w.Error("the ledger is below the model's count")
	}
}
