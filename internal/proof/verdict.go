package proof

import (
	"regexp"
	"slices"

	"colony.example/colony/internal/run"
)

const maxListed = 100

// Read gives the verdict from the gates' results on base, the plan's results on
// base with its files laid over, and the gates' results on head. withTests is
// nil when nothing ran.
func (p RedPlan) Read(baseline, withTests, head []run.GateResult) run.RedGreen {
	if p.settled.Verdict != "" {
		return p.settled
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
	if all.Verdict == run.GreenOnBoth && p.unrun {
		all = notChecked(onlyInNewFiles)
	}
	all.Red, all.Green = shortlist(red), shortlist(green)
	return all
}

var strongestFirst = []run.RedVerdict{run.RedByAssertion, run.RedByBuild, run.GreenOnBoth, run.NotChecked}

var (
	// standIn is a name that a runner gives to a file that it could not load.
	standIn    = regexp.MustCompile(`^unittest\.loader\.|^[^ :]+\.py$|^(\S+ > )?\S+\.[cm]?[jt]sx?$`)
	buildError = regexp.MustCompile(`\[(build|setup) failed\]|could not compile|\b(Import|ModuleNotFound|Syntax)Error\b|Cannot find (module|package)|` +
		`error TS\d+|Test suite failed to run|Failed Suites|COMPILATION ERROR|Compilation failed|undefined reference|error CS\d+`)
)

func (p RedPlan) readGate(base, with, head run.GateResult) run.RedGreen {
	if !with.CouldRun() {
		return notChecked("the change's tests did not finish on the base commit")
	}
	before, during, after := testsOf(base), testsOf(with), testsOf(head)
	failedBefore, passedBefore := tallyOf(before.Failed), tallyOf(before.PassedNames)
	passesOnHead := p.passesOn(head)
	fresh := only(during.Failed, func(name string) bool { return !failedBefore.take(name) })
	result := run.RedGreen{
		Red: only(fresh, func(name string) bool {
			return !standIn.MatchString(name) && (p.unknown || p.changed.matches(name)) && passesOnHead(name)
		}),
		Green: only(during.PassedNames, func(name string) bool { return passedBefore[name] == 0 && p.added.matches(name) && passesOnHead(name) }),
	}
	switch {
	case len(result.Red) > 0:
		result.Verdict = run.RedByAssertion
	case !isClean(head, base):
		return notChecked("the tests do not pass on the change either")
	case during.Passed == 0 && len(fresh) == 0 && (with.Status == run.Passed || during.Complete) && (with.Tests != nil || len(after.PassedNames) > 0):
		return notChecked("the change's tests did not run on the base commit, or fail there already")
	case with.Status == run.Passed || during.Complete && len(fresh) == 0:
		result.Verdict = run.GreenOnBoth
	case base.Status != run.Passed && !before.Complete:
		return notChecked("the tests already fail on the base commit, and the runner does not say which")
	case buildError.MatchString(with.Excerpt) || slices.ContainsFunc(fresh, standIn.MatchString):
		result.Verdict = run.RedByBuild
	case base.Status == run.Passed && len(fresh) == 0:
		result.Verdict = run.RedByAssertion // by the exit codes alone
	default:
		return notChecked("no test that fails on the base commit is seen to pass on the change")
	}
	return result
}

// passesOn tells whether a test passes in a run. Runners may name a test one way when it fails and another when it passes.
func (p RedPlan) passesOn(r run.GateResult) func(name string) bool {
	tests := testsOf(r)
	passed, seen, others := tallyOf(tests.PassedNames), tallyOf(textsOf(tests.PassedNames, p.changed.find)), tallyOf(tests.Failed, tests.SkippedNames)
	finished := r.Status == run.Passed || tests.Complete
	return func(name string) bool {
		return passed[name] > 0 || finished && others[name] == 0 && (!tests.AllNamed || p.unknown || seen[p.changed.find(name)] > 0)
	}
}

// isClean reports whether a gate passes, or fails only in tests that fail on base too.
func isClean(head, base run.GateResult) bool {
	return head.Status == run.Passed || head.Against([]run.GateResult{base}).Status == run.Inherited
}

func notChecked(why string) run.RedGreen { return run.RedGreen{Verdict: run.NotChecked, Detail: why} }

func resultOf(results []run.GateResult, g run.Gate) *run.GateResult {
	if i := slices.IndexFunc(results, func(r run.GateResult) bool { return r.Name == g.Name }); i >= 0 {
		return &results[i]
	}
	return nil
}

func testsOf(r run.GateResult) run.Tests {
	if r.Tests == nil {
		return run.Tests{}
	}
	return *r.Tests
}

func shortlist(names []string) []string {
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxListed)]
}
