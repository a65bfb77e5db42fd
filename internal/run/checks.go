package run

import (
	"cmp"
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
	checks = append(append(checks, guards), w.proofs(collect.Filter(v.Violations, isTampering))...)
	if len(w.Flaky) > 0 {
		summary := "Failed, and then passed, on the same files: " + strings.Join(w.Flaky, ", ") + "."
		checks = append(checks, evidence.Check{Name: "Flaky", Status: evidence.CheckDoubt, Summary: summary})
	}
	checks = append(checks, v.Others...)
	for i, c := range checks {
		checks[i].Ruling = w.rulingOn(c)
	}
	return checks
}

func (w Work) proofs(tampering []evidence.Violation) (checks []evidence.Check) {
	v := w.Verification
	if v.OldTests != nil {
		checks = append(checks, v.OldTests.Check())
	}
	c := w.violationCheck(evidence.TamperingName, "None found.", "The change hides tests that fail.",
		tampering, v.Tampering)
	if c.Findings = append(c.Findings, v.Suspected...); c.Status == evidence.CheckPassed && len(c.Findings) > 0 {
		c.Status, c.Summary = evidence.CheckDoubt, "These may weaken the checks. No old test was seen to fail for them."
	}
	if checks = append(checks, c); v.RedGreen != nil {
		checks = append(checks, v.RedGreen.Check())
	}
	if v.Mutants != nil {
		checks = append(checks, v.Mutants.Check())
	}
	return checks
}

func (w Work) rulingOn(c evidence.Check) *evidence.Ruling {
	rulings := cmp.Or(w.CurrentRound(), &evidence.Round{}).Rulings
	if i := slices.IndexFunc(rulings, func(r evidence.Ruling) bool { return r.Check == c.Name }); i >= 0 &&
		c.Status == evidence.CheckDoubt {
		return &rulings[i]
	}
	return nil
}

// Doubts lists the checks that a reviewer is to rule on. Those of the gates are about the repository, and not the
// change, and a maintainer has already ruled on what is waived.
func (w Work) Doubts() []evidence.Check {
	v := w.CurrentVerification()
	if v == nil {
		return nil
	}
	return collect.Filter(w.Checks()[len(v.Gates.Checks()):], func(c evidence.Check) bool {
		return c.Status == evidence.CheckDoubt && c.Name != evidence.ToolchainsName &&
			(c.Summary != allWaived || len(v.Suspected) > 0)
	})
}

// unruled reports whether nobody has weighed a doubt that the change may break or hide something.
func (w Work) unruled() bool {
	return slices.ContainsFunc(w.Doubts(), func(c evidence.Check) bool {
		return c.Ruling == nil && collect.OneOf(c.Name, evidence.OldTestsName, evidence.TamperingName)
	})
}

const allWaived = "A maintainer has waived these."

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
		check.Summary = allWaived
	}
	return check
}
