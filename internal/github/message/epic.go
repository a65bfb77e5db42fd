package message

import (
	"cmp"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
)

// CapOnceFiled is what approving a split allows it to spend.
func (v view) CapOnceFiled() money.Amount {
	return cmp.Or(v.Work.Override.PerRun, v.Policy.Budget.PerRun*money.Amount(v.Shares()))
}

// partRow is one sub-issue in an epic's status.
type partRow struct {
	run.Part
	Status string
	Class  string // for the graph's colours
}

// PartRows says how each part stands.
func (v view) PartRows() []partRow {
	rows := make([]partRow, len(v.Progress))
	for i, p := range v.Progress {
		rows[i].Part = p.Part
		rows[i].Status, rows[i].Class = PartStatus(p)
	}
	return rows
}

// PartStatus says how a part stands, in words and as one of the classes merged, busy, stuck and idle.
func PartStatus(p backlog.PartProgress) (words, class string) {
	switch r := p.Run; {
	case p.Resolution == backlog.Landed:
		return "merged", "merged"
	case p.Resolution == backlog.Excused:
		return "left out", "idle"
	case p.Resolution == backlog.Dropped:
		return "closed without a merge", "stuck"
	case r == nil:
		return "not filed", "idle"
	case r.Work.PullRequest != nil:
		return "pull request open", "busy"
	case r.State.Scheduled():
		return "building", "busy"
	case r.State == run.Backlogged || r.State == run.Queued:
		return "waiting", "idle"
	case r.State == run.Paused || r.State == run.Cancelled:
		return string(r.State), "idle"
	}
	return "needs a person", "stuck"
}

// Merged counts the merged parts.
func (v view) Merged() int {
	return len(collect.Filter(v.Progress, func(p backlog.PartProgress) bool { return p.Resolution == backlog.Landed }))
}
