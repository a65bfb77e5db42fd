package evidence

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"colony.example/colony/internal/text/collect"
)

// Gate is a shell command that must pass before work is reviewed.
type Gate struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	Dir     string `json:"dir,omitempty"` // where it runs; empty for the repository's root
	// Paths are globs from the repository's root. One that starts with "!" excludes.
	Paths   []string      `json:"paths,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"` // zero for the policy's
	CI      bool          `json:"ci,omitempty"`      // left to the repository's CI, so it has no command

	// A detected gate has one of these.
	Job      string `json:"job,omitempty"` // of a workflow, whose gates run in order and share their files
	Manifest string `json:"manifest,omitempty"`
}

// Source says where the gate came from.
func (g Gate) Source() string { return cmp.Or(g.Job, g.Manifest, "the settings") }

// Concerns reports whether a change to these paths calls for the gate. As in a
// GitHub workflow, the last glob that matches a path decides. With exclusions
// alone, every other path counts.
func (g Gate) Concerns(changed []string) bool {
	onlyExcludes := !slices.ContainsFunc(g.Paths, func(glob string) bool { return !strings.HasPrefix(glob, "!") })
	return len(g.Paths) == 0 || slices.ContainsFunc(changed, func(path string) bool {
		for _, glob := range slices.Backward(g.Paths) {
			if glob, excludes := strings.CutPrefix(glob, "!"); doublestar.MatchUnvalidated(glob, path) {
				return !excludes
			}
		}
		return onlyExcludes
	})
}

// onlyChecks names the gates that leave nothing for a later one.
var onlyChecks = regexp.MustCompile(`(?i)^(lint|vet|fmt|format|type-?check|test|unit|integration|e2e|verification)`)

// MayLeaveFiles reports whether a later gate may need what this one builds.
func (g Gate) MayLeaveFiles() bool { return !onlyChecks.MatchString(g.Name) }

// Serves reports whether a later gate may need the files that this one leaves.
func (g Gate) Serves(later Gate) bool {
	if g.Job != "" && later.Job != "" {
		return g.Job == later.Job
	}
	return g.MayLeaveFiles()
}

// Invocation is the command, and where it runs.
func (g Gate) Invocation() string {
	if g.Dir == "" {
		return g.Command
	}
	return g.Command + "  (in " + g.Dir + ")"
}

// Same reports whether two gates are one, wherever each came from.
func (g Gate) Same(other Gate) bool {
	return g.Name == other.Name && g.Command == other.Command && g.Dir == other.Dir &&
		slices.Equal(g.Paths, other.Paths) && g.Timeout == other.Timeout && g.CI == other.CI
}

// Tests is what a gate's output says about individual tests.
type Tests struct {
	Passed  int      `json:"passed"`
	Skipped int      `json:"skipped"`
	Failed  []string `json:"failed"` // stable names, sorted
	// Complete means that the runner reached its end and that Failed accounts
	// for every failure: nothing crashed, or failed to compile or load.
	Complete bool `json:"complete"`

	// The inventory: names like those in Failed, sorted and bounded.
	PassedNames  []string `json:"passed_names,omitempty"`
	SkippedNames []string `json:"skipped_names,omitempty"`
	// AllNamed means that the inventory names every test that passed or was skipped.
	AllNamed bool `json:"all_named,omitempty"`
}

// GateStatus is a gate's result, seen against the same gate on the base commit.
type GateStatus string

// red is false for a gate that passed, and for one that did not run.
func (s GateStatus) red() bool { return s != Passed && s != Skipped && s != LeftToCI }

// The results that a gate can have.
const (
	Passed GateStatus = "passed"
	Failed GateStatus = "failed"
	// Inherited is red, but every failing test fails on the base commit too.
	Inherited GateStatus = "inherited"
	// Unverified is red here and on the base commit, with no per-test results to tell them apart.
	Unverified GateStatus = "unverified"
	// Skipped did not run, because nothing that it covers has changed.
	Skipped GateStatus = "skipped"
	// LeftToCI did not run, because the repository's own CI runs it.
	LeftToCI GateStatus = "ci"
)

// GateResult is one run of a gate on one tree.
type GateResult struct {
	Gate
	Status   GateStatus    `json:"status"`
	ExitCode int           `json:"exit_code"`
	TimedOut bool          `json:"timed_out"`
	Duration time.Duration `json:"duration"`
	Tests    *Tests        `json:"tests"`            // nil when the output names no tests
	Excerpt  string        `json:"excerpt"`          // the useful part of a red gate's output
	Unread   bool          `json:"unread,omitempty"` // part of its output was too much to read
}

