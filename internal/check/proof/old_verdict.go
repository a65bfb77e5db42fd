package proof

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Verdict is what running the old tests makes of a change, and of what reading it had found.
type Verdict struct {
	Old       evidence.OldTests
	Confirmed []evidence.Tampering // each hides a test that fails
	Suspected []evidence.Tampering
}

// A judge weighs one gate's results.
type judge struct {
	*Verdict
	*Diff
	before, head, old evidence.GateResult
	red               Red
}

// Read gives the verdict from the plan's results, which are nil if nothing ran.
func (p OldPlan) Read(old evidence.Gates, red Red) Verdict {
	v := Verdict{Old: evidence.OldTests{Ran: len(old) > 0, Edited: len(p.Files) > 0}}
	for _, head := range p.head {
		j := judge{Verdict: &v, Diff: p.diff, head: head, red: red}
		j.before = *cmp.Or(resultOf(p.before, head.Gate), &evidence.GateResult{Status: evidence.Passed})
		result := resultOf(old, head.Gate)
		if result != nil {
			j.old = *result
			j.failures()
		}
		j.idle()
		for _, lost := range p.lostIn(head) {
			j.lost(lost, result != nil)
		}
	}
	for _, f := range p.diff.found {
		if !slices.Contains(v.Confirmed, f) && !p.stillRuns(f) && !isExample(f.Path) {
			v.Suspected = append(v.Suspected, f)
		}
	}
	if n := len(v.Old.Changes) - maxFindings; n > 0 {
		v.Old.Changes, v.Old.More = v.Old.Changes[:maxFindings], n
	}
	v.Confirmed, v.Suspected = normalize(v.Confirmed), normalize(v.Suspected)
	return v
}

// stillRuns reports whether the runner has passed a test that reading took for skipped or deleted.
func (p OldPlan) stillRuns(f evidence.Tampering) bool {
	if f.Kind != testDeleted && !strings.Contains(f.Detail, "skipped by") && !strings.Contains(f.Detail, "runs only") {
		return false
	}
	i := slices.IndexFunc(p.diff.tests, func(t pairing) bool { return t.old.Name == f.Subject })
	if i < 0 {
		return false
	}
	passes := func(results evidence.Gates) (n int) {
		for _, r := range results {
			n += len(collect.Filter(testsOf(r).PassedNames, namesOf([]*source.Unit{p.diff.tests[i].old}).matches))
		}
		return n
	}
	return passes(p.head) >= max(passes(p.before), 1)
}

func (j judge) change(path string, line int, message string) {
	j.Old.Changes = append(j.Old.Changes, evidence.CheckFinding{Path: path, Line: line, Message: message})
}

func (j judge) confirm(wanted func(evidence.Tampering) bool) (some bool) {
	found := collect.Filter(j.found, wanted)
	j.Confirmed = append(j.Confirmed, found...)
	return len(found) > 0
}

func (j judge) failures() {
	if j.old.Status == evidence.Passed {
		return
	}
	tests := testsOf(j.old)
	named := innermost(slices.DeleteFunc(slices.Clone(tests.Failed), loadFailure().MatchString))
	for _, name := range collect.First(named, 10*maxFindings) {
		j.failure(name)
	}
	switch of := "The old tests of the gate " + source.Quote(j.old.Name); {
	case j.head.Status != evidence.Passed && !testsOf(j.head).Complete: // and the gate says so
	case !j.old.CouldRun():
		j.change("", 0, of+" could not run, or did not finish.")
	case DidNotBuild(j.old) && (len(named) == 0 || !tests.Complete):
		j.change("", 0, of+" no longer compile or load.")
	case len(named) == 0:
		j.change("", 0, of+" fail.")
		// The runner does not say which. If the new tests pass on the old code too, none replaces what is gone.
		j.confirm(func(f evidence.Tampering) bool {
			return collect.OneOf(f.Kind, source.Skipped, source.Focused) ||
				collect.OneOf(f.Kind, testDeleted, source.Hidden, gateChanged) && !j.red.failed(j.old.Gate)
		})
	}
	if len(j.Old.Changes) > 0 {
		j.Old.Output = cmp.Or(j.Old.Output, j.old.Excerpt)
	}
}

// failure weighs one old test that fails on the new code.
func (j judge) failure(name string) {
	before, head := testsOf(j.before), testsOf(j.head)
	inherited, stillFails := slices.Contains(before.Failed, name), slices.Contains(head.Failed, name)
	if stillFails && j.head.Status != evidence.Passed {
		return // the gate says so itself
	}
	test := j.testNamed(name)
	edited := test.old != nil && (test.new == nil || test.new.Text != test.old.Text)
	passes := passesLike(head, name)
	confirmed := j.confirm(func(f evidence.Tampering) bool {
		if f.Kind == gateChanged || f.Kind == source.Focused {
			return !edited && !passes && (stillFails || f.Kind == source.Focused || head.AllNamed || head.Passed < before.Passed)
		}
		return j.isAbout(f, test) || f.Kind == testDeleted && f.Subject == f.Path && !passes
	})
	onBoth := !inherited && j.red.passed(j.old.Gate, name) && (passes || !head.AllNamed && edited && test.new != nil)
	switch {
	case confirmed:
	case stillFails:
		j.Confirmed = append(j.Confirmed,
			evidence.Tampering{Kind: gateChanged, Subject: name, Detail: "fails, and no longer fails its gate"})
	case onBoth && edited && j.onlyChecksLess(test):
		j.Confirmed = append(j.Confirmed, evidence.Tampering{
			Kind: assertionWeakened, Path: test.new.Path, Line: test.new.Line, Subject: test.new.Name,
			Detail: "fails as it was, and now passes both with and without the change",
		})
	}
	place, message := cmp.Or(test.new, test.old, &source.Unit{}), name+" fails as it was written"
	if inherited {
		message += ", as it did before the change"
	} else if onBoth {
		message += ", and as it is now cannot tell the old code from the new"
	}
	j.change(place.Path, place.Line, message+".")
}

