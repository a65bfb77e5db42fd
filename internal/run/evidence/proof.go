package evidence

import (
	"cmp"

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
	Verdict RedVerdict `json:"verdict"`
	Red     []string   `json:"red"`    // new or changed tests that fail on base and pass on head
	Green   []string   `json:"green"`  // new tests that pass on both
	Detail  string     `json:"detail"` // why, for NotNeeded and NotChecked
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
	return Check{Name: "Red, then green", Status: cmp.Or(status, CheckDoubt), Summary: r.Describe()}
}
