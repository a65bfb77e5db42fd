package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run/money"
)

// Month is a calendar month in UTC.
type Month struct{ start time.Time }

// MonthOf is the month that a time is in.
func MonthOf(t time.Time) Month {
	year, month, _ := t.UTC().Date()
	return Month{time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)}
}

// ParseMonth reads a month such as 2026-03. No text means this one.
func ParseMonth(text string) (Month, error) {
	if text == "" {
		return MonthOf(time.Now()), nil
	}
	start, err := time.Parse("2006-1", text)
	if err != nil {
		return Month{}, fmt.Errorf("%.40q is not a month such as %s", text, MonthOf(time.Now()))
	}
	return Month{start}, nil
}

func (m Month) String() string { return m.start.Format("2006-01") }

// MarshalText implements encoding.TextMarshaler.
func (m Month) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// Name is the month for people.
func (m Month) Name() string { return m.start.Format("January 2006") }

// Plus is so many months later.
func (m Month) Plus(months int) Month { return Month{m.start.AddDate(0, months, 0)} }

// Runs asks for those of the month.
func (m Month) Runs(q Query) Query {
	q.From, q.To = m.start.Format(time.DateOnly), m.start.AddDate(0, 1, -1).Format(time.DateOnly)
	return q
}

// Ledger is what a month cost, and what came of it. Spending counts in the month in which it
// happened, and a pull request in the one in which it was merged or closed. What has no value is nil.
type Ledger struct {
	Month        Month `json:"month"`
	Repositories int   `json:"repositories_active"`

	Merged   int `json:"prs_merged"`
	Closed   int `json:"prs_closed_unmerged"`
	Reworked int `json:"prs_reworked"`
	Reverted int `json:"prs_reverted"`

	Spend          money.Amount  `json:"spend_microdollars"`
	Estimated      money.Amount  `json:"estimated_microdollars"`
	Reported       money.Amount  `json:"reported_microdollars"`
	SpendPerMerged *money.Amount `json:"spend_per_merged_pr_microdollars"`
	MedianCost     *money.Amount `json:"median_cost_per_pr_microdollars"`
	MedianActive   *Seconds      `json:"median_active_seconds"`
	MedianWaiting  *Seconds      `json:"median_waiting_seconds"`

	MergeRate  *Rate `json:"merge_rate"`
	ReworkRate *Rate `json:"rework_rate"`
	RevertRate *Rate `json:"revert_rate"`

	ByPhase []Share `json:"by_phase"`
	ByModel []Share `json:"by_model"`
	ByDay   []Share `json:"by_day"`

	BySource     []Portion `json:"by_source"`
	ByRepository []Portion `json:"by_repository"`

	PullsByRoute []Yield `json:"prs_by_route"`
	PullsByModel []Yield `json:"prs_by_model"`
}

// Share is a part of a month's spending.
type Share struct {
	Name   string       `json:"name"`
	Cost   money.Amount `json:"microdollars"`
	Tokens int64        `json:"tokens"`
	Share  *Rate        `json:"share"`
	Runs   Query        `json:"-"`
}

// Ledger adds up a month.
func (r Reader) Ledger(ctx context.Context, month Month) (Ledger, error) {
	l, from, to := Ledger{Month: month}, month.start, month.Plus(1).start
	spending, err := r.Store.Spending(ctx, r.Scope, from, to)
	if err != nil {
		return l, err
	}
	outcomes, err := r.Store.Outcomes(ctx, r.Scope, from, to)
	if err != nil {
		return l, err
	}
	yields, err := r.Store.Yields(ctx, r.Scope, from, to)
	if err != nil {
		return l, err
	}
	l.PullsByRoute = yieldsBy(yields, func(y store.Yield) string { return string(y.Route) })
	l.PullsByModel = yieldsBy(yields, func(y store.Yield) string { return cmp.Or(y.Model, store.UnknownModel) })
	l.addSpending(spending)
	l.addOutcomes(outcomes)
	if err := r.addPortions(ctx, &l, yields); err != nil {
		return l, err
	}
	l.Repositories, err = r.Store.CountActive(ctx, r.Scope, from, to)
	return l, err
}

