package message

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// row is one phase in the table of progress.
type row struct {
	run.Spend
	Current bool
	Result  string // plain text
}

// Rows lists the phases that have run, and the one that is running.
func (v view) Rows() []row {
	spend := v.Report.Spend
	if v.State.Scheduled() && !slices.ContainsFunc(spend, func(s run.Spend) bool { return s.Phase == v.Phase }) {
		spend = collect.Append(spend, run.Spend{Phase: v.Phase})
	}
	rows := make([]row, len(spend))
	for i, s := range spend {
		rows[i] = row{Spend: s, Current: v.State.Scheduled() && s.Phase == v.Phase, Result: v.result(s.Phase)}
	}
	return rows
}

func (v view) result(phase run.Phase) string {
	w := v.Work
	switch {
	case phase == run.PreparePhase && v.Prepared():
		return fmt.Sprintf("%s at %.7s, %s", w.BaseBranch, w.MergeBase.SHA, words.Count(len(v.Policy.Build.Gates), "gate"))
	case phase == run.PlanPhase && w.Plan != nil:
		return words.Count(len(w.Plan.Tasks), "task")
	case phase == run.DecomposePhase && w.Plan != nil:
		return words.Count(len(w.Plan.Parts), "part")
	case phase == run.AuditPhase && w.Audits > 0:
		return words.Count(w.Audits, "round")
	case phase == run.PlanReviewPhase && w.PlanReview != nil:
		return evidence.Verdict{Approve: w.PlanReview.Approve}.Word()
	case phase == run.ImplementPhase:
		return fmt.Sprintf("%d of %s done", len(w.Notes), words.Count(len(v.Tasks()), "task"))
	case phase == run.DiagnosePhase && w.Diagnosis != nil:
		return w.Diagnosis.Failures.Names() + ": " + w.Diagnosis.Summary
	case phase == run.ResolvePhase && w.Changed():
		return words.Count(len(w.Conflicts), "conflict")
	case phase == run.VerifyPhase && w.CurrentVerification() != nil:
		return gateSummary(*w.CurrentVerification())
	case phase == run.FixPhase && w.Fixes > 0:
		return words.Count(w.Fixes, "round")
	case phase == run.ReviewPhase && len(w.Rounds) > 0:
		return fmt.Sprintf("round %d: %s", len(w.Rounds), findingSummary(w.Rounds[len(w.Rounds)-1]))
	case phase == run.DecidePhase && w.CurrentDecision() != nil:
		return w.Decision.Word()
	case phase == run.DeliverPhase && w.PullRequest != nil:
		return fmt.Sprintf("#%d at %.7s", w.PullRequest.Number, w.PullRequest.Head)
	}
	return ""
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

func findingSummary(round evidence.Round) string {
	if len(round.Findings) == 0 {
		return "no findings"
	}
	blockers := len(round.Blockers())
	return words.Count(blockers, "blocker") + ", " + words.Count(len(round.Findings)-blockers, "suggestion")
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
