package pr

import (
	"regexp"
	"slices"
	"time"

	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/text/collect"
)

// Expectation says whether a repository's workflows run for a pull request.
type Expectation int

// The expectations, from the least.
const (
	NoWorkflow      Expectation = iota
	PerhapsWorkflow             // it depends on the paths, say
	SurelyWorkflow
)

// mainCI picks the head's checks that are the repository's own CI, unlike a preview or a labeller that reports at once.
// It also reports whether the repository has any. That is its workflows, or else the apps that report on the
// base branch, along with whatever the rules require.
func (s Status) mainCI(policy ci.Policy) (_ ci.Checks, expected bool) {
	code, services := s.CI.AboutCode(policy), s.services(policy)
	belongs := func(c ci.Check) bool { return c.ForCommit }
	switch {
	case slices.ContainsFunc(code, belongs):
	case s.Workflows == SurelyWorkflow && !slices.ContainsFunc(s.CI, belongs):
	case len(services) > 0:
		belongs = func(c ci.Check) bool { return slices.Contains(services, c.App) }
	case s.Workflows == NoWorkflow:
		return code, len(code) > 0
	}
	checks := collect.Filter(code, func(c ci.Check) bool { return belongs(c) || slices.Contains(s.Rules.Checks, c.Name) })
	if skipped := skippedTests(checks); len(skipped) > 0 {
		return skipped, true
	}
	return checks, true
}

var testLike = regexp.MustCompile(`(?i)test|\b(ci|specs?|build)\b`)

// skippedTests is the tests of workflows that were skipped whole, if no other tests ran.
// Some other workflow's success does not stand in for them.
func skippedTests(checks ci.Checks) ci.Checks {
	tests := collect.Filter(checks, func(c ci.Check) bool { return testLike.MatchString(c.Name) })
	if len(tests.Unskipped()) > 0 {
		return nil
	}
	return collect.Filter(tests, func(test ci.Check) bool {
		return !slices.ContainsFunc(checks.Unskipped(), func(c ci.Check) bool {
			return c.App == test.App && c.Definition == test.Definition
		})
	})
}

// services lists the apps other than Actions that check the base branch's code.
func (s Status) services(policy ci.Policy) (apps []string) {
	for _, c := range s.BaseCI.AboutCode(policy).Unskipped() {
		if !c.OfActions() {
			apps = append(apps, c.App)
		}
	}
	return apps
}

// HasCI reports whether the repository has CI for its code.
func (s Status) HasCI(policy ci.Policy) bool {
	_, expected := s.mainCI(policy)
	return expected
}

// AwaitsCI reports whether it has, and none of that has run or is running on the head.
func (s Status) AwaitsCI(policy ci.Policy) bool {
	checks, expected := s.mainCI(policy)
	return expected && len(checks.Unskipped()) == 0
}

// skippedCI is the repository's CI, if all of it was skipped.
func (s Status) skippedCI(policy ci.Policy) ci.Checks {
	if checks, _ := s.mainCI(policy); len(checks.Unskipped()) == 0 {
		return checks
	}
	return nil
}

// moreCIBy is the time until which CI that has not shown itself may still do so. No event says that it never will.
func (s Status) moreCIBy(policy ci.Policy, patience time.Duration) (by time.Time) {
	all, _ := s.mainCI(policy)
	ran, moment := all.Unskipped(), patience/15
	if len(ran) == 0 {
		return by
	}
	allow := func(when bool, from time.Time, wait time.Duration) {
		if when && from.Add(wait).After(by) {
			by = from.Add(wait)
		}
	}
	first := slices.MinFunc(ran, func(a, b ci.Check) int { return a.Started.Compare(b.Started) }).Started
	silent := func(app string) bool {
		return !slices.ContainsFunc(s.CI, func(c ci.Check) bool { return c.App == app })
	}
	allow(slices.ContainsFunc(s.services(policy), silent), first, patience)
	allow(s.Workflows != NoWorkflow && !slices.ContainsFunc(s.CI, ci.Check.OfActions), first, moment)

	// What CI said of a draft may not be all that it has to say, least of all if it skipped something.
	onlyAsDraft := !s.Readied.IsZero() &&
		!slices.ContainsFunc(ran, func(c ci.Check) bool { return c.Started.After(s.Readied) })
	allow(onlyAsDraft, s.Readied, moment)
	allow(onlyAsDraft && len(ran) < len(all), s.Readied, patience)
	return by
}
