package backtest

import (
	"cmp"
	"slices"
	"time"

	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
)

// Unbounded is the cost of one solved task where none may be.
const Unbounded money.Amount = 1<<53 - 1 // the most that every reader of JSON takes exactly

// Score is how a variant did on the tasks that every variant has been scored on.
type Score struct {
	Variant
	Tasks          int `json:"tasks"`
	Solved         int `json:"solved"`
	FalseGreen     int `json:"false_green"`
	RightlyStopped int `json:"rightly_stopped"`
	WronglyStopped int `json:"wrongly_stopped"`
	Void           int `json:"void"` // among all the tasks, as Cost is

	Cost          money.Amount            `json:"cost_micros"`
	CostPerTask   money.Amount            `json:"cost_per_task_micros"`
	SolvedShare   Estimate[float64]       `json:"solved_share"`
	FalseShare    Estimate[float64]       `json:"false_green_share"`
	CostPerSolved Estimate[money.Amount]  `json:"cost_per_solved_micros,omitzero"`
	Time          Estimate[time.Duration] `json:"median_nanoseconds"`

	attempts []Attempt
}

// Tally has a score for each variant.
func (r *Result) Tally() []Score {
	scores := r.Counts()
	for i, s := range scores {
		scores[i] = s.estimated()
	}
	return scores
}

// Counts is Tally without the estimates, which take far longer.
func (r *Result) Counts() (scores []Score) {
	common := collect.Filter(r.Tasks, func(t Task) bool {
		return !slices.ContainsFunc(r.Variants, func(v Variant) bool { return !r.Attempt(t.Commit, v.Name).scored() })
	})
	for _, v := range r.Variants {
		s := Score{Variant: v, Tasks: len(common)}
		for _, a := range collect.Filter(r.Attempts, func(a Attempt) bool { return a.Variant == v.Name }) {
			s.Cost += a.Cost
			s.Void += count([]Attempt{a}, Void)
		}
		for _, t := range common {
			s.attempts = append(s.attempts, *r.Attempt(t.Commit, v.Name))
		}
		s.Solved, s.FalseGreen = count(s.attempts, Delivered, WronglyStopped), count(s.attempts, FalseGreen)
		s.RightlyStopped, s.WronglyStopped = count(s.attempts, RightlyStopped), count(s.attempts, WronglyStopped)
		scores = append(scores, s)
	}
	return scores
}

func (a *Attempt) scored() bool { return a != nil && a.Outcome != Void }

func count(attempts []Attempt, outcomes ...Outcome) int {
	return len(collect.Filter(attempts, func(a Attempt) bool { return slices.Contains(outcomes, a.Outcome) }))
}

func (s Score) estimated() Score {
	s.SolvedShare, s.FalseShare = wilson(s.Solved, s.Tasks), wilson(s.FalseGreen, s.Tasks)
	if s.Tasks == 0 {
		return s
	}
	spent := func(attempts []Attempt) money.Amount { return (&Result{Attempts: attempts}).Spent() }
	s.CostPerTask = spent(s.attempts) / money.Amount(s.Tasks)
	s.Time = bootstrap(s.attempts, func(sample []Attempt) time.Duration {
		slices.SortFunc(sample, func(a, b Attempt) int { return cmp.Compare(a.Took, b.Took) })
		return (sample[len(sample)/2].Took + sample[(len(sample)-1)/2].Took) / 2
	})
	if s.Solved > 0 {
		s.CostPerSolved = bootstrap(s.attempts, func(sample []Attempt) money.Amount {
			if solved := count(sample, Delivered, WronglyStopped); solved > 0 {
				return spent(sample) / money.Amount(solved)
			}
			return Unbounded
		})
	}
	return s
}

// A Difference counts the tasks on which one way of working had something and another did not, and the reverse.
type Difference struct {
	More  int `json:"more"`
	Fewer int `json:"fewer"`
}

