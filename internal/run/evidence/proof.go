package evidence

import (
	"cmp"
	"fmt"
	"time"

	"colony.example/colony/internal/text/words"
)

// Tampering is a sign that a change weakens the checks on it.
type Tampering struct {
	Kind    string `json:"kind"` // a few words, such as "test deleted"
	Path    string `json:"path"` // empty when only the runner's results show it
	Line    int    `json:"line"`
	Subject string `json:"subject"` // the test, target or rule; with Kind and Path, the finding's identity
	Detail  string `json:"detail"`  // a clause for people: "no longer asserts on err"
}

// RedGreen says whether a change's own tests show that it does something.
type RedGreen struct {
	Verdict RedVerdict    `json:"verdict"`
	Red     []string      `json:"red"`             // new or changed tests that fail on base and pass on head
	Green   []string      `json:"green"`           // new tests that pass on both
	Detail  string        `json:"detail"`          // why, for NotNeeded and NotChecked
	Bites   bool          `json:"bites,omitempty"` // the tests have noticed a fault in the change
	Took    time.Duration `json:"duration,omitempty"`
}

// Describe says the verdict in a sentence or two of plain text.
func (r RedGreen) Describe() string {
	names := func(tests []string) string {
		if len(tests) == 0 {
			return "."
		}
		return ": " + words.FirstFew(tests) + "."
	}
	text := map[RedVerdict]string{
		RedByAssertion: "The change's tests fail on the base commit, by assertion, and pass on head" + names(r.Red),
		RedByBuild: "The change's tests fail on the base commit only because they do not compile or load there, " +
			"and pass on head" + names(r.Red),
		GreenOnBoth: "The change's tests pass on the base commit too, so they do not show that it does anything" +
			names(r.Green),
		Untested:   "Code has changed and no test has. That is fine only if its behaviour is the same.",
		NotNeeded:  "No new test is needed: " + r.Detail + ".",
		NotChecked: "Not checked: " + r.Detail + ".",
	}[r.Verdict]
	if r.Verdict == RedByBuild && r.Bites {
		text += " They do fail when a fault is put in the change."
	}
	if r.Verdict != GreenOnBoth && len(r.Green) > 0 {
		text += " These pass on both" + names(r.Green)
	}
	return text
}

// RedVerdict sums up a RedGreen.
type RedVerdict string

// The verdicts.
const (
	RedByAssertion RedVerdict = "by-assertion"  // on base, a test runs and fails
	RedByBuild     RedVerdict = "by-build"      // on base, the tests only fail to compile or load
	GreenOnBoth    RedVerdict = "green-on-both" // code changed, and its tests pass without the change too
	Untested       RedVerdict = "untested"      // code changed, and no test did
	NotNeeded      RedVerdict = "not-needed"    // only documentation, comments, settings or tests changed
	NotChecked     RedVerdict = "not-checked"   // Colony cannot tell here
)

// Check is the result in the shape that is shown.
func (r RedGreen) Check() Check {
	status := map[RedVerdict]CheckStatus{RedByAssertion: CheckPassed, NotNeeded: CheckSkipped}[r.Verdict]
	if r.Verdict == RedByBuild && r.Bites {
		status = CheckPassed
	}
	return Check{Name: "Red, then green", Status: cmp.Or(status, CheckDoubt), Summary: r.Describe(), Took: r.Took}
}

// The names of the proofs whose doubts say that the change may break or hide something.
const (
	OldTestsName  = "Old tests"
	TamperingName = "Tampering"
)

// OldTests is what the tests, as the base commit has them, make of the new code.
type OldTests struct {
	Edited  bool           `json:"edited"` // the change has touched a test, a fixture or a gate's script
	Ran     bool           `json:"ran"`
	Changes []CheckFinding `json:"changes"` // of behaviour: one for each that fails
	More    int            `json:"more,omitempty"`
	Output  string         `json:"output,omitempty"`
	Took    time.Duration  `json:"duration,omitempty"`
}

// Check is the result in the shape that is shown.
func (o OldTests) Check() Check {
	c := Check{Name: OldTestsName, Status: CheckSkipped, Findings: o.Changes, Output: o.Output, Took: o.Took}
	switch {
	case len(o.Changes) > 0:
		c.Status, c.Summary = CheckDoubt, "Behaviour has changed: put back as they were, not all pass on the new code."
		if o.More > 0 {
			c.Summary += " " + words.Count(o.More, "failure") + " more are not listed."
		}
	case o.Ran:
		c.Status, c.Summary = CheckPassed, "Put back as they were, they pass on the new code."
	default:
		c.Summary = "No separate run was needed: the change leaves either the old tests or the code as they were."
	}
	return c
}

// Mutants is what the tests made of small faults in the change.
type Mutants struct {
	Noticed   int            `json:"noticed"`
	Survivors []CheckFinding `json:"survivors"`
	Skipped   string         `json:"skipped,omitempty"` // why, if none was tried
	Took      time.Duration  `json:"duration,omitempty"`
}

// Check is the result in the shape that is shown.
func (m Mutants) Check() Check {
	c := Check{Name: "Would the tests notice?", Status: CheckPassed, Findings: m.Survivors, Took: m.Took}
	tried := m.Noticed + len(m.Survivors)
	c.Summary = fmt.Sprintf("They noticed %d of %s put in the change.", m.Noticed, words.Count(tried, "fault"))
	if tried == 0 {
		c.Status, c.Summary = CheckSkipped, "No fault was tried: "+m.Skipped+"."
	} else if len(m.Survivors) > 0 {
		c.Status = CheckDoubt
	}
	return c
}
