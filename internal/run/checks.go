package run

import (
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Checks is the one list of what has been checked, which prompts, GitHub, the dashboard and the terminal all show.
func (w Work) Checks() (checks []evidence.Check) {
	v := w.Verification
	if v == nil {
		return nil
	}
	if checks = v.Gates.Checks(); v.Partial {
		return checks
	}
	for _, c := range w.Spec.Criteria {
		checks = append(checks, w.criterionCheck(c))
	}
	for _, text := range w.Spec.SetAside {
		const why = "set aside: an agent wrote it, and it does not hold now that a maintainer has asked for a change"
		checks = append(checks, evidence.Check{Name: text, Status: evidence.CheckSkipped, Summary: why})
	}
	isTampering := func(v evidence.Violation) bool { return v.Guard == evidence.TamperGuard }
	guards := w.violationCheck("Guards", "Colony's commits have nothing forbidden or protected.",
		"These may not be pushed as they are.", slices.DeleteFunc(slices.Clone(v.Violations), isTampering), nil)
	if !w.Changed() {
		guards.Status, guards.Summary = evidence.CheckSkipped, "They examine only Colony's commits, and there are none."
	}
	tampering := w.violationCheck("Tampering", "None found.", "The change weakens its checks.",
		collect.Filter(v.Violations, isTampering), v.Tampering)
	if len(v.Unchecked) > 0 {
		unread := "Not checked: " + strings.Join(v.Unchecked, ", ") + "."
		if tampering.Status == evidence.CheckPassed {
			tampering.Status, tampering.Summary = evidence.CheckDoubt, unread+" None found elsewhere."
		} else {
			tampering.Summary += " " + unread
		}
	}
	if checks = append(checks, guards, tampering); v.RedGreen != nil {
		checks = append(checks, v.RedGreen.Check())
	}
	if len(w.Flaky) > 0 {
		summary := "Failed, and then passed, on the same files: " + strings.Join(w.Flaky, ", ") + "."
		checks = append(checks, evidence.Check{Name: "Flaky", Status: evidence.CheckDoubt, Summary: summary})
	}
	return append(checks, v.Others...)
}

// criterionCheck has Colony's own result for a command, and the reviewers' for prose.
func (w Work) criterionCheck(c evidence.Criterion) evidence.Check {
	results := w.Verification.Criteria
	if round := w.CurrentRound(); round != nil {
		results = slices.Concat(results, round.Criteria)
	}
	for _, result := range results {
		if check := result.Check(); result.Criterion == c {
			if result.Shows() && c.Command != "" {
				check.Summary += " (it failed before this change)"
			}
			return check
		}
	}
	if c.Command == "" {
		return evidence.Check{Name: c.Text, Status: evidence.CheckSkipped, Summary: "no reviewer has judged it"}
	}
	return evidence.Check{Name: c.Text, Status: evidence.CheckDoubt, Summary: "not run, because setup failed"}
}

// violationCheck fails for the run's own violations until they are waived. Other people's are only shown.
func (w Work) violationCheck(name, none, some string, own, others []evidence.Violation) evidence.Check {
	check := evidence.Check{Name: name, Status: evidence.CheckPassed, Summary: none}
	for _, v := range slices.Concat(own, others) {
		check.Status, check.Summary = evidence.CheckDoubt, some
		check.Findings = append(check.Findings, evidence.CheckFinding{Path: v.Path, Message: v.Detail})
	}
	if slices.ContainsFunc(own, func(v evidence.Violation) bool { return !w.Waived(v) }) {
		check.Status = evidence.CheckFailed
	} else if len(own) > 0 && len(others) == 0 {
		check.Summary = "A maintainer has waived these."
	}
	return check
}
