package proof

import (
	"bytes"
	"path"
	"slices"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// maxNeighbours bounds the search of unchanged files for a copy of a deleted test.
const maxNeighbours = 24

// lostTests reports the tests that have no successor and no excuse.
func (d *Diff) lostTests(gained additions) {
	removed := d.removed
	var others []*source.Unit
	running, dormant, orphaned, files := collect.Set{}, collect.Set{}, collect.Set{}, map[string]file{}
	for _, f := range d.files {
		files[f.Path] = f
		orphaned[f.Path] = f.New == nil && (removed.modules[stem(f.Path)] || removed.loadedBy(f.old))
		for _, u := range f.new.Units {
			if u.IsTest {
				running[u.Fingerprint()] = true
			} else {
				others, dormant[identity(u)] = append(others, u), true
			}
		}
	}
	var lost []*source.Unit
	tables := d.oldTables()
	for _, f := range d.tests {
		u := f.old
		if f.new != nil && f.new.Text != u.Text && dormant[identity(u)] {
			d.report(f.new, source.Hidden, "is replaced by a second definition of its name")
		}
		if f.new != nil || len(u.Body) == 0 || files[u.Path].new.Unreadable {
			continue
		}
		wentWithCode := removed.usedBy(u.Code) || removed.usedBy(u.Table) || orphaned[u.Path]
		if !wentWithCode && !running[u.Fingerprint()] && !gained.cover(slices.Concat(u.Body, u.Table, tables.take(u))) {
			lost = append(lost, u)
		}
	}
	if len(lost) > 0 {
		copies := d.neighbouringTests()
		lost = collect.Filter(lost, func(u *source.Unit) bool { return !copies[u.Fingerprint()] })
	}
	hidden, _ := match(lost, collect.Filter(others, func(u *source.Unit) bool { return !d.existed[identity(u)] }))
	for _, f := range hidden {
		switch u := f.old; {
		case f.new != nil:
			detail := "is no longer a test to its runner, as " + source.Quote(f.new.Name) + " in " + source.Quote(f.new.Path)
			d.report(u, source.Hidden, detail)
		case len(d.found) < maxFindings && files[u.Path].new.Mentions(u.ShortName) &&
			!files[u.Path].old.Mentions(u.ShortName):
			d.report(u, testDeleted, "was commented out")
		default:
			d.report(u, testDeleted, "was deleted, and the code that it tested was not")
		}
	}
}

// lostFiles does what it can for a language that has no reader: it reports a file of tests that is gone.
func (d *Diff) lostFiles() {
	gained := collect.Set{}
	for _, f := range d.files {
		if f.new.ForTests {
			gained.Merge(lines(f.New))
		}
	}
	for _, f := range d.files {
		if f.New != nil || !f.old.ForTests || f.language.Reader != nil || !language.IsSource(f.Path) {
			continue
		}
		if had := lines(f.Old); 2*had.CountIn(gained) <= len(had) && !d.removedFeature() {
			d.report(&source.Unit{Path: f.Path, Name: f.Path}, testDeleted, "was deleted, and the code that it tested was not")
		}
	}
}

func lines(content []byte) collect.Set {
	all := collect.Set{}
	for line := range bytes.Lines(content) {
		all[string(bytes.TrimSpace(line))] = true
	}
	return all
}

// tables are the lists of cases that stand outside any test, by file and name.
type tables map[[2]string]source.Code

func (d *Diff) oldTables() tables {
	all := tables{}
	for _, f := range d.helpers {
		all[[2]string{f.old.Path, f.old.ShortName}] = slices.Concat(f.old.Rows...)
	}
	return all
}

// take returns the cases that a test runs over. They count only for the first test that asks.
func (t tables) take(u *source.Unit) (cases source.Code) {
	for _, name := range slices.Concat(u.Table, u.Code) {
		key := [2]string{u.Path, name.Text}
		cases = append(cases, t[key]...)
		delete(t, key)
	}
	return cases
}

// neighbouringTests collects the bodies of the unchanged tests in the folders whose tests changed.
func (d *Diff) neighbouringTests() collect.Set {
	bodies, seen := collect.Set{}, collect.Set{}
	seen.Add(collect.Texts(d.files, func(f file) string { return f.Path })...)
	left := maxNeighbours
	// Where tests were added is the likeliest place.
	grown := collect.Filter(d.files, func(f file) bool { return len(f.New) > len(f.Old) })
	for _, f := range slices.Concat(grown, d.files) {
		dir := path.Dir(f.Path)
		if !f.new.ForTests || seen[dir] || left == 0 {
			continue
		}
		seen[dir] = true
		for _, name := range list(d.Head, dir) {
			name = path.Join(dir, name)
			if left > 0 && !seen[name] && language.IsTestFile(name) && language.Of(name).Reader == f.language.Reader {
				left--
				for _, u := range collect.Filter(language.Read(name, read(d.Head, name), maxSource/4).Units, source.IsTest) {
					bodies[u.Fingerprint()] = len(u.Marks) == 0
				}
			}
		}
	}
	return bodies
}

// unreadableFiles fails closed: padding a file must not hide what happens in it.
func (d *Diff) unreadableFiles() {
	for _, f := range d.files {
		if f.new.Unreadable && (f.new.ForTests || slices.ContainsFunc(f.old.Units, source.IsTest)) {
			d.found = append(d.found, evidence.Tampering{Kind: unreadable, Path: f.Path, Subject: f.Path,
				Detail: "is too large or too deeply nested for its tests to be checked"})
		}
	}
}
