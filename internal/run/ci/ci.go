// Package ci describes what a repository's own CI has reported on a commit.
package ci

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// State is where one of CI's checks stands.
type State string

// The states of a check.
const (
	Pending    State = "pending"
	Unapproved State = "unapproved" // a maintainer must allow it to run
	Passed     State = "passed"
	Skipped    State = "skipped" // or neutral: it stands in nothing's way, and proves nothing
	Failed     State = "failed"
)

// Check is an Actions job, another app's check run, or a commit status.
type Check struct {
	Name    string    `json:"name"`
	State   State     `json:"state"`
	ID      int64     `json:"id"`
	Kind    Kind      `json:"kind"`
	Summary string    `json:"summary"`
	Aborted bool      `json:"aborted"`       // it was cancelled, and did not fail by itself
	App     string    `json:"app,omitempty"` // that reports it
	Started time.Time `json:"-"`             // by GitHub's clock

	// For an Actions job.
	Definition int64 `json:"definition,omitempty"` // the ID that all runs of its workflow share
	ForCommit  bool  `json:"-"`                    // a push or a pull request set it off, so it had the commit's code
	Workflow   int64 `json:"workflow"`             // the run's ID
	Attempt    int   `json:"attempt"`
	Finished   bool  `json:"finished"` // so have the run's other jobs
}

// Is reports whether two results are of the same check. A name alone is not enough: many workflows have a "test".
func (c Check) Is(other Check) bool {
	return c.App == other.App && c.Definition == other.Definition && c.Name == other.Name
}

// OfActions reports whether GitHub Actions ran it.
func (c Check) OfActions() bool { return c.Kind == JobCheck || c.Kind == WorkflowCheck }

// Kind says where a check's details are to be found.
type Kind string

// The kinds of check.
const (
	JobCheck      Kind = "job"      // in a log
	AppCheck      Kind = "app"      // in annotations
	StatusCheck   Kind = "status"   // nowhere
	WorkflowCheck Kind = "workflow" // nowhere: it has no jobs to show
)

// Checks is all the checks on one commit, other than Colony's own.
type Checks []Check

// In returns the checks that are in a state.
func (checks Checks) In(state State) Checks {
	return collect.Filter(checks, func(c Check) bool { return c.State == state })
}

// Unskipped leaves out the checks that ran nothing.
func (checks Checks) Unskipped() Checks {
	return collect.Filter(checks, func(c Check) bool { return c.State != Skipped })
}

// Clear reports whether every check has passed or was skipped.
func (checks Checks) Clear() bool { return len(checks.In(Passed)) == len(checks.Unskipped()) }

// Passes reports whether a check has passed.
func (checks Checks) Passes(c Check) bool { return slices.ContainsFunc(checks.In(Passed), c.Is) }

// Fails reports whether a check is red. One that failed on a schedule, say, and passed for the push is not.
func (checks Checks) Fails(c Check) bool {
	return slices.ContainsFunc(checks.Culprits(), c.Is) && !checks.Passes(c)
}

// Has reports whether there is a check of that name.
func (checks Checks) Has(name string) bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return c.Name == name })
}

// Names lists the first few checks, for a sentence.
func (checks Checks) Names() string {
	return words.FirstFew(collect.Texts(checks, func(c Check) string { return c.Name }))
}

// AboutCode leaves out the checks that no change to the code can fix: administrative ones, and those in the policy.
func (checks Checks) AboutCode(policy Policy) Checks {
	return collect.Filter(checks, func(c Check) bool {
		isTest := strings.Contains(strings.ToLower(c.Name), "test") // such as "approval tests"
		return (isTest || !administrative.MatchString(strings.ReplaceAll(c.Name, "_", " "))) &&
			!policy.ignores(c.Name)
	})
}

// Culprits is the failed checks, less those that were only cancelled because of them.
func (checks Checks) Culprits() Checks {
	failed := checks.In(Failed)
	if own := collect.Filter(failed, func(c Check) bool { return !c.Aborted }); len(own) > 0 {
		return own
	}
	return failed
}

// Failures identifies a set of results, so that each starts at most one run. A job that is run again gets a new ID.
func (checks Checks) Failures() string {
	var failed []int64
	for _, check := range checks.In(Failed) {
		failed = append(failed, check.ID)
	}
	return fmt.Sprint(failed, len(checks.In(Pending)) > 0)
}

// A check about the pull request's title, labels or approvals, and not its code.
var administrative = regexp.MustCompile(`(?i)\b(cla|dco|wip|policy-bot|pullapprove|mergify|commitlint|` +
	`semantic[ -](pull[ -]request|pr)|` +
	`(pr|pull[ -]request)[ -](title|labels?|description)|(check|lint|validate)[ -](title|labels?)|title[ -](check|lint)|` +
	`approvals?|approved|(required?|needs?)[ -](reviews?|labels?|milestone)|review[ -]required|sign(ed)?[ -]?off)\b|` +
	`^(title|labels?|milestone)$`)

// Policy says how far Colony follows a red pull request.
type Policy struct {
	Auto       bool     `json:"auto"`
	MaxRetries int      `json:"max_retries"`
	Ignore     []string `json:"ignore"`
}

// ignores matches whole names in any letter case, with * for anything.
func (p Policy) ignores(name string) bool {
	return slices.ContainsFunc(p.Ignore, func(pattern string) bool {
		pattern = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)
		return regexp.MustCompile(`(?is)^` + pattern + `$`).MatchString(name)
	})
}

// Repeated reports whether any of the checks has been run more than once.
func (checks Checks) Repeated() bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return c.Attempt > 1 })
}
