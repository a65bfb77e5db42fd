package report

import (
	"cmp"
	"context"
	"fmt"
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
	Flawed    int   `json:"not_ready"`
	Failed    int   `json:"failed"`
	Cancelled int   `json:"cancelled"`
	Underway  int   `json:"under_way"` // or waiting
	Waiting   int   `json:"waiting"`   // for a person's word
	Success   *Rate `json:"success_rate"`

	Reviewed  int   `json:"reviewed"`
	FirstPass *Rate `json:"first_pass_approval"`
	// These are of every pull request that has been closed, however old its runs are.
	Findings int   `json:"findings"`
	ActedOn  *Rate `json:"findings_acted_on"`

	Phases   []PhaseStats `json:"phases"`
	Failures []Failure    `json:"failures"`

	After string `json:"-"` // the ID that its runs follow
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
	endings, err := r.Store.Endings(ctx, r.Scope, last)
	if err != nil {
		return Stats{}, err
	}
	s := Stats{Runs: len(endings), Phases: []PhaseStats{}, Failures: []Failure{}}
	if s.count(endings, only); len(endings) == last {
		s.After = fmt.Sprint(endings[0].ID - 1)
	}
	findings, err := r.Store.Findings(ctx, r.Scope)
	if err != nil {
		return s, err
	}
	s.Findings, s.ActedOn = findings.Posted, rate(findings.ActedOn, findings.Posted)
	totals, err := r.Store.PhaseTotals(ctx, r.Scope, last)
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
		switch e.Result {
		case run.Success:
			s.Succeeded++
		case run.Flawed:
			s.Flawed++
		case run.Failure:
			s.Failed++
			failures[Failure{Phase: e.Phase, Cause: string(e.Cause)}]++
		case run.CalledOff:
			s.Cancelled++
			failures[Failure{Phase: e.Phase, Cause: string(run.Cancelled)}]++
		case run.AwaitsPerson:
			s.Underway, s.Waiting = s.Underway+1, s.Waiting+1
		case run.Ongoing:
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
	among := func(result run.Result) Query { return Query{After: s.After, Outcome: string(result)} }
	all.addLeading("Success rate", among(run.Success), measure(s.Success))
	all.addLeading("First-pass approval", Query{After: s.After, Spent: string(run.ReviewPhase)}, measure(s.FirstPass))
	if s.Findings > 0 {
		all.addLeading("Findings acted on, of "+number(s.Findings).Text+" ever", Query{Outcome: string(store.AnyFate)},
			measure(s.ActedOn))
	}
	all.addLeading("Succeeded", among(run.Success), number(s.Succeeded))
	all.addLeading("Delivered, but not ready", among(run.Flawed), number(s.Flawed))
	all.addLeading("Failed", among(run.Failure), number(s.Failed))
	all.addLeading("Cancelled", among(run.CalledOff), number(s.Cancelled))
	all.addLeading("Waiting for a person", among(run.AwaitsPerson), number(s.Waiting))
	all.addLeading("Under way or queued", among(run.Ongoing), number(s.Underway-s.Waiting))
	phases := newTable("Cost and time by phase", "Phase", "Runs", "Failed tries", "Cost", "Mean cost", "Mean time")
	for _, p := range s.Phases {
		phases.addLeading(string(p.Phase), Query{After: s.After, Had: string(p.Phase)}, number(p.Runs), number(p.Failures),
			moneyCell(&p.Cost), moneyCell(&p.MeanCost), measure(&p.MeanTime))
	}
	failures := newTable("Where runs fail", "Phase", "Cause", "Runs")
	for _, f := range s.Failures {
		runs := Query{After: s.After, At: string(f.Phase), Outcome: string(run.Failure), Cause: f.Cause}
		if f.Cause == string(run.Cancelled) {
			runs.Outcome, runs.Cause = string(run.CalledOff), ""
		}
		failures.addLeading(string(f.Phase), runs, text(run.Cause(f.Cause).Label()), number(f.Runs))
	}
	return []Table{all, phases, failures}
}
