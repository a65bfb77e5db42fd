package run

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// CheckState is where one of CI's checks stands.
type CheckState string

// The states of a check.
const (
	CheckPending    CheckState = "pending"
	CheckUnapproved CheckState = "unapproved" // a maintainer must allow it to run
	CheckPassed     CheckState = "passed"
	CheckSkipped    CheckState = "skipped" // or neutral: it stands in nothing's way, and proves nothing
	CheckFailed     CheckState = "failed"
)

// Check is an Actions job, another app's check run, or a commit status.
type Check struct {
	Name    string     `json:"name"`
	State   CheckState `json:"state"`
	ID      int64      `json:"id"`
	Kind    CheckKind  `json:"kind"`
	Summary string     `json:"summary"`
	Aborted bool       `json:"aborted"`       // it was cancelled, and did not fail by itself
	App     string     `json:"app,omitempty"` // that reports it
	Started time.Time  `json:"-"`             // by GitHub's clock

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

func (c Check) ofActions() bool { return c.Kind == JobCheck || c.Kind == WorkflowCheck }

// CheckKind says where a check's details are to be found.
type CheckKind string

// The kinds of check.
const (
	JobCheck      CheckKind = "job"      // in a log
	AppCheck      CheckKind = "app"      // in annotations
	StatusCheck   CheckKind = "status"   // nowhere
	WorkflowCheck CheckKind = "workflow" // nowhere: it has no jobs to show
)

// CI is all the checks on one commit, other than Colony's own.
type CI []Check

// In returns the checks that are in a state.
func (ci CI) In(state CheckState) CI { return only(ci, func(c Check) bool { return c.State == state }) }

// Unskipped leaves out the checks that ran nothing.
func (ci CI) Unskipped() CI { return only(ci, func(c Check) bool { return c.State != CheckSkipped }) }

// Clear reports whether every check has passed or was skipped.
func (ci CI) Clear() bool { return len(ci.In(CheckPassed)) == len(ci.Unskipped()) }

// Passes reports whether a check has passed.
func (ci CI) Passes(c Check) bool { return slices.ContainsFunc(ci.In(CheckPassed), c.Is) }

// Fails reports whether a check is red. One that failed on a schedule, say, and passed for the push is not.
func (ci CI) Fails(c Check) bool { return slices.ContainsFunc(ci.Culprits(), c.Is) && !ci.Passes(c) }

// Has reports whether there is a check of that name.
func (ci CI) Has(name string) bool {
	return slices.ContainsFunc(ci, func(c Check) bool { return c.Name == name })
}

// Names lists the first few checks, for a sentence.
func (ci CI) Names() string {
	names := make([]string, len(ci))
	for i, c := range ci {
		names[i] = c.Name
	}
	return firstFew(names)
}

func firstFew(names []string) string {
	const most = 10
	if len(names) > most {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("%d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

// A check about the pull request's paperwork, and not its code.
var paperwork = regexp.MustCompile(`(?i)\b(cla|dco|wip|policy-bot|pullapprove|mergify|commitlint|semantic[ -](pull[ -]request|pr)|` +
	`(pr|pull[ -]request)[ -](title|labels?|description)|(check|lint|validate)[ -](title|labels?)|title[ -](check|lint)|` +
	`approvals?|approved|(required?|needs?)[ -](reviews?|labels?|milestone)|review[ -]required|sign(ed)?[ -]?off)\b|^(title|labels?|milestone)$`)

// AboutCode leaves out the checks that no change to the code can fix: paperwork, and those that the policy names.
func (ci CI) AboutCode(policy CIPolicy) CI {
	return only(ci, func(c Check) bool {
		isTest := strings.Contains(strings.ToLower(c.Name), "test") // such as "approval tests"
		return (isTest || !paperwork.MatchString(strings.ReplaceAll(c.Name, "_", " "))) && !policy.ignores(c.Name)
	})
}

// ignores matches whole names in any letter case, with * for anything.
func (p CIPolicy) ignores(name string) bool {
	return slices.ContainsFunc(p.Ignore, func(pattern string) bool {
		return regexp.MustCompile(`(?is)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `$`).MatchString(name)
	})
}

// Culprits is the failed checks, less those that were only cancelled because of them.
func (ci CI) Culprits() CI {
	failed := ci.In(CheckFailed)
	if own := only(failed, func(c Check) bool { return !c.Aborted }); len(own) > 0 {
		return own
	}
	return failed
}

// Diagnosis is why CI failed, when the code is to blame.
type Diagnosis struct {
	Failures CI     `json:"failures"`
	Excerpts string `json:"excerpts"`
	Summary  string `json:"summary"`
}
