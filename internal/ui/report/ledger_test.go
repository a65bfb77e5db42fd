package report_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/ui/report"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// books writes a history by the means that the server has. The clock is synctest's, which starts on 1 January 2000.
type books struct {
	*store.Store
	t *testing.T
}

// job is a run in the books.
type job struct {
	books
	repo   int64
	number int
	id     int64
}

func (b books) commit(repo int64, number int, decide func(store.Current) store.Next) {
	b.t.Helper()
	ctx := b.t.Context()
	check(b.t, b.Receive(ctx, []store.InboxEvent{{Key: rand.Text(), RepoID: -1, Signal: []byte("{}")}}))
	due, err := b.DueEvents(ctx, 100)
	check(b.t, err)
	event := due[len(due)-1]
	event.Number = number
	check(b.t, b.Transition(ctx,
		store.ByEvent(event, run.Repo{ID: repo, Owner: "acme", Name: fmt.Sprint("r", repo)}), decide))
}

func (b books) start(repo int64, number int, flow run.Flow) job {
	b.t.Helper()
	source := map[int]run.Source{2: run.FromSlack, 5: run.FromProposal, 6: run.FromProposal}[number]
	b.commit(repo, number, func(store.Current) store.Next {
		move := run.Start(flow, run.Request{Source: source})
		move.Run.Policy.Budget = money.Budget{
			PerCall: 99 * money.Dollar, PerRun: 99 * money.Dollar, PerDay: 99 * money.Dollar,
		}
		return store.Next{Moves: []run.Move{move}}
	})
	r, err := b.LatestRun(b.t.Context(), repo, number)
	check(b.t, err)
	return job{b, repo, number, r.ID}
}

func (j job) move(event string, took time.Duration, change func(*run.Run)) job {
	j.t.Helper()
	j.commit(j.repo, j.number, func(c store.Current) store.Next {
		r := *c.Run
		change(&r)
		return store.Next{Moves: []run.Move{{Run: r, Event: event}}, Took: took}
	})
	return j
}

// attempt makes one request to a model, of a thousand tokens for each cent.
func (j job) attempt(phase run.Phase, model string, cents, minutes int64, result string) job {
	j.t.Helper()
	j.move("began", 0, func(r *run.Run) { r.Phase = phase })
	ledger := store.Ledger{Store: j.Store, DailyCap: 99 * money.Dollar}
	id, err := ledger.Reserve(j.t.Context(), run.Account{RunID: j.id, Phase: phase, Call: rand.Text()},
		money.Charge{Model: model, Cost: 50 * money.Dollar})
	check(j.t, err)
	check(j.t, ledger.Settle(j.t.Context(), id, money.Charge{
		Model: model, Cost: money.Amount(cents) * money.Cent, Usage: money.Usage{Input: 900 * cents, Output: 100 * cents},
	}))
	took := time.Duration(minutes) * time.Minute
	time.Sleep(took)
	return j.move(string(phase)+" "+result, took, func(*run.Run) {})
}

func (j job) does(phase run.Phase, model string, cents, minutes int64) job {
	return j.attempt(phase, model, cents, minutes, "finished")
}

func (j job) takes(route run.Route) job {
	return j.move("routed", 0, func(r *run.Run) { r.Work.Route = route })
}

func (j job) reviewed(findings ...evidence.Finding) job {
	return j.move("noted", 0,
		func(r *run.Run) { r.Work.Rounds = append(r.Work.Rounds, evidence.Round{Findings: findings}) })
}

func (j job) ends(state run.State, cause run.Cause) job {
	return j.move("ended", 0, func(r *run.Run) {
		if r.State, r.Cause = state, cause; cause == run.Opened {
			r.Work.PullRequest = &run.PullRequest{Number: j.number + 100}
		}
	})
}

// pull says what has become of a build's pull request, whose number is 100 higher.
func (j job) pull(fate pr.Outcome, reworked bool) {
	j.t.Helper()
	j.commit(j.repo, j.number+100, func(store.Current) store.Next {
		ending := pr.Ending{Outcome: fate, Reworked: reworked}
		return store.Next{Pull: &pr.State{Number: j.number + 100, Own: true, Origin: j.id, Ending: ending}}
	})
}

