package publish

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/words"
)

// WaitsFor says what keeps a run in the backlog.
func WaitsFor(change run.Change, r run.Run, wait store.Wait) string {
	switch {
	case r.Request.OnHold:
		return "It waits for `colony queue start`."
	case len(wait.Blockers) > 0:
		return "It waits for " + run.Names(wait.Blockers, change.Repo, ", ") + " to be merged."
	case wait.Paced:
		return fmt.Sprintf("It waits for reviewers: no build starts while Colony has %s open or under way here (`max_open_prs`).", words.Count(wait.MaxOpenPRs, "pull request"))
	}
	return fmt.Sprintf("It waits for its turn, at priority P%d: for a free worker, and for Colony to have fewer than %s open here.",
		r.Request.Priority, words.Count(wait.MaxOpenPRs, "pull request"))
}

// WaitsFor is for the templates.
func (v view) WaitsFor() string {
	v.Wait.Blockers = v.Wait.Published
	return WaitsFor(v.Change, v.Run, v.Wait)
}

// Cap is the total that the run's spending counts towards.
func (v view) Cap() money.Amount {
	if epic := v.Report.Epic; epic != nil {
		return epic.Budget().PerRun
	}
	return v.Budget().PerRun
}

// CapOnceFiled is what approving a split allows it to spend.
func (v view) CapOnceFiled() money.Amount {
	return cmp.Or(v.Work.Override.PerRun, v.Policy.Budget.PerRun*money.Amount(v.Shares()))
}

// partRow is one sub-issue in an epic's status.
type partRow struct {
	run.Part
	Standing string
	Class    string // for the graph's colours
}

// PartRows says how each part stands.
func (v view) PartRows() []partRow {
	rows := make([]partRow, len(v.Progress))
	for i, p := range v.Progress {
		rows[i].Part = p.Part
		rows[i].Standing, rows[i].Class = Standing(p)
	}
	return rows
}

// Standing says how a part stands, in words and as one of the classes merged, busy, stuck and idle.
func Standing(p store.PartProgress) (words, class string) {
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

// Merged counts the parts that are.
func (v view) Merged() int {
	return len(slices.DeleteFunc(slices.Clone(v.Progress), func(p store.PartProgress) bool { return p.Resolution != backlog.Landed }))
}

// Graph draws the parts in Mermaid. It holds only numbers and Colony's own words, so no title can break out of it.
func (v view) Graph() string {
	lines := []string{"flowchart LR"}
	for i, row := range v.PartRows() {
		name := fmt.Sprint("Part ", i+1)
		if row.Number != 0 {
			name = fmt.Sprintf("#35;%d: %s", row.Number, row.Standing)
		}
		lines = append(lines, fmt.Sprintf(`  p%d["%s"]:::%s`, i+1, name, row.Class))
		for _, earlier := range row.DependsOn {
			lines = append(lines, fmt.Sprintf("  p%d --> p%d", earlier, i+1))
		}
	}
	return strings.Join(append(lines,
		"  classDef merged stroke:#8250df,stroke-width:3px", "  classDef busy stroke:#1a7f37,stroke-width:3px",
		"  classDef stuck stroke:#cf222e,stroke-width:3px", "  classDef idle stroke:#8c959f"), "\n")
}