// CouldRun is false when the command says nothing about the code: the shell
// could not find or start it, or it never finished.
func (r GateResult) CouldRun() bool {
	return !r.TimedOut && r.ExitCode != 126 && r.ExitCode != 127
}

// Brief drops the names of the tests that did not fail, which are too many to keep with every result.
func (r GateResult) Brief() GateResult {
	if t := r.Tests; t != nil {
		r.Tests = &Tests{Passed: t.Passed, Skipped: t.Skipped, Failed: t.Failed, Complete: t.Complete}
	}
	return r
}

// Brief does the same to each.
func (all Gates) Brief() (brief Gates) {
	for _, r := range all {
		brief = append(brief, r.Brief())
	}
	return brief
}

// NotRun gives a result to each gate that is not among those that ran.
func NotRun(all, ran []Gate) (results Gates) {
	for _, g := range all {
		if g.CI {
			results = append(results, GateResult{Gate: g, Status: LeftToCI})
		} else if !slices.ContainsFunc(ran, g.Same) {
			results = append(results, GateResult{Gate: Gate{Name: g.Name}, Status: Skipped})
		}
	}
	return results
}

// Checks is the results in the shape that is shown. The skipped gates share one: a large repository has hundreds.
func (all Gates) Checks() (checks []Check) {
	if len(all) == 0 {
		const none = "None is configured and none was detected, so nothing has built or tested this change."
		return []Check{{Name: "No gates", Status: CheckDoubt, Summary: none}}
	}
	statuses := map[GateStatus]CheckStatus{Passed: CheckPassed, Failed: CheckFailed, LeftToCI: CheckSkipped}
	var skipped []string
	for _, g := range all {
		if g.Status == Skipped {
			skipped = append(skipped, g.Name)
			continue
		}
		checks = append(checks, Check{
			Name: g.Name, Status: cmp.Or(statuses[g.Status], CheckDoubt), Summary: g.Describe(),
			Command: g.Command, Output: g.Excerpt, Took: g.Duration,
		})
		if last := &checks[len(checks)-1]; g.Unread && g.Status == Passed {
			last.Status, last.Summary = CheckDoubt, last.Summary+", but it printed too much to tell whether every test ran"
		} else if g.HidesFailures() {
			last.Status, last.Summary = CheckDoubt, last.Summary+": it exited 0, although tests failed"
		}
	}
	if skipped != nil {
		summary := "Not run, since nothing that they cover has changed: " + strings.Join(skipped, ", ") + "."
		checks = append(checks, Check{Name: "Other gates", Status: CheckSkipped, Summary: summary})
	}
	return checks
}

// HidesFailures reports whether a gate passed with failing tests, as when a pipe loses their exit code.
func (r GateResult) HidesFailures() bool {
	return r.Status == Passed && r.Tests != nil && len(r.Tests.Failed) > 0
}

// Describe says the result in a few words.
func (r GateResult) Describe() string {
	var counts string
	if t := r.Tests; t != nil {
		counts = fmt.Sprintf(" (tests: %d passed, %d failed, %d skipped)", t.Passed, len(t.Failed), t.Skipped)
	}
	switch {
	case r.Status == Passed:
		return "passed" + counts
	case r.Status == Inherited:
		return "inherited: every failing test fails on the base commit too" + counts
	case r.Status == Unverified:
		return "unverified: red, and red on the base commit too" + counts
	case r.Status == Skipped:
		return "skipped: nothing that it covers has changed"
	case r.Status == LeftToCI:
		return "left to the repository's CI"
	case r.TimedOut:
		return "failed: timed out"
	}
	return fmt.Sprintf("failed with exit code %d%s", r.ExitCode, counts)
}

// Against reads a result in the light of the base commit's results.
func (r GateResult) Against(baseline []GateResult) GateResult {
	i := slices.IndexFunc(baseline, func(b GateResult) bool { return b.Same(r.Gate) })
	if !r.Status.red() || i < 0 || !baseline[i].Status.red() || !r.CouldRun() {
		return r
	}
	base := baseline[i]
	switch {
	case !base.explained():
		r.Status = Unverified
	case r.explained() && isSubset(r.Tests.Failed, base.Tests.Failed):
		r.Status = Inherited
	}
	return r
}

// explained reports whether named tests account for the gate being red.
func (r GateResult) explained() bool {
	return r.Tests != nil && r.Tests.Complete && len(r.Tests.Failed) > 0
}

// isSubset counts repeats, because two tests can share a name.
func isSubset(part, whole []string) bool {
	left := collect.CountsOf(whole)
	return !slices.ContainsFunc(part, func(name string) bool { return !left.Take(name) })
}