func (b books) write() {
	// An hour before January ends.
	time.Sleep(31*24*time.Hour - time.Hour)
	a := b.start(1, 1, run.BuildFlow).does(run.ImplementPhase, "large", 400, 30).reviewed().ends(run.Done, run.Opened)
	time.Sleep(90 * time.Minute)
	a.pull(pr.WasMerged, false)

	c := b.start(1, 2, run.BuildFlow).does(run.PlanPhase, "small", 50, 2).attempt(run.ImplementPhase, "large", 100, 3,
		"failed").does(run.ImplementPhase, "large", 150, 10)
	c.reviewed(evidence.Finding{Blocker: true}).reviewed().ends(run.Done, run.Opened)
	c.pull(pr.StillOpen, false)
	b.start(1, 102, run.FixCIFlow).does(run.FixPhase, "large", 200, 5).ends(run.Done, run.Pushed)
	time.Sleep(40 * time.Minute)
	c.pull(pr.WasMerged, true)

	d := b.start(2, 3, run.BuildFlow).takes(run.QuickRoute).does(run.ImplementPhase, "small", 100, 8)
	d.reviewed().ends(run.Done, run.Opened)
	time.Sleep(10 * time.Minute)
	d.pull(pr.WasMerged, false)

	e := b.start(2, 4, run.BuildFlow).takes(run.PlannedRoute).does(run.ImplementPhase, "large", 900, 50)
	e.reviewed().ends(run.Done, run.Opened)
	e.pull(pr.WasClosed, false)
	time.Sleep(10 * time.Minute)
	e.pull(pr.StillOpen, false)
	time.Sleep(10 * time.Minute)
	e.pull(pr.WasMerged, false)

	time.Sleep(24 * time.Hour)
	d.pull(pr.WasReverted, false)
	b.start(2, 5, run.BuildFlow).takes(run.QuickRoute).does(run.ImplementPhase, "small", 125, 4).ends(run.Done,
		run.Opened).pull(pr.WasClosed, false)
	b.start(1, 6, run.BuildFlow).does(run.PlanPhase, "small", 75, 1).does(run.FixPhase, "large", 300,
		6).ends(run.Blocked, run.RedGates)
	b.start(3, 7, run.BuildFlow).ends(run.Cancelled, "")
	asking := b.start(3, 8, run.BuildFlow).ends(run.Blocked, run.Question)
	_, err := store.Ledger{Store: b.Store, DailyCap: 99 * money.Dollar}.Reserve(b.t.Context(),
		run.Account{RunID: asking.id}, money.Charge{Cost: 50 * money.Dollar})
	check(b.t, err) // it is still in flight, and counts for nothing yet
}

