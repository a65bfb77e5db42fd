package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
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
func PlanRed(c Change) RedPlan {
	d := newDiff(c)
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
	gates := collect.Filter(c.Gates, runsTests)
	for _, g := range gates {
		own := collect.Filter(runnable, func(u *source.Unit) bool { return runsFile(g, u.Path, gates) })
		concerns := func(e Edit) bool { return g.Concerns([]string{e.Path}) }
		if narrowed, ok := narrow(g, own); !unknown && ok {
			p.Gates = append(p.Gates, narrowed)
		} else if unknown && (len(p.Files) == 0 || slices.ContainsFunc(p.Files, concerns)) {
			p.Gates = append(p.Gates, g)
		}
	}
	if len(p.Gates) == 0 {
		return RedPlan{answer: notChecked("no gate runs the change's tests")}
	}
	return p
}

const onlyInNewFiles = "the new tests are inside source files that the base commit does not have"

func runsTests(g evidence.Gate) bool {
	name := strings.Replace(g.Name, ":"+g.Dir, ":", 1)
	command := signs().NotAboutTests.ReplaceAllString(g.Command, "")
	return !g.CI && (g.Name == "check" || signs().TestGate.MatchString(name+" "+command))
}

// changesBehaviour is false if the product's code is the same but for comments, layout and file names.
func (d *diff) changesBehaviour() bool {
	var before, after []string
	for _, f := range d.files {
		if language.IsSource(f.Path) && !f.new.ForTests && settingsKeys(f.Path) == nil {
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

func (d *diff) overlay(tests []*source.Unit) (files []Edit) {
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
func (d *diff) testsToRun() (tests []*source.Unit, unknown bool) {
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

// maxNarrowed is the most tests or files that a command line names.
const maxNarrowed = 100

// runnerOf finds the runner that a gate calls, if the gate leaves the choice of tests to it.
func runnerOf(g evidence.Gate) (*language.Language, *language.Runner) {
	for _, l := range language.All() {
		for i, r := range l.Runners {
			if r.Command.MatchString(g.Command) {
				return l, &l.Runners[i]
			}
		}
	}
	return nil, nil
}

// runsFile reports whether a gate, among all those that run tests, may run the tests in a file.
func runsFile(g evidence.Gate, file string, all []evidence.Gate) bool {
	holds := func(g evidence.Gate) bool { return g.Dir == "" || strings.HasPrefix(file, g.Dir+"/") }
	l, r := runnerOf(g)
	switch {
	case !g.Concerns([]string{file}):
		return false
	case r == nil: // a script may reach outside its folder, but hardly into another gate's
		return holds(g) ||
			!slices.ContainsFunc(all, func(other evidence.Gate) bool { return other.Dir != "" && holds(other) })
	}
	// A module inside a module has its own tests.
	return holds(g) && language.Of(file) == l && !slices.ContainsFunc(all, func(other evidence.Gate) bool {
		_, its := runnerOf(other)
		return len(other.Dir) > len(g.Dir) && holds(other) && its == r && other.Concerns([]string{file})
	})
}

// narrow makes a gate run only the given tests of its own, where its runner allows. It is false if there are none.
func narrow(g evidence.Gate, tests []*source.Unit) (evidence.Gate, bool) {
	if _, r := runnerOf(g); r != nil && len(tests) > 0 && len(tests) <= maxNarrowed {
		local := make([]*source.Unit, len(tests))
		for i, u := range tests {
			local[i] = &source.Unit{Name: u.Name, ShortName: u.ShortName, Path: strings.TrimPrefix(u.Path, g.Dir+"/")}
		}
		arguments := collect.Texts(r.Arguments(local), shellQuote)
		g.Command = r.Command.FindStringSubmatch(g.Command)[1] + " " + strings.Join(arguments, " ")
	}
	return g, len(tests) > 0
}

var shellSafe = regexp.MustCompile(`^[\w./-]+$`)

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
