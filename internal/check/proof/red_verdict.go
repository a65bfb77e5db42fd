package proof

import (
	"cmp"
	"slices"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

const maxListed = 100

// Read gives the verdict from the gates' results on base, the plan's results on
// base with its files laid over, and the gates' results on head. withTests is
// nil when nothing ran.
func (p RedPlan) Read(baseline, withTests, head []evidence.GateResult) evidence.RedGreen {
	if p.answer.Verdict != "" {
		return p.answer
	}
	all := notChecked("the change's tests could not be run on the base commit")
	var red, green []string
	first := true
	for _, g := range p.Gates {
		base, with, after := resultOf(baseline, g), resultOf(withTests, g), resultOf(head, g)
		if base == nil || with == nil || after == nil {
			continue
		}
		one := p.readGate(*base, *with, *after)
		red, green = append(red, one.Red...), append(green, one.Green...)
		if first || slices.Index(strongestFirst, one.Verdict) < slices.Index(strongestFirst, all.Verdict) {
			all, first = one, false
		}
	}
	if all.Verdict == evidence.GreenOnBoth && p.leftOut {
		all = notChecked(onlyInNewFiles)
	}
	all.Red, all.Green = shortlist(red), shortlist(green)
	return all
}

var strongestFirst = []evidence.RedVerdict{
	evidence.RedByAssertion, evidence.RedByBuild, evidence.GreenOnBoth, evidence.NotChecked,
}

var (
	loadFailure = language.AnyOf(`%s`, func(l *language.Language) []string { return l.LoadFailure })
	buildError  = language.AnyOf(`%s`, func(l *language.Language) []string { return l.BuildError })
)

func (p RedPlan) readGate(base, with, head evidence.GateResult) evidence.RedGreen {
	if !with.CouldRun() {
		return notChecked("the change's tests did not finish on the base commit")
	}
	before, during, after := testsOf(base), testsOf(with), testsOf(head)
	failedBefore, passedBefore := collect.CountsOf(before.Failed), collect.CountsOf(before.PassedNames)
	passesOnHead := p.passesOn(head)
	fresh := collect.Filter(during.Failed, func(name string) bool { return !failedBefore.Take(name) })
	result := evidence.RedGreen{
		Red: collect.Filter(fresh, func(name string) bool {
			return !loadFailure().MatchString(name) && (p.unknown || p.changed.matches(name)) && passesOnHead(name)
		}),
		Green: collect.Filter(during.PassedNames, func(name string) bool {
			return passedBefore[name] == 0 && p.added.matches(name) && passesOnHead(name)
		}),
	}
	switch {
	case len(result.Red) > 0:
		result.Verdict = evidence.RedByAssertion
	case !isClean(head, base):
		return notChecked("the tests do not pass on the change either")
	case during.Passed == 0 && len(fresh) == 0 && (with.Status == evidence.Passed || during.Complete) &&
		(with.Tests != nil || len(after.PassedNames) > 0):
		return notChecked("the change's tests did not run on the base commit, or fail there already")
	case with.Status == evidence.Passed || during.Complete && len(fresh) == 0:
		result.Verdict = evidence.GreenOnBoth
	case base.Status != evidence.Passed && !before.Complete:
		return notChecked("the tests already fail on the base commit, and the runner does not say which")
	case buildError().MatchString(with.Excerpt) || slices.ContainsFunc(fresh, loadFailure().MatchString):
		result.Verdict = evidence.RedByBuild
	case base.Status == evidence.Passed && len(fresh) == 0:
		result.Verdict = evidence.RedByAssertion // by the exit codes alone
	default:
		return notChecked("no test that fails on the base commit is seen to pass on the change")
	}
	return result
}

// passesOn tells whether a test passes in a run.
// Runners may name a test one way when it fails and another when it passes.
func (p RedPlan) passesOn(r evidence.GateResult) func(name string) bool {
	tests := testsOf(r)
	passed, others := collect.CountsOf(tests.PassedNames), collect.CountsOf(tests.Failed, tests.SkippedNames)
	seen := collect.CountBy(tests.PassedNames, p.changed.find)
	finished := r.Status == evidence.Passed || tests.Complete
	return func(name string) bool {
		return passed[name] > 0 ||
			finished && others[name] == 0 && (!tests.AllNamed || p.unknown || seen[p.changed.find(name)] > 0)
	}
}

// isClean reports whether a gate passes, or fails only in tests that fail on base too.
func isClean(head, base evidence.GateResult) bool {
	return head.Status == evidence.Passed || head.Against([]evidence.GateResult{base}).Status == evidence.Inherited
}

func notChecked(why string) evidence.RedGreen {
	return evidence.RedGreen{Verdict: evidence.NotChecked, Detail: why}
}

func resultOf(results []evidence.GateResult, g evidence.Gate) *evidence.GateResult {
	if i := slices.IndexFunc(results, func(r evidence.GateResult) bool { return r.Name == g.Name }); i >= 0 {
		return &results[i]
	}
	return nil
}

func testsOf(r evidence.GateResult) evidence.Tests { return *cmp.Or(r.Tests, &evidence.Tests{}) }

func shortlist(names []string) []string { return collect.First(collect.Unique(names), maxListed) }

// Red is a RedPlan with its results.
type Red struct {
	RedPlan
	Results evidence.Gates
}

func (r Red) failed(g evidence.Gate) bool {
	result := resultOf(r.Results, g)
	return result != nil && result.Status != evidence.Passed
}

// passed reports whether the change's version of a test is known to pass on the base commit.
func (r Red) passed(g evidence.Gate, name string) bool {
	result := resultOf(r.Results, g)
	if result == nil || (!r.unknown && !r.changed.matches(name)) {
		return false
	}
	tests := testsOf(*result)
	return passesLike(tests, name) || !tests.AllNamed && (result.Status == evidence.Passed ||
		tests.Complete && !slices.ContainsFunc(tests.Failed, func(other string) bool {
			return other == name || r.changed.find(other) == r.changed.find(name) || r.added.matches(other)
		}))
}

// DidNotBuild reports whether a command failed because its code does not compile or load.
func DidNotBuild(r evidence.GateResult) bool {
	return buildError().MatchString(r.Excerpt) || slices.ContainsFunc(testsOf(r).Failed, loadFailure().MatchString)
}