// The figures are worked out by hand from the history in write:
//
//	build  repository  spent in January  in February  active  from asking to the end  its pull request
//	1      1           $4                             30m     120m                    merged
//	2      1                             $3 + $2      20m     60m                     merged, reworked, with one fix-ci
//	3      2                             $1           8m      18m                     merged, then reverted
//	4      2                             $9           50m     70m                     closed, reopened, merged
//	5      2                             $1.25                                        closed
//	6      1                             $3.75                                        none: its gates stayed red
//	7, 8   3                                                                          none: one cancelled, one asks
func TestAWorkedExample(t *testing.T) {
	for name, database := range map[string]func(testing.TB) string{
		"SQLite":     func(t testing.TB) string { return filepath.Join(t.TempDir(), "colony.db") },
		"PostgreSQL": testenv.Postgres,
	} {
		t.Run(name, func(t *testing.T) {
			location := database(t)
			synctest.Test(t, func(t *testing.T) {
				s, err := store.Open(t.Context(), location)
				check(t, err)
				defer s.Close()
				books{s, t}.write()
				check(t, s.Prune(t.Context(), time.Now().Add(time.Hour))) // which must change no figure
				expectLedgers(t, s)
				expectStats(t, s)
				expectRunsBehindFigures(t, s)
			})
		})
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	encodedGot, _ := json.Marshal(got)
	if encodedWant, _ := json.Marshal(want); string(encodedGot) != string(encodedWant) {
		t.Errorf("%s:\n got %s\nwant %s", what, encodedGot, encodedWant)
	}
}

func expectLedgers(t *testing.T, s *store.Store) {
	read := func(scope store.Scope, name string) report.Ledger {
		month, err := report.ParseMonth(name)
		check(t, err)
		l, err := report.Reader{Store: s, Scope: scope}.Ledger(t.Context(), month)
		check(t, err)
		return l
	}
	share := func(name string, cents int64, of report.Rate) report.Share {
		return report.Share{Name: name, Cost: money.Amount(cents) * money.Cent, Tokens: 1000 * cents, Share: &of}
	}
	yield := func(name string, merged, closed int, of report.Rate, cents, each money.Amount) report.Yield {
		return report.Yield{
			Name: name, Merged: merged, Closed: closed, MergeRate: &of, Cost: cents * money.Cent,
			CostPerMerged: new(each * money.Cent),
		}
	}
	portion := func(name string, cents money.Amount, of report.Rate, merged, closed int) report.Portion {
		p := report.Portion{Name: name, Spend: cents * money.Cent, Share: &of, Merged: merged, Closed: closed}
		if merged > 0 {
			p.SpendPerMerged = new(p.Spend / money.Amount(merged))
		}
		return p
	}
	got := read(store.Everything, "2000-02")
	expect(t, "the days", len(got.ByDay), 29)
	expect(t, "the first days", got.ByDay[:3],
		[]report.Share{share("2000-02-01", 1500, .75), share("2000-02-02", 500, .25), share("2000-02-03", 0, 0)})
	expect(t, "February", got, report.Ledger{
		Month: got.Month, ByDay: got.ByDay, Repositories: 3, Merged: 4, Closed: 1, Reworked: 1, Reverted: 1,
		Spend:          20 * money.Dollar,
		SpendPerMerged: new(5 * money.Dollar),
		MedianCost:     new(450 * money.Cent),        // of 1, 4, 5 and 9
		MedianActive:   new(report.Seconds(25 * 60)), // of 8, 20, 30 and 50
		MedianWaiting:  new(report.Seconds(30 * 60)), // of 10, 20, 40 and 90
		MergeRate:      new(report.Rate(.8)), ReworkRate: new(report.Rate(.25)), RevertRate: new(report.Rate(.25)),
		ByPhase: []report.Share{share("implement", 1375, .6875), share("fix", 500, .25), share("plan", 125, .0625)},
		ByModel: []report.Share{share("large", 1650, .825), share("small", 350, .175)},
		BySource: []report.Portion{ // builds 1, 3 and 4; 2, with its fix; and 5 and 6
			portion("people", 1000, .5, 3, 0), portion("slack", 500, .25, 1, 0), portion("proposal", 500, .25, 0, 1),
		},
		ByRepository: []report.Portion{portion("acme/r2", 1125, .5625, 2, 1), portion("acme/r1", 875, .4375, 2, 0)},
		PullsByRoute: []report.Yield{ // builds 1 and 2, 4, and 3 and 5
			yield("full", 2, 0, 1, 900, 450), yield("planned", 1, 0, 1, 900, 900), yield("quick", 1, 1, .5, 225, 225),
		},
		PullsByModel: []report.Yield{yield("large", 3, 0, 1, 1800, 600), yield("small", 1, 1, .5, 225, 225)},
	})

	got = read(store.Everything, "2000-1")
	expect(t, "January", got, report.Ledger{
		Month: got.Month, ByDay: got.ByDay, Repositories: 1, Spend: 4 * money.Dollar,
		ByPhase: []report.Share{share("implement", 400, 1)}, ByModel: []report.Share{share("large", 400, 1)},
		BySource:     []report.Portion{portion("people", 400, 1, 0, 0)},
		ByRepository: []report.Portion{portion("acme/r1", 400, 1, 0, 0)},
		PullsByRoute: []report.Yield{}, PullsByModel: []report.Yield{},
	})
	got = read(store.Only(2), "2000-02")
	expect(t, "one repository", []money.Amount{got.Spend, *got.SpendPerMerged, *got.MedianCost},
		[]money.Amount{11_250_000, 5_625_000, 5_000_000})
	got = read(store.Only(), "2000-02")
	expect(t, "no repository", []int{int(got.Spend), got.Merged, got.Repositories}, []int{0, 0, 0})
}

func expectStats(t *testing.T, s *store.Store) {
	reader := report.Reader{Store: s, Scope: store.Everything}
	got, err := reader.Stats(t.Context(), 100, "")
	check(t, err)
	expect(t, "the statistics", got, report.Stats{
		Runs: 9, Succeeded: 6, Failed: 1, Cancelled: 1, Underway: 1, Waiting: 1, Success: new(report.Rate(.75)),
		Reviewed: 4, FirstPass: new(report.Rate(.75)),
		Phases: []report.PhaseStats{
			{Phase: run.PlanPhase, Runs: 2, Attempts: 2, Cost: 1_250_000, Time: 3 * 60, MeanCost: 625_000, MeanTime: 90},
			{
				Phase: run.ImplementPhase, Runs: 5, Attempts: 6, Failures: 1, Cost: 17_750_000, Time: 105 * 60,
				MeanCost: 3_550_000, MeanTime: 21 * 60,
			},
			{Phase: run.FixPhase, Runs: 2, Attempts: 2, Cost: 5_000_000, Time: 11 * 60, MeanCost: 2_500_000, MeanTime: 330},
		},
		Failures: []report.Failure{
			{Phase: run.PreparePhase, Cause: "cancelled", Runs: 1}, {Phase: run.FixPhase, Cause: "red-gates", Runs: 1},
		},
	})
	got, err = reader.Stats(t.Context(), 3, run.PlanPhase)
	check(t, err)
	expect(t, "one phase of the last three", got.Phases, []report.PhaseStats{
		{Phase: run.PlanPhase, Runs: 1, Attempts: 1, Cost: 750_000, Time: 60, MeanCost: 750_000, MeanTime: 60},
	})
}

// expectRunsBehindFigures names runs by their issues and pull requests, the newest first.
func expectRunsBehindFigures(t *testing.T, s *store.Store) {
	reader := report.Reader{Store: s, Scope: store.Everything}
	february, err := reader.Ledger(t.Context(), report.MonthOf(time.Now()))
	check(t, err)
	stats, err := reader.Stats(t.Context(), 4, "")
	check(t, err)
	queries := map[string]report.Query{
		"the first day": february.ByDay[0].Runs, "plan": february.ByPhase[2].Runs, "small": february.ByModel[1].Runs,
		"January": {To: "2000-01-31"}, "#3": {Words: "#3"}, "#10": {Words: "#10"}, "R2": {Words: "R2 build"},
		"%": {Words: "%"}, "a cause": {Cause: "red-gates"},
	}
	for _, table := range slices.Concat([]report.Table{february.Figures()}, february.Yields(), stats.Tables()) {
		for _, row := range table.Rows {
			queries[table.Columns[0]+" "+row[0].Text] = *row[0].Runs
		}
	}
	for name, want := range map[string][]int{
		"Figure Pull requests merged": {4, 3, 2, 1}, "Figure Merge rate": {5, 4, 3, 2, 1}, "Figure Rework rate": {2},
		"Figure Revert rate": {3}, "Figure Total spend": {6, 5, 4, 3, 102, 2}, "Source Slack": {102, 2},
		"Route quick": {5, 3}, "Model large": {4, 2, 1}, "Figure Succeeded": {5}, "Figure Failed": {6},
		"Figure Cancelled": {7}, "Figure Waiting for a person": {8}, "the first day": {4, 3, 102, 2}, "plan": {6, 2},
		"small": {6, 5, 3, 2}, "January": {1}, "#3": {3}, "#10": nil, "R2": {5, 4, 3}, "%": nil, "a cause": {6},
	} {
		query, known := queries[name]
		rows, err := reader.Find(t.Context(), query, 50)
		check(t, err)
		var got []int
		for _, row := range rows {
			got = append(got, row.Number)
		}
		if !known || !slices.Equal(got, want) {
			t.Errorf("%s leads to %s, which has %v, want %v", name, query.Encode(), got, want)
		}
	}
	trend, err := reader.Trend(t.Context(), february)
	check(t, err)
	expect(t, "the trend", trend, []report.MonthTotal{
		{Month: february.Month.Plus(-1), Spend: 4 * money.Dollar},
		{Month: february.Month, Spend: 20 * money.Dollar, Merged: 4, SpendPerMerged: new(5 * money.Dollar)},
	})
	pulls, err := reader.MergedPulls(t.Context(), february.Month, 2, 1)
	check(t, err)
	expect(t, "the third last pull request, with its fix",
		[]int{pulls[0].Pull, int(pulls[0].Cost / money.Dollar)}, []int{102, 5})
}
