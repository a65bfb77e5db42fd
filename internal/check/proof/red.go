package proof

import (
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// RedPlan is how to learn whether a change's tests fail without the change.
// Files and Gates are empty when nothing needs running.
type RedPlan struct {
	Files []Edit          // to lay over the base commit: write New, or remove the file if that is nil
	Gates []evidence.Gate // to run there, each named like the gate that it stands for

	answer         evidence.RedGreen // when nothing needs running
	added, changed testNames         // changed has the added ones too
	unknown        bool              // any test may be affected
	leftOut        bool              // some tests have no file on the base commit to go in
}

// PlanRed picks the change's tests and the commands that run them.
func (d *Diff) PlanRed() RedPlan {
	if !d.changesBehaviour() {
		return RedPlan{answer: evidence.RedGreen{Verdict: evidence.NotNeeded, Detail: "no code changed outside the tests"}}
	}
	tests, unknown := d.testsToRun()
	if len(tests) == 0 && !unknown {
		return RedPlan{answer: evidence.RedGreen{Verdict: evidence.Untested}}
	}
	p := RedPlan{Files: d.overlay(tests), changed: namesOf(tests), unknown: unknown}
	p.added = namesOf(collect.Filter(d.added, source.IsTest))
	laid := collect.CountBy(p.Files, func(e Edit) string { return e.Path })
	runnable := collect.Filter(tests, func(u *source.Unit) bool { return laid[u.Path] > 0 })
	if p.leftOut = len(runnable) < len(tests); len(runnable) == 0 && !unknown {
		return RedPlan{answer: notChecked(onlyInNewFiles)}
	}
	if p.Gates = d.gatesFor(runnable); unknown {
		p.Gates = d.gatesOver(p.Files)
	}
	if len(p.Gates) == 0 {
		return RedPlan{answer: notChecked("no gate runs the change's tests")}
	}
	return p
}

const onlyInNewFiles = "the new tests are inside source files that the base commit does not have"

// changesBehaviour is false if the product's code is the same but for comments, layout and file names.
func (d *Diff) changesBehaviour() bool {
	var before, after []string
	for _, f := range d.files {
		if f.isProduct() {
			before, after = append(before, f.productText(f.old)), append(after, f.productText(f.new))
		}
	}
	changed := slices.Concat(collect.Changes(before, after, strings.TrimSpace))
	return strings.Join(changed, "") != ""
}

func (f file) productText(s *source.File) string {
	if f.language.Reader == nil || s.Unreadable {
		return string(s.Content)
	}
	return s.Product.String()
}

func (d *Diff) overlay(tests []*source.Unit) (files []Edit) {
	hasTests := collect.CountBy(tests, func(u *source.Unit) string { return u.Path })
	for _, f := range d.files {
		resized := len(f.new.Code)-len(f.new.Product) != len(f.old.Code)-len(f.old.Product) // its tests
		if f.new.ForTests {
			files = append(files, f.Edit)
		} else if f.Old != nil && f.New != nil && f.language.Splice != nil && (hasTests[f.Path] > 0 || resized) {
			files = append(files, Edit{f.Path, f.Old, f.language.Splice(f.old, f.new)})
		}
	}
	return files
}

// testsToRun returns the new and changed tests, and those whose table or helper
// changed. After a change to a fixture, or to tests that cannot be read, the rest are unknown.
func (d *Diff) testsToRun() (tests []*source.Unit, unknown bool) {
	all, changedHelpers := d.currentPairs(), collect.Set{}
	for _, f := range all {
		if !f.new.IsTest && f.old.Text != "" && f.old.Text != f.new.Text {
			changedHelpers[f.new.ShortName] = true
		}
	}
	for _, f := range all {
		uses := slices.Concat(f.new.Code, f.new.Table).TokenSet(source.Word).CountIn(changedHelpers)
		if f.new.IsTest && (f.old.Text != f.new.Text || uses > 0 || len(f.new.Marks) < len(f.old.Marks)) {
			tests = append(tests, f.new)
		}
	}
	return tests, len(tests) == 0 && len(changedHelpers) > 0 || slices.ContainsFunc(d.files, func(f file) bool {
		// A file with no test to be seen in it may be a script of plain assertions.
		return f.new.ForTests && len(f.New) > 0 && path.Base(f.Path) != "README.md" &&
			!slices.ContainsFunc(slices.Concat(f.old.Units, f.new.Units), source.IsTest) &&
			(f.new.Code == nil || len(tests) == 0 && f.new.Code.String() != f.old.Code.String())
	})
}
