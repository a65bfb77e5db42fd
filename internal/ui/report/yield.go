package report

import (
	"cmp"
	"maps"
	"slices"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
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

// SourceShare is what the work from one source cost, failed runs included, and what came of it.
type SourceShare struct {
	Source         run.Source    `json:"source"`
	Spend          money.Amount  `json:"microdollars"`
	Share          *Rate         `json:"share"`
	Merged         int           `json:"prs_merged"`
	Closed         int           `json:"prs_closed_unmerged"`
	SpendPerMerged *money.Amount `json:"microdollars_per_merged_pr"`
}

func sourceShares(spending []store.SourceSpending, yields []store.Yield, total money.Amount) []SourceShare {
	shares := []SourceShare{}
	for _, source := range run.Sources() {
		s := SourceShare{Source: source}
		for _, spent := range spending {
			if spent.Source == source {
				s.Spend += spent.Cost
			}
		}
		for _, y := range yields {
			if y.Source == source {
				s.Merged, s.Closed = s.Merged+y.Merged, s.Closed+y.Closed
			}
		}
		if s.Share = rate(s.Spend, total); s.Merged > 0 {
			s.SpendPerMerged = new(s.Spend / money.Amount(s.Merged))
		}
		if s.Spend > 0 || s.Merged+s.Closed > 0 {
			shares = append(shares, s)
		}
	}
	return shares
}

// Yields are the tables of pull requests by source, by route and by model.
func (l Ledger) Yields() []Table {
	table := func(title, kind string, yields []Yield) Table {
		t := newTable(title, kind, "Merged", "Closed", "Merge rate", "Cost", "Cost per merge")
		for _, y := range yields {
			t.add(y.Name, number(y.Merged), number(y.Closed), measure(y.MergeRate), moneyCell(&y.Cost),
				moneyCell(y.CostPerMerged))
		}
		return t
	}
	sources := newTable("Where the work came from", "Source", "Spend", "Share", "Merged", "Closed", "Spend per merge")
	for _, s := range l.BySource {
		sources.add(s.Source.Label(), moneyCell(&s.Spend), measure(s.Share), number(s.Merged), number(s.Closed),
			moneyCell(s.SpendPerMerged))
	}
	return []Table{
		sources,
		table("Pull requests by route", "Route", l.PullsByRoute),
		table("Pull requests by the builder's model", "Model", l.PullsByModel),
	}
}
