package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/words"
)

// Backtest is one, with its conclusions.
type Backtest struct {
	*backtest.Result
	backtest.Verdict
}

// RepoBacktest is one that the server has been given.
type RepoBacktest struct {
	Backtest
	Repo run.Repo
}

// Backtests lists them in brief, the newest first.
func (r Reader) Backtests(ctx context.Context) (all []RepoBacktest, _ error) {
	stored, err := r.Store.Backtests(ctx, r.Scope)
	if err != nil {
		return nil, err
	}
	repos, err := r.Store.Repositories(ctx, r.Scope)
	for i, b := range stored {
		if at := slices.IndexFunc(repos, func(repo store.Repository) bool { return repo.ID == b.RepoID }); at >= 0 {
			all = append(all, RepoBacktest{Backtest{&stored[i].Result, backtest.Verdict{Scores: b.Counts()}}, repos[at].Repo})
		}
	}
	return all, err
}

// Backtest returns one whole and beside the earlier ones, or nil. The scope must be its repository alone.
func (r Reader) Backtest(ctx context.Context, repo run.Repo, id string) (*RepoBacktest, error) {
	whole, err := r.Store.Backtest(ctx, repo.ID, id)
	if whole == nil || err != nil {
		return nil, err
	}
	stored, err := r.Store.Backtests(ctx, r.Scope)
	var earlier []*backtest.Result
	for i, b := range stored {
		if b.Began.Before(whole.Began) {
			earlier = append(earlier, &stored[i].Result)
		}
	}
	return &RepoBacktest{Backtest{&whole.Result, whole.Judge(earlier)}, repo}, err
}

// Table has a row for each variant.
func (b Backtest) Table() Table {
	t := newTable("With 95% intervals", "Variant", "Solved", "False green", "Stopped rightly", "Stopped wrongly",
		"Cost of one solved",
		"Median time")
	for _, s := range b.Scores {
		solved, falseGreen, cost, took := noValue, noValue, noValue, noValue
		if s.Solved > 0 {
			cost = text(interval(s.CostPerSolved, dollars))
		}
		if s.Tasks > 0 {
			solved = text(fmt.Sprintf("%d/%d, %s", s.Solved, s.Tasks, interval(s.SolvedShare, percent)))
			falseGreen = text(fmt.Sprintf("%d, %s", s.FalseGreen, interval(s.FalseShare, percent)))
			took = text(interval(s.Time, message.Duration))
		}
		t.add(s.Name, solved, falseGreen, number(s.RightlyStopped), number(s.WronglyStopped), cost, took)
	}
	return t
}

func interval[T cmp.Ordered](e backtest.Estimate[T], show func(T) string) string {
	return fmt.Sprintf("%s (%s–%s)", show(e.Value), strings.TrimSuffix(show(e.Low), "%"), show(e.High))
}

func dollars(cost money.Amount) string {
	if cost == backtest.Unbounded {
		return "∞"
	}
	return cost.String()
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// Conclusions are sentences.
func (b Backtest) Conclusions() (said []string) {
	say := func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) }
	for _, c := range b.Comparisons {
		say("%s against %s: %s", c.Variant, c.Against, differences(c))
	}
	if b.Recommended != "" {
		say("Recommended: %s, the cheapest that is not measurably worse.", b.Recommended)
		if tasks := b.Scores[0].Tasks; tasks < 30 && slices.ContainsFunc(b.Comparisons, isClose) {
			say("With %s, only a large difference can be measured: the least is six tasks to none.",
				words.Count(tasks, "task"))
		}
	}
	for _, c := range b.Changes {
		say("%s since %s (%s, Colony %s), on %s: %s They cost %s then, and %s now.", c.Variant,
			c.Began.Format(time.DateOnly), c.Earlier.Agents, c.Version, words.Count(c.Tasks, "shared task"),
			differences(c.Comparison), c.AgainstCost, c.Cost)
	}
	for _, s := range b.Scores {
		if s.Void > 0 {
			say("The machine failed in %s of %s. No variant is scored on those tasks.", words.Count(s.Void, "attempt"), s.Name)
		}
	}
	if b.Unboxed {
		say("There was no sandbox, so an agent could have read the real changes.")
	}
	return said
}

func isClose(c backtest.Comparison) bool { return !c.Worse() }

func differences(c backtest.Comparison) string {
	describe := func(what string, d backtest.Difference) string {
		switch {
		case d.More+d.Fewer == 0:
			return "the same " + what
		case d.Real():
			return fmt.Sprintf("%s +%d −%d, which is more than chance", what, d.More, d.Fewer)
		}
		return fmt.Sprintf("%s +%d −%d, too small a difference to trust", what, d.More, d.Fewer)
	}
	return describe("tasks solved", c.Solved) + "; " + describe("false greens", c.FalseGreen) + "."
}

// A point is a variant in the chart of cost against success, whose plot is 100 by 100.
type point struct {
	backtest.Score
	X, Y, Top, Bottom float64
	Lift              int // of its name, in pixels, above those of the points close by
}

// Chart is cost against success.
type Chart struct {
	Points []point
	Most   money.Amount // at the right edge
}

// Chart has a point for each variant.
func (b Backtest) Chart() (chart Chart) {
	for _, s := range b.Scores {
		chart.Most = max(chart.Most, s.CostPerTask*5/4, money.Cent)
	}
	for _, s := range b.Scores {
		share := s.SolvedShare
		p := point{
			s, 100 * float64(s.CostPerTask) / float64(chart.Most),
			100 - 100*share.Value, 100 - 100*share.High, 100 - 100*share.Low, 6,
		}
		for _, other := range chart.Points {
			if math.Abs(p.X-other.X) < 15 && math.Abs(p.Y-other.Y) < 6 {
				p.Lift += 14
			}
		}
		chart.Points = append(chart.Points, p)
	}
	return chart
}