func (l *Ledger) addSpending(spending []store.Spending) {
	for _, s := range spending {
		l.Spend, l.Estimated, l.Reported = l.Spend+s.Cost, l.Estimated+s.Estimated, l.Reported+s.Reported
	}
	dearestFirst := func(a, b Share) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(a.Name, b.Name)) }
	l.ByPhase = l.shares(spending, func(s store.Spending) string { return string(s.Phase) }, dearestFirst)
	l.ByModel = l.shares(spending, func(s store.Spending) string { return s.Model }, dearestFirst)
	for day := l.Month.start; day.Before(l.Month.Plus(1).start); day = day.AddDate(0, 0, 1) {
		spending = append(spending, store.Spending{Day: day})
	}
	l.ByDay = l.shares(spending, func(s store.Spending) string { return s.Day.UTC().Format(time.DateOnly) },
		func(a, b Share) int { return cmp.Compare(a.Name, b.Name) })
	for i, s := range l.ByPhase {
		l.ByPhase[i].Runs = l.Month.Runs(Query{Spent: s.Name})
	}
	for i, s := range l.ByModel {
		l.ByModel[i].Runs = l.Month.Runs(Query{Spent: anyPhase, Model: s.Name})
	}
	for i, s := range l.ByDay {
		l.ByDay[i].Runs = Query{Spent: anyPhase, From: s.Name, To: s.Name}
	}
}

func (l *Ledger) shares(
	spending []store.Spending, nameOf func(store.Spending) string, order func(a, b Share) int,
) []Share {
	byName := map[string]Share{}
	for _, s := range spending {
		name := nameOf(s)
		cost := byName[name].Cost + s.Cost
		byName[name] = Share{Name: name, Cost: cost, Tokens: byName[name].Tokens + s.Tokens, Share: rate(cost, l.Spend)}
	}
	return append([]Share{}, slices.SortedFunc(maps.Values(byName), order)...)
}

func (l *Ledger) addOutcomes(o store.Outcomes) {
	l.Merged, l.Closed, l.Reworked, l.Reverted = len(o.Costs), o.Closed, o.Reworked, o.Reverted
	l.MergeRate = rate(l.Merged, l.Merged+l.Closed)
	l.ReworkRate, l.RevertRate = rate(l.Reworked, l.Merged), rate(l.Reverted, l.Merged)
	if l.Merged > 0 {
		l.SpendPerMerged, l.MedianCost = new(l.Spend/money.Amount(l.Merged)), new(median(o.Costs))
		l.MedianActive, l.MedianWaiting = new(seconds(median(o.Active))), new(seconds(median(o.Waiting)))
	}
}

func median[T ~int64](values []T) T {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// Figures are the ledger's headlines.
func (l Ledger) Figures() Table {
	t := newTable("Ledger for "+l.Month.Name(), "Figure", "Value")
	with := func(outcome string) Query { return l.Month.Runs(Query{Outcome: outcome}) }
	merged, spent := with("merged"), l.Month.Runs(Query{Spent: anyPhase})
	t.addLeading("Pull requests merged", merged, number(l.Merged))
	t.addLeading("Total spend", spent, moneyCell(&l.Spend))
	t.addLeading("Spend per merged pull request, failed runs included", spent, moneyCell(l.SpendPerMerged))
	t.addLeading("Median cost of a merged pull request", merged, moneyCell(l.MedianCost))
	t.addLeading("Median active time", merged, measure(l.MedianActive))
	t.addLeading("Median time waiting", merged, measure(l.MedianWaiting))
	t.addLeading("Repositories active", with(""), number(l.Repositories))
	t.addLeading("Merge rate", with(string(store.AnyFate)), measure(l.MergeRate))
	t.addLeading("Rework rate", with("reworked"), measure(l.ReworkRate))
	t.addLeading("Revert rate", with("reverted"), measure(l.RevertRate))
	if l.Estimated > 0 {
		t.addLeading("Spend that is an upper bound", spent, moneyCell(&l.Estimated))
	}
	if l.Reported > 0 {
		t.addLeading("Spend by the agent's own report", spent, moneyCell(&l.Reported))
	}
	return t
}

// Tables is the ledger for the command line.
func (l Ledger) Tables() []Table {
	return append([]Table{
		l.Figures(), shareTable("By phase", "Phase", l.ByPhase), shareTable("By model", "Model", l.ByModel),
	}, l.Yields()...)
}

func shareTable(title, kind string, shares []Share) Table {
	t := newTable(title, kind, "Spend", "Share", "Tokens")
	for _, s := range shares {
		t.add(s.Name, moneyCell(&s.Cost), measure(s.Share), number(s.Tokens))
	}
	return t
}
