package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

// RedPlan is how to learn whether a change's tests fail without the change.
// Files and Gates are empty when nothing needs running.
type RedPlan struct {
	Files []Edit          // to lay over the base commit: write New, or remove the file if that is nil
	Gates []evidence.Gate // to run there, each named like the gate that it stands for

	settled        evidence.RedGreen // the answer, when nothing needs running
	added, changed testNames         // changed has the added ones too
	unknown        bool              // any test may be affected
	unrun          bool              // some tests have no file on the base commit to go in
}

// PlanRed picks the change's tests and the commands that run them.
func PlanRed(c Change) RedPlan {
	d := newDiff(c)
	if !d.changesBehaviour() {
		return RedPlan{settled: evidence.RedGreen{Verdict: evidence.NotNeeded, Detail: "no code changed outside the tests"}}
	}
	tests, unknown := d.testsToRun()
	if len(tests) == 0 && !unknown {
		return RedPlan{settled: evidence.RedGreen{Verdict: evidence.Untested}}
	}
	p := RedPlan{Files: d.overlay(tests), added: namesOf(only(d.added, isTest)), changed: namesOf(tests), unknown: unknown}
	laid := tallyOf(textsOf(p.Files, func(e Edit) string { return e.Path }))
	runnable := only(tests, func(u *unit) bool { return laid[u.path] > 0 })
	if p.unrun = len(runnable) < len(tests); len(runnable) == 0 && !unknown {
		return RedPlan{settled: notChecked(onlyInNewFiles)}
	}
	gates := only(c.Gates, runsTests)
	for _, g := range gates {
		own := only(runnable, func(u *unit) bool { return runsFile(g, u.path, gates) })
		if narrowed, ok := narrow(g, own); !unknown && ok {
			p.Gates = append(p.Gates, narrowed)
		} else if unknown && (len(p.Files) == 0 || slices.ContainsFunc(p.Files, func(e Edit) bool { return g.Concerns([]string{e.Path}) })) {
			p.Gates = append(p.Gates, g)
		}
	}
	if len(p.Gates) == 0 {
		return RedPlan{settled: notChecked("no gate runs the change's tests")}
	}
	return p
}

const onlyInNewFiles = "the new tests are inside source files that the base commit does not have"

var testGate = regexp.MustCompile(`(?i)test|spec\b|\b(jest|mocha|ava|tap|tox|nox|bats|e2e|unit|integration)\b`)

func runsTests(g evidence.Gate) bool {
	name := strings.Replace(g.Name, ":"+g.Dir, ":", 1)
	return !g.CI && (g.Name == "check" || testGate.MatchString(name+" "+notAboutTests.ReplaceAllString(g.Command, "")))
}

// notAboutTests is what may say "test" in a command that runs none: a package's name or folder, and Maven's switch.
var notAboutTests = regexp.MustCompile(`(-C|--cwd|--prefix|-p) \S+|-DskipTests`)

// changesBehaviour is false if the product's code is the same but for comments, layout and file names.
func (d *diff) changesBehaviour() bool {
	var before, after []string
	for _, f := range d.files {
		if isSource(f.Path) && !isTestFile(f.Path) && !isSettingsFile(f.Path) {
			before, after = append(before, essence(f.old, f.Old)), append(after, essence(f.new, f.New))
		}
	}
	changed := slices.Concat(without(before, after, strings.TrimSpace), without(after, before, strings.TrimSpace))
	return strings.Join(changed, "") != ""
}

func essence(s *source, content []byte) string {
	if s.language == noLanguage || s.unreadable {
		return string(content)
	}
	return s.product.String()
}

func (d *diff) overlay(tests []*unit) (files []Edit) {
	hasTests := tallyOf(textsOf(tests, func(u *unit) string { return u.path }))
	for _, f := range d.files {
		if isTestFile(f.Path) {
			files = append(files, f.Edit)
		} else if f.Old != nil && f.New != nil && f.new.language == rust && (hasTests[f.Path] > 0 || len(f.new.code)-len(f.new.product) != len(f.old.code)-len(f.old.product)) {
			files = append(files, Edit{f.Path, f.Old, spliceTests(f)})
		}
	}
	return files
}

// testsToRun returns the new and changed tests, and those whose table or helper
// changed. After a change to a fixture, or to tests that cannot be read, the rest are unknown.
func (d *diff) testsToRun() (tests []*unit, unknown bool) {
	all, changedHelpers := d.successions(), set{}
	for _, f := range all {
		if !f.new.isTest && f.old.text != "" && f.old.text != f.new.text {
			changedHelpers[f.new.leaf] = true
		}
	}
	for _, f := range all {
		uses := f.new.code.vocabulary(word).countIn(changedHelpers) + f.new.table.vocabulary(word).countIn(changedHelpers)
		if f.new.isTest && (f.old.text != f.new.text || uses > 0 || len(f.new.marks) < len(f.old.marks)) {
			tests = append(tests, f.new)
		}
	}
	return tests, len(tests) == 0 && len(changedHelpers) > 0 || slices.ContainsFunc(d.files, func(f file) bool {
		// A file with no test to be seen in it may be a script of plain assertions.
		return isTestFile(f.Path) && len(f.New) > 0 && path.Base(f.Path) != "README.md" && !slices.ContainsFunc(slices.Concat(f.old.units, f.new.units), isTest) &&
			(f.new.code == nil || len(tests) == 0 && f.new.code.String() != f.old.code.String())
	})
}
