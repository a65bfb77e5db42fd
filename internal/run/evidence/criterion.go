package evidence

import "colony.example/colony/internal/text/collect"

// Criterion is one acceptance criterion.
type Criterion struct {
	Text        string `json:"text"`        // as it was written
	Command     string `json:"command"`     // empty for prose, which reviewers judge
	Expectation string `json:"expectation"` // empty means that the command passes
}

// CriterionResult is whether a criterion holds on one tree.
type CriterionResult struct {
	Criterion
	Holds  bool   `json:"holds"`
	Got    string `json:"got"` // what the command did, or the reviewer's evidence
	Output string `json:"output"`

	Inherited bool `json:"inherited"`         // it did not hold on the pull request before this run either
	Already   bool `json:"already,omitempty"` // it held on the base commit too
}

// Word says the result as a verb.
func (c CriterionResult) Word() string {
	switch {
	case c.Shows():
		return "holds"
	case c.Holds:
		return "holds, but did on the base commit too, so it is no evidence of the change"
	}
	return "does not hold"
}

// Shows reports whether the result is evidence that the change does what was asked.
func (c CriterionResult) Shows() bool { return c.Holds && !c.Already }

// Check is the result in the shape that is shown.
func (c CriterionResult) Check() Check {
	check := Check{Name: c.Text, Status: CheckPassed, Summary: c.Word() + ": " + c.Got, Command: c.Command}
	if c.Command == "" {
		check.Summary = c.Word() + ", say the reviewers: " + c.Got
	}
	if !c.Holds {
		check.Status, check.Output = CheckFailed, c.Output
	} else if c.Already {
		check.Status = CheckDoubt
	}
	return check
}

// Unmet lists those that do not hold.
func (all Criteria) Unmet() []CriterionResult {
	return collect.Filter(all, func(c CriterionResult) bool { return !c.Holds })
}