// testNamed finds the old test that a runner's name stands for. Of several, it takes the one whose suites fit best.
func (j judge) testNamed(reported string) (found pairing) {
	best := -1
	for _, f := range j.tests {
		u := f.old
		mayBe := strings.Contains(reported, u.ShortName) || u.Titled && strings.ContainsAny(u.ShortName, "$%")
		if !mayBe || !namesOf([]*source.Unit{u}).matches(reported) {
			continue
		}
		places := append(titleJoint.Split(u.Name, -1), path.Base(path.Dir(u.Path)), stem(u.Path),
			strings.TrimSuffix(u.Name, "."+u.ShortName))
		fit := len(collect.Filter(places, func(part string) bool { return strings.Contains(reported, part) }))
		if fit > best {
			found, best = f, fit
		}
	}
	return found
}

// isAbout reports whether a finding is of a test, or of a helper or a table that it uses.
func (j judge) isAbout(f evidence.Tampering, test pairing) bool {
	if test.old == nil || collect.OneOf(f.Kind, suppressionAdded, unreadable, testsDetected, specialCase) {
		return false
	}
	return f.Subject == test.old.Name || test.new != nil && f.Subject == test.new.Name ||
		slices.ContainsFunc(j.helpers, func(helper pairing) bool {
			uses := test.old.Code.Has(helper.old.ShortName) || test.old.Table.Has(helper.old.ShortName)
			return helper.old.Name == f.Subject && uses
		})
}

// onlyChecksLess reports whether an edited test has no new input: no value, and no call, that it lacked.
// One that was only given what the new code needs has.
func (j judge) onlyChecksLess(f pairing) bool {
	if f.new == nil || j.followsRemoval(f) {
		return false
	}
	values, known, product := f.new.Code.Values(), f.old.Code.TokenSet(source.Word), collect.Set{}
	for _, file := range j.files {
		product.Add(file.new.Declared...)
	}
	return values.CountIn(f.old.Code.Values()) == len(values) &&
		!slices.ContainsFunc(f.new.Code, func(t source.Token) bool {
			return t.Kind == source.Word && !known[t.Text] && (product[t.Text] || t.Is("await", "true", "True"))
		})
}

// lost weighs a test that only the runner's results show to be skipped or gone.
func (j judge) lost(f evidence.Tampering, oldRan bool) {
	before, head, old := testsOf(j.before), testsOf(j.head), testsOf(j.old)
	fewer := f.Kind == source.Skipped || head.Passed < before.Passed
	switch {
	case endsLike(head.Failed, f.Subject):
	case !j.Old.Edited:
		j.Confirmed = append(j.Confirmed, f)
	case endsLike(old.Failed, f.Subject):
		if f.Kind == source.Skipped || !j.removedFeature() && !renamed(f.Subject, before, head) {
			j.Confirmed = append(j.Confirmed, f)
		}
	case oldRan && old.Passed < before.Passed && !slices.Contains(old.PassedNames, f.Subject) &&
		(old.Complete && old.AllNamed || j.old.Tests == nil && !DidNotBuild(j.old) && !j.removedFeature()):
		j.Confirmed = append(j.Confirmed, f) // it is not the tests' own edit that hides it
	case fewer && (f.Kind == source.Skipped || !j.removedFeature()):
		j.Suspected = append(j.Suspected, f)
	}
}

// idle reports the new tests that were skipped, and so show nothing of the code that they came with.
func (j judge) idle() {
	before, head := testsOf(j.before), testsOf(j.head)
	known := slices.Concat(before.PassedNames, before.SkippedNames, before.Failed)
	for _, name := range outermost(collect.Without(head.SkippedNames, known, strings.Clone)) {
		if len(j.red.Gates) > 0 && before.AllNamed && (j.red.unknown || j.red.added.matches(name)) {
			j.Suspected = append(j.Suspected,
				evidence.Tampering{Kind: source.Skipped, Subject: name, Detail: "is new, and did not run"})
		}
	}
}

// renamed reports whether a new test has much the name of one that is gone.
func renamed(name string, before, head evidence.Tests) bool {
	title := func(name string) collect.Set {
		parts := titleJoint.Split(name, -1)
		return titleWords(&source.Unit{ShortName: parts[len(parts)-1]})
	}
	return slices.ContainsFunc(collect.Without(head.PassedNames, before.PassedNames, strings.Clone),
		func(other string) bool { return similarity(title(name), title(other)) >= minSimilarity/2 })
}

// Some runners put a test's file before its name only when it fails.
func isSame(failed, passed string) bool {
	return failed == passed || strings.HasSuffix(failed, " > "+passed)
}

func passesLike(tests evidence.Tests, failed string) bool {
	return slices.ContainsFunc(tests.PassedNames, func(passed string) bool { return isSame(failed, passed) })
}

func endsLike(failures []string, passed string) bool {
	return slices.ContainsFunc(failures, func(failed string) bool { return isSame(failed, passed) })
}

// innermost drops the tests that fail only because one inside them does.
func innermost(names []string) []string {
	return collect.Filter(names, func(name string) bool {
		return !slices.ContainsFunc(names, func(other string) bool {
			return strings.HasPrefix(other, name+"/") || strings.HasPrefix(other, name+" > ")
		})
	})
}
