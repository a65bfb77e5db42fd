package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

// Yield is what came of the pull requests of one route or model. It leaves out runs that opened none.
type Yield struct {
	Name          string        `json:"name"`
	Merged        int           `json:"prs_merged"`
	Closed        int           `json:"prs_closed_unmerged"`
	MergeRate     *Rate         `json:"merge_rate"`
	Cost          money.Amount  `json:"microdollars"`
	CostPerMerged *money.Amount `json:"microdollars_per_merged_pr"`
}

func yieldsBy(all []store.Yield, nameOf func(store.Yield) string) []Yield {
	byName := map[string]Yield{}
	for _, part := range all {
		y := byName[nameOf(part)]
		y.Name, y.Merged, y.Closed, y.Cost = nameOf(part), y.Merged+part.Merged, y.Closed+part.Closed, y.Cost+part.Cost
		if y.MergeRate = rate(y.Merged, y.Merged+y.Closed); y.Merged > 0 {
			y.CostPerMerged = new(y.Cost / money.Amount(y.Merged))
		}
		byName[y.Name] = y
	}
	byItsName := func(a, b Yield) int { return cmp.Compare(a.Name, b.Name) }
	return append([]Yield{}, slices.SortedFunc(maps.Values(byName), byItsName)...)
}

// Portion is what the work from one source, or in one repository, cost with its failed runs, and what came of it.
type Portion struct {
	Name           string        `json:"name"`
	Spend          money.Amount  `json:"microdollars"`
	Share          *Rate         `json:"share"`
	Merged         int           `json:"prs_merged"`
	Closed         int           `json:"prs_closed_unmerged"`
	SpendPerMerged *money.Amount `json:"microdollars_per_merged_pr"`

	label string
	runs  Query
}

func (r Reader) addPortions(ctx context.Context, l *Ledger, yields []store.Yield) error {
	spending, err := r.Store.SpendingBySource(ctx, r.Scope, l.Month.start, l.Month.Plus(1).start)
	if err != nil {
		return err
	}
	add := func(to *[]Portion, p Portion, has func(repoID int64, source run.Source) bool) {
		for _, spent := range spending {
			if has(spent.RepoID, spent.Source) {
				p.Spend += spent.Cost
			}
		}
		for _, y := range yields {
			if has(y.RepoID, y.Source) {
				p.Merged, p.Closed = p.Merged+y.Merged, p.Closed+y.Closed
			}
		}
		if p.Share, p.runs = rate(p.Spend, l.Spend), l.Month.Runs(p.runs); p.Merged > 0 {
			p.SpendPerMerged = new(p.Spend / money.Amount(p.Merged))
		}
		if p.Spend > 0 || p.Merged+p.Closed > 0 {
			*to = append(*to, p)
		}
	}
	l.BySource, l.ByRepository = []Portion{}, []Portion{}
	for _, source := range run.Sources() {
		add(&l.BySource, Portion{Name: string(source), label: source.Label(), runs: Query{Source: string(source)}},
			func(_ int64, other run.Source) bool { return other == source })
	}
	repos, err := r.Store.Repositories(ctx, r.Scope)
	for _, repo := range repos {
		add(&l.ByRepository, Portion{Name: repo.String(), label: repo.String(), runs: Query{Repo: fmt.Sprint(repo.ID)}},
			func(id int64, _ run.Source) bool { return id == repo.ID })
	}
	slices.SortStableFunc(l.ByRepository, func(a, b Portion) int { return cmp.Compare(b.Spend, a.Spend) })
	return err
}

// Yields are the tables of what came of the spending: by repository, source, route and model.
func (l Ledger) Yields() []Table {
	portions := func(title, kind string, all []Portion) Table {
		t := newTable(title, kind, "Spend", "Share", "Merged", "Closed", "Spend per merge")
		for _, p := range all {
			spent, merged, closed := p.runs, p.runs, p.runs
			spent.Spent, merged.Outcome, closed.Outcome = anyPhase, string(pr.WasMerged), string(pr.WasClosed)
			if p.Spend == 0 { // its runs ended in an earlier month
				p.runs.Outcome = string(store.AnyFate)
			}
			t.addLeading(p.label, p.runs, moneyCell(&p.Spend).leadingTo(spent), measure(p.Share),
				number(p.Merged).leadingTo(merged), number(p.Closed).leadingTo(closed), moneyCell(p.SpendPerMerged))
		}
		return t
	}
	yields := func(title, kind string, all []Yield, runsOf func(name string) Query) Table {
		t := newTable(title, kind, "Merged", "Closed", "Merge rate", "Cost", "Cost per merge")
		for _, y := range all {
			runs := l.Month.Runs(runsOf(y.Name))
			runs.Outcome = string(store.AnyFate)
			t.addLeading(y.Name, runs, number(y.Merged), number(y.Closed), measure(y.MergeRate), moneyCell(&y.Cost),
				moneyCell(y.CostPerMerged))
		}
		return t
	}
	return []Table{
		portions("By repository", "Repository", l.ByRepository),
		portions("Where the work came from", "Source", l.BySource),
		yields("Pull requests by route", "Route", l.PullsByRoute, func(name string) Query { return Query{Route: name} }),
		yields("Pull requests by the builder's model", "Model", l.PullsByModel,
			func(name string) Query { return Query{Model: name} }),
	}
}

// MonthTotal is one month of a trend.
type MonthTotal struct {
	Month          Month
	Spend          money.Amount
	Merged         int
	SpendPerMerged *money.Amount
}

// Trend is the year that ends with a ledger's month, from the first month in which anything happened.
func (r Reader) Trend(ctx context.Context, l Ledger) (trend []MonthTotal, err error) {
	for back := 11; back >= 0 && err == nil; back-- {
		t := MonthTotal{Month: l.Month.Plus(-back), Spend: l.Spend, Merged: l.Merged}
		if back > 0 {
			t.Spend, t.Merged, err = r.Store.Totals(ctx, r.Scope, t.Month.start, t.Month.Plus(1).start)
		}
		if t.Merged > 0 {
			t.SpendPerMerged = new(t.Spend / money.Amount(t.Merged))
		}
		if len(trend) > 0 || t.Spend > 0 || t.Merged > 0 {
			trend = append(trend, t)
		}
	}
	return trend, err
}

// MergedPull is one of Colony's. Its cost is that of every run on it.
type MergedPull struct {
	Row
	Pull   int
	Merged time.Time
	Route  run.Route
	Model  string
}

// MergedPulls lists some of a month's, the latest first.
func (r Reader) MergedPulls(ctx context.Context, month Month, skip, limit int) ([]MergedPull, error) {
	pulls, err := r.Store.MergedPulls(ctx, r.Scope, month.start, month.Plus(1).start, skip, limit)
	return each(pulls, func(p store.MergedPull) MergedPull {
		row := rowOf(p.Build)
		row.Cost, row.Title = p.Cost, p.Build.Run.Title()
		return MergedPull{row, p.Number, p.Merged, p.Route, p.Model}
	}), err
}
