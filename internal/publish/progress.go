package publish

import (
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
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
		spend = append(slices.Clip(spend), run.Spend{Phase: v.Phase})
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
	case phase == run.Prepare && v.Prepared():
		return fmt.Sprintf("%s at %.7s, %s", w.BaseBranch, w.Base.SHA, run.Count(len(v.Policy.Checks.Gates), "gate"))
	case phase == run.Plan && w.Plan != nil:
		return run.Count(len(w.Plan.Tasks), "task")
	case phase == run.Decompose && w.Plan != nil:
		return run.Count(len(w.Plan.Parts), "part")
	case phase == run.Audit && w.Audits > 0:
		return run.Count(w.Audits, "round")
	case phase == run.PlanReview && w.PlanReview != nil:
		return run.Verdict{Approve: w.PlanReview.Approve}.Word()
	case phase == run.Implement:
		return fmt.Sprintf("%d of %s done", len(w.Notes), run.Count(len(v.Tasks()), "task"))
	case phase == run.Diagnose && w.Diagnosis != nil:
		return w.Diagnosis.Failures.Names() + ": " + w.Diagnosis.Summary
	case phase == run.Resolve && w.Changed():
		return run.Count(len(w.Conflicts), "conflict")
	case phase == run.Verify && w.CurrentVerification() != nil:
		return gateSummary(*w.CurrentVerification())
	case phase == run.Fix && w.Fixes > 0:
		return run.Count(w.Fixes, "round")
	case phase == run.Review && len(w.Rounds) > 0:
		return fmt.Sprintf("round %d: %s", len(w.Rounds), findingSummary(w.Rounds[len(w.Rounds)-1]))
	case phase == run.Decide && w.CurrentDecision() != nil:
		return w.Decision.Word()
	case phase == run.Deliver && w.PullRequest != nil:
		return fmt.Sprintf("#%d at %.7s", w.PullRequest.Number, w.PullRequest.Head)
	}
	return ""
}

func gateSummary(v run.Verification) string {
	if len(v.Gates) == 0 {
		return "no gates"
	}
	var parts []string
	for _, status := range []run.GateStatus{run.Failed, run.Unverified, run.Inherited, run.Passed} {
		if names := v.Naming(status); len(names) > 0 {
			parts = append(parts, strings.Join(names, ", ")+" "+string(status))
		}
	}
	if names := v.With(run.LeftToCI); len(names) > 0 {
		parts = append(parts, strings.Join(names, ", ")+" left to CI")
	}
	if skipped := len(v.With(run.Skipped)); skipped > 0 {
		parts = append(parts, run.Count(skipped, "gate")+" not concerned")
	}
	return strings.Join(parts, "; ")
}

func findingSummary(round run.Round) string {
	if len(round.Findings) == 0 {
		return "no findings"
	}
	blockers := len(round.Blockers())
	return run.Count(blockers, "blocker") + ", " + run.Count(len(round.Findings)-blockers, "suggestion")
}