// Real reports whether chance would give so uneven a split less than one time in twenty.
func (d Difference) Real() bool { return signTest(d.More, d.Fewer) < 0.05 }

// A Comparison is of one set of attempts with another, task by task.
type Comparison struct {
	Variant    string     `json:"variant"`
	Against    string     `json:"against"`
	Tasks      int        `json:"tasks"`
	Solved     Difference `json:"solved"`
	FalseGreen Difference `json:"false_green"`

	Cost        money.Amount `json:"cost_micros"` // on those tasks
	AgainstCost money.Amount `json:"against_cost_micros"`
}

// Worse reports whether the variant is measurably worse.
func (c Comparison) Worse() bool {
	return c.Solved.Real() && c.Solved.Fewer > c.Solved.More ||
		c.FalseGreen.Real() && c.FalseGreen.More > c.FalseGreen.Fewer
}

func compare(s, against Score) Comparison {
	c := Comparison{Variant: s.Name, Against: against.Name}
	note := func(d *Difference, ours, theirs bool) {
		if ours && !theirs {
			d.More++
		} else if theirs && !ours {
			d.Fewer++
		}
	}
	for _, a := range s.attempts {
		if i := slices.IndexFunc(against.attempts, func(b Attempt) bool { return b.Commit == a.Commit }); i >= 0 {
			c.Tasks, c.Cost, c.AgainstCost = c.Tasks+1, c.Cost+a.Cost, c.AgainstCost+against.attempts[i].Cost
			note(&c.Solved, a.Outcome.Solved(), against.attempts[i].Outcome.Solved())
			note(&c.FalseGreen, a.Outcome == FalseGreen, against.attempts[i].Outcome == FalseGreen)
		}
	}
	return c
}

// Verdict is what a backtest shows.
type Verdict struct {
	Scores      []Score      `json:"variants"`
	Comparisons []Comparison `json:"comparisons"` // of each other variant with the one that solved most
	// Recommended is the cheapest that is not measurably worse than any other. It is empty if there is no choice to make.
	Recommended string   `json:"recommended,omitempty"`
	Changes     []Change `json:"since_earlier"`
}

// A Change compares a variant with the latest earlier one of its name, on the tasks that both have had.
type Change struct {
	Comparison
	Earlier Score     `json:"earlier"`
	Began   time.Time `json:"began"`
	Version string    `json:"version"`
}

// Judge draws the conclusions. The earlier backtests come newest first.
func (r *Result) Judge(earlier []*Result) Verdict {
	v := Verdict{Scores: r.Tally(), Comparisons: []Comparison{}, Changes: []Change{}}
	best := slices.MaxFunc(v.Scores, func(a, b Score) int { return cmp.Or(a.Solved-b.Solved, b.FalseGreen-a.FalseGreen) })
	var good []Score
	for _, s := range v.Scores {
		if s.Name != best.Name && s.Tasks > 0 {
			v.Comparisons = append(v.Comparisons, compare(s, best))
		}
		if s.Solved > 0 && !slices.ContainsFunc(v.Scores, func(other Score) bool { return compare(s, other).Worse() }) {
			good = append(good, s)
		}
		if change, found := s.since(earlier); found {
			v.Changes = append(v.Changes, change)
		}
	}
	if len(v.Scores) > 1 && len(good) > 0 {
		v.Recommended = slices.MinFunc(good, func(a, b Score) int {
			return cmp.Or(cmp.Compare(a.CostPerTask, b.CostPerTask), b.Solved-a.Solved, a.FalseGreen-b.FalseGreen)
		}).Name
	}
	return v
}

func (s Score) since(earlier []*Result) (Change, bool) {
	for _, past := range earlier {
		for _, then := range past.Counts() {
			if c := compare(s, then); then.Name == s.Name && c.Tasks > 0 {
				return Change{c, then.estimated(), past.Began, past.Version}, true
			}
		}
	}
	return Change{}, false
}
