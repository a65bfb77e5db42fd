// Package evidence holds what checks and reviewers have found about one tree.
package evidence

import (
	"cmp"
	"strings"

	"colony.example/colony/internal/text/collect"
)

// Subject is what a piece of evidence is about. Evidence about any other
// subject counts for nothing.
type Subject struct {
	Tree      string `json:"tree"`
	MergeBase string `json:"merge_base"`
}

// Verification is what Colony's own checks found.
type Verification struct {
	Subject    Subject        `json:"subject"`
	Partial    bool           `json:"partial"` // between tasks: only the spec's verification commands ran
	Gates      Gates          `json:"gates"`
	Criteria   Criteria       `json:"criteria"`
	Violations []Violation    `json:"violations"`          // in the run's own commits
	Tampering  []Violation    `json:"tampering"`           // in other people's: shown, and not held
	Unchecked  []string       `json:"unchecked,omitempty"` // only in stored results: languages that were not read
	Suspected  []CheckFinding `json:"suspected,omitempty"` // signs of tampering that no failing test bears out
	OldTests   *OldTests      `json:"old_tests,omitempty"`
	Mutants    *Mutants       `json:"mutants,omitempty"`
	RedGreen   *RedGreen      `json:"red_green"`
	Others     []Check        `json:"checks,omitempty"` // those that need no detail of their own
}

// With lists the names of the gates that have a status.
func (v Verification) With(status GateStatus) []string {
	var names []string
	for _, g := range v.Gates {
		if g.Status == status {
			names = append(names, g.Name)
		}
	}
	return names
}

// Failures lists the gates, and the other checks with no detail of their own, that send the work back.
func (v Verification) Failures() []Check {
	return collect.Filter(append(v.Gates.Checks(), v.Others...), func(c Check) bool { return c.Status == CheckFailed })
}

// Naming is With for people to read: it tells a gate that ran out of time from one that found a fault.
func (v Verification) Naming(status GateStatus) (names []string) {
	for _, g := range v.Gates {
		if g.TimedOut {
			g.Name += " (timed out)"
		}
		if g.Status == status {
			names = append(names, g.Name)
		}
	}
	return names
}

// DescribeFailures names the Failures, in sentences.
func (v Verification) DescribeFailures() (text string) {
	red := v.Naming(Failed)
	if red != nil {
		text = "Red gates: " + strings.Join(red, ", ") + "."
	}
	for _, c := range v.Failures()[len(red):] {
		text += ` The check "` + c.Name + `" failed.`
	}
	return strings.TrimSpace(text)
}

// Owed lists the unmet commands that are this run's to meet. Meeting the others could undo what a person chose.
func (v Verification) Owed() []CriterionResult {
	return collect.Filter(v.Criteria.Unmet(), func(c CriterionResult) bool { return !c.Inherited })
}

// BehaviourChanges lists the old tests that fail on the new code.
func (v Verification) BehaviourChanges() []CheckFinding {
	return cmp.Or(v.OldTests, &OldTests{}).Changes
}

// Unnoticed lists the faults that no test noticed.
func (v Verification) Unnoticed() []CheckFinding { return cmp.Or(v.Mutants, &Mutants{}).Survivors }

// Ran lists the results of the gates that Colony ran itself.
func (v Verification) Ran() []GateResult {
	return collect.Filter(v.Gates, func(g GateResult) bool { return g.Status != Skipped && g.Status != LeftToCI })
}
