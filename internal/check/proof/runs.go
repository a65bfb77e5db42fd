package proof

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// compareRuns finds the tests that passed on base and are skipped or gone on
// head, where reading has neither reported nor excused that. Both results are
// of one gate, with the names of their tests.
func (d *Diff) compareRuns(base, head evidence.GateResult) []evidence.Tampering {
	// A run that broke off, or fails in a new way, says nothing of what is missing.
	finished := isClean(head, base)
	if base.Tests == nil || !head.CouldRun() {
		return nil
	}
	before, after := *base.Tests, testsOf(head)
	skipped, gone := missing(before, after)
	if !finished || !after.AllNamed {
		gone = nil
	}
	if after.Passed >= before.Passed { // in any language, a test that is named after its file moves with it
		gone = collect.Filter(gone, func(name string) bool { return !d.movesFileNamedIn(name, head.Dir) })
	}
	fewer := finished && (!before.AllNamed || !after.AllNamed) && after.Passed < before.Passed
	if len(skipped)+len(gone) == 0 && !fewer {
		return nil
	}

	reported, edited := d.explained()
	var findings []evidence.Tampering
	report := func(names []string, explained []*source.Unit, kind, detail string) {
		known := namesOf(explained)
		for _, name := range collect.Filter(outermost(names), func(name string) bool { return !known.matches(name) }) {
			findings = append(findings, evidence.Tampering{Kind: kind, Subject: name, Detail: detail})
		}
	}
	report(skipped, reported, source.Skipped, "passed on the base commit and is now skipped")
	report(gone, slices.Concat(reported, edited), testNotRun, "passed on the base commit and no longer runs")
	// Without names there are only the counts, which any edit to the tests may explain.
	testsChanged := slices.ContainsFunc(d.files, func(f file) bool { return f.new.ForTests })
	if fewer && len(findings)+len(reported)+len(edited) == 0 && !testsChanged {
		detail := fmt.Sprintf("passes %d fewer tests than on the base commit, though no test changed",
			before.Passed-after.Passed)
		findings = append(findings, evidence.Tampering{Kind: testNotRun, Subject: "gate " + head.Name, Detail: detail})
	}
	return normalize(findings)
}

func (c Change) movesFileNamedIn(test, dir string) bool {
	return slices.ContainsFunc(c.Edits, func(from Edit) bool {
		return from.New == nil && strings.Contains(test, strings.TrimPrefix(from.Path, dir+"/")) &&
			slices.ContainsFunc(c.Edits, func(to Edit) bool { return to.Old == nil && bytes.Equal(to.New, from.Old) })
	})
}

// explained returns the old tests that reading reports, and the other code whose
// change it has judged: tests that were edited, moved or removed, and the removed
// functions, whose documentation may have held tests.
func (d *Diff) explained() (reported, edited []*source.Unit) {
	subjects := collect.CountBy(d.found, func(f evidence.Tampering) string { return f.Subject })
	changedTables := collect.Set{}
	for _, f := range d.helpers {
		if len(f.old.Rows) > 0 && (f.new == nil || f.new.Text != f.old.Text) {
			changedTables[f.old.ShortName] = true
		}
	}
	for _, f := range d.tests {
		switch {
		case subjects[f.old.Name] > 0 || f.new != nil && subjects[f.new.Name] > 0:
			reported = append(reported, f.old)
		case f.new == nil || f.new.Path != f.old.Path || f.new.Name != f.old.Name || f.new.Text != f.old.Text,
			f.old.Code.TokenSet(source.Word).CountIn(changedTables) > 0:
			edited = append(edited, f.old)
		}
	}
	for _, f := range d.files {
		for _, name := range collect.Without(f.old.Declared, f.new.Declared, strings.TrimSpace) {
			if f.language.DocTests {
				edited = append(edited, &source.Unit{ShortName: name})
			}
		}
	}
	return reported, edited
}

// missing lists the tests that passed before and have no result after. A name
// that gave way to a new one of its family has only changed.
func missing(before, after evidence.Tests) (skipped, gone []string) {
	ran, nowSkipped := collect.CountsOf(after.PassedNames, after.Failed), collect.CountsOf(after.SkippedNames)
	for _, name := range before.SkippedNames {
		nowSkipped.Take(name)
	}
	for _, name := range before.Failed {
		ran.Take(name)
	}
	var unmatched []string
	for _, name := range before.PassedNames {
		switch {
		case ran.Take(name):
		case nowSkipped.Take(name):
			skipped = append(skipped, name)
		default:
			unmatched = append(unmatched, name)
		}
	}
	newcomers := collect.Set{}
	for name, n := range ran {
		if n > 0 {
			newcomers[stableName(name)] = true
		}
	}
	return skipped, collect.Filter(unmatched, func(name string) bool { return !newcomers[stableName(name)] })
}

var (
	goSubtest  = regexp.MustCompile(`( > (?:Test|Fuzz|Example)\w*/).*`)
	parameters = regexp.MustCompile(`\[.*\]$`)
	volatile   = regexp.MustCompile(`/tmp/\S+|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\w*\d\w*`)
)

// stableName is a name without what may differ between runs: parameters, and words with digits.
func stableName(name string) string {
	if stem := parameters.ReplaceAllString(goSubtest.ReplaceAllString(name, "$1"), "[]"); stem != name {
		return stem
	}
	return volatile.ReplaceAllString(name, "#")
}

// outermost drops the Go subtests whose parent is listed too.
func outermost(names []string) []string {
	listed := collect.CountsOf(names)
	return collect.Filter(names, func(name string) bool {
		parent := strings.TrimSuffix(goSubtest.ReplaceAllString(name, "$1"), "/")
		return parent == name || listed[parent] == 0
	})
}
