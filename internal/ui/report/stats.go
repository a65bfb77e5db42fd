package report

import (
	"cmp"
	"context"
	"slices"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/words"
)

// Stats is how the latest runs have gone.
type Stats struct {
	Runs      int   `json:"runs"`
	Succeeded int   `json:"succeeded"`
	Failed    int   `json:"failed"`
	Cancelled int   `json:"cancelled"`
	Underway  int   `json:"under_way"` // or waiting for a person's word
	Success   *Rate `json:"success_rate"`

	Reviewed  int   `json:"reviewed"`
	FirstPass *Rate `json:"first_pass_approval"`
	// These are of every pull request that has been closed, however old its runs are.
	Findings int   `json:"findings"`
	ActedOn  *Rate `json:"findings_acted_on"`

	Phases   []PhaseStats `json:"phases"`
	Failures []Failure    `json:"failures"`
}

// PhaseStats is what a phase has taken, in all and for each run that had it.
type PhaseStats struct {
	Phase    run.Phase    `json:"phase"`
	Runs     int          `json:"runs"`
	Attempts int          `json:"attempts"`
	Failures int          `json:"failed_attempts"`
	Cost     money.Amount `json:"microdollars"`
	Time     Seconds      `json:"seconds"`
	MeanCost money.Amount `json:"mean_microdollars"`
	MeanTime Seconds      `json:"mean_seconds"`
}

// Failure counts the runs that came to nothing in one way.
type Failure struct {
	Phase run.Phase `json:"phase"`
	Cause string    `json:"cause"`
	Runs  int       `json:"runs"`
}

// Stats looks at so many of the latest runs. Given a phase, it lists only that one.
func (r Reader) Stats(ctx context.Context, last int, only run.Phase) (Stats, error) {
	filter := store.Filter{Scope: r.Scope, Limit: last}
	endings, err := r.Store.Endings(ctx, filter)
	if err != nil {
		return Stats{}, err
	}
	s := Stats{Runs: len(endings), Phases: []PhaseStats{}, Failures: []Failure{}}
	s.count(endings, only)
	findings, err := r.Store.Findings(ctx, r.Scope)
	if err != nil {
		return s, err
	}
	s.Findings, s.ActedOn = findings.Posted, rate(findings.ActedOn, findings.Posted)
	totals, err := r.Store.PhaseTotals(ctx, filter)
	for _, t := range totals {
		if only == "" || t.Phase == only {
			s.Phases = append(s.Phases, PhaseStats{
				Phase: t.Phase, Runs: t.Runs, Attempts: t.Attempts, Failures: t.Failures, Cost: t.Cost, Time: seconds(t.Time),
				MeanCost: t.Cost / money.Amount(t.Runs), MeanTime: seconds(t.Time) / Seconds(t.Runs),
			})
		}
	}
	slices.SortFunc(s.Phases, func(a, b PhaseStats) int { return a.Phase.Compare(b.Phase) })
	return s, err
}

func (s *Stats) count(endings []store.Ending, only run.Phase) {
	approved, failures := 0, map[Failure]int{}
	for _, e := range endings {
		r := run.Run{State: e.State, Cause: e.Cause}
		r.Work.BlockedBy = e.BlockedBy
		switch {
		case r.Succeeded():
			s.Succeeded++
		case r.Failed():
			s.Failed++
			failures[Failure{Phase: e.Phase, Cause: string(cmp.Or(e.Cause, e.BlockedBy))}]++
		case e.State == run.Cancelled:
			s.Cancelled++
			failures[Failure{Phase: e.Phase, Cause: string(e.State)}]++
		default:
			s.Underway++
		}
		if e.FirstReview != nil {
			if s.Reviewed++; len(e.FirstReview.Blockers()) == 0 {
				approved++
			}
		}
	}
	s.Success, s.FirstPass = rate(s.Succeeded, s.Runs-s.Underway), rate(approved, s.Reviewed)
	for failure, runs := range failures {
		if failure.Runs = runs; only == "" || failure.Phase == only {
			s.Failures = append(s.Failures, failure)
		}
	}
	slices.SortFunc(s.Failures, func(a, b Failure) int {
		return cmp.Or(b.Runs-a.Runs, a.Phase.Compare(b.Phase), cmp.Compare(a.Cause, b.Cause))
	})
}

// Tables is the statistics for people.
func (s Stats) Tables() []Table {
	all := newTable("The last "+words.Count(s.Runs, "run"), "Figure", "Value")
	all.add("Success rate", measure(s.Success))
	all.add("First-pass approval", measure(s.FirstPass))
	if s.Findings > 0 {
		all.add("Findings acted on, of "+number(s.Findings).Text+" ever", measure(s.ActedOn))
	}
	all.add("Succeeded", number(s.Succeeded))
	all.add("Failed", number(s.Failed))
	all.add("Cancelled", number(s.Cancelled))
	all.add("Under way or waiting", number(s.Underway))
	phases := newTable("Cost and time by phase", "Phase", "Runs", "Failed tries", "Cost", "Mean cost", "Mean time")
	for _, p := range s.Phases {
		phases.add(string(p.Phase), number(p.Runs), number(p.Failures), moneyCell(&p.Cost), moneyCell(&p.MeanCost),
			measure(&p.MeanTime))
	}
	failures := newTable("Where runs fail", "Phase", "Cause", "Runs")
	for _, f := range s.Failures {
		failures.add(string(f.Phase), text(run.Cause(f.Cause).Label()), number(f.Runs))
	}
	return []Table{all, phases, failures}
}
