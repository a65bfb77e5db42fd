package message

import (
	"cmp"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// Rows lists the phases that have run, and the one that is running.
func (v view) Rows() []run.Spend {
	spend := v.Report.Spend
	if v.State.Scheduled() && !slices.ContainsFunc(spend, func(s run.Spend) bool { return s.Phase == v.Phase }) {
		return collect.Append(spend, run.Spend{Phase: v.Phase})
	}
	return spend
}

func gateSummary(v evidence.Verification) string {
	if len(v.Gates) == 0 {
		return "no gates"
	}
	var parts []string
	worstFirst := []evidence.GateStatus{evidence.Failed, evidence.Unverified, evidence.Inherited, evidence.Passed}
	for _, status := range worstFirst {
		if names := v.Naming(status); len(names) > 0 {
			parts = append(parts, strings.Join(names, ", ")+" "+string(status))
		}
	}
	if names := v.With(evidence.LeftToCI); len(names) > 0 {
		parts = append(parts, strings.Join(names, ", ")+" left to CI")
	}
	if skipped := len(v.With(evidence.Skipped)); skipped > 0 {
		parts = append(parts, words.Count(skipped, "gate")+" not concerned")
	}
	return strings.Join(parts, "; ")
}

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

// At is the run as its row for a phase sees it.
func (v view) At(phase run.Phase) run.Run {
	v.Phase = phase
	return v.Run
}
