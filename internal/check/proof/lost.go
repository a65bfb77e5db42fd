package proof

import (
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

// maxNeighbours bounds the search of unchanged files for a copy of a deleted test.
const maxNeighbours = 24

// lostTests reports the tests that have no successor and no excuse.
func (d *diff) lostTests(removed removal, gained gains) (findings []evidence.Tampering) {
	var others []*unit
	running, dormant, orphaned, files := set{}, set{}, set{}, map[string]file{}
	for _, f := range d.files {
		files[f.Path] = f
		orphaned[f.Path] = f.New == nil && (removed.modules[stem(f.Path)] || removed.loadedBy(f.old))
		for _, u := range f.new.units {
			if u.isTest {
				running[u.fingerprint()] = true
			} else {
				others, dormant[u.path+" "+u.text] = append(others, u), true
			}
		}
	}
	var lost []*unit
	tables := d.oldTables()
	for _, f := range d.tests {
		u := f.old
		if f.new != nil && f.new.text != u.text && dormant[u.path+" "+u.text] {
			findings = append(findings, f.new.finding(testHidden, "is replaced by a second definition of its name"))
		}
		if f.new != nil || len(u.body) == 0 || files[u.path].new.unreadable {
			continue
		}
		wentWithCode := removed.usedBy(u.code) || removed.usedBy(u.table) || orphaned[u.path]
		if !wentWithCode && !running[u.fingerprint()] && !gained.cover(slices.Concat(u.body, u.table, tables.take(u))) {
			lost = append(lost, u)
		}
	}
	if len(lost) > 0 {
		copies := d.neighbouringTests()
		lost = only(lost, func(u *unit) bool { return !copies[u.fingerprint()] })
	}
	hidden, _ := pair(lost, only(others, func(u *unit) bool { return !d.existed[u.path+" "+u.text] }))
	for _, f := range hidden {
		switch u := f.old; {
		case f.new != nil:
			findings = append(findings, u.finding(testHidden, "is no longer a test to its runner, as "+quote(f.new.name)+" in "+quote(f.new.path)))
		case len(findings) < maxFindings && files[u.path].new.mentions(u.leaf) && !files[u.path].old.mentions(u.leaf):
			findings = append(findings, u.finding(testDeleted, "was commented out"))
		default:
			findings = append(findings, u.finding(testDeleted, "was deleted, and the code that it tested was not"))
		}
	}
	return findings
}

// fingerprint is the same for copies of a test, with or without semicolons.
func (u *unit) fingerprint() string {
	return code(only(u.body, func(t token) bool { return t.text != ";" })).String()
}

// tables are the lists of cases that stand outside any test, by file and name.
type tables map[[2]string]code

func (d *diff) oldTables() tables {
	all := tables{}
	for _, f := range d.helpers {
		all[[2]string{f.old.path, f.old.leaf}] = slices.Concat(f.old.rows...)
	}
	return all
}

// take returns the cases that a test runs over. The first test to ask answers for them.
func (t tables) take(u *unit) (cases code) {
	for _, name := range slices.Concat(u.table, u.code) {
		key := [2]string{u.path, name.text}
		cases = append(cases, t[key]...)
		delete(t, key)
	}
	return cases
}

// neighbouringTests collects the bodies of the unchanged tests in the folders whose tests changed.
func (d *diff) neighbouringTests() set {
	bodies, seen := set{}, set{}
	seen.add(textsOf(d.files, func(f file) string { return f.Path })...)
	left := maxNeighbours
	// Where tests were added is the likeliest place.
	for _, f := range slices.Concat(only(d.files, func(f file) bool { return len(f.New) > len(f.Old) }), d.files) {
		dir := path.Dir(f.Path)
		if !isTestFile(f.Path) || seen[dir] || left == 0 {
			continue
		}
		seen[dir] = true
		for _, name := range list(d.Head, dir) {
			if name = path.Join(dir, name); left > 0 && !seen[name] && isTestFile(name) && languageOf(name) == f.new.language {
				left--
				for _, u := range only(readSource(name, read(d.Head, name), maxSource/4).units, isTest) {
					bodies[u.fingerprint()] = len(u.marks) == 0
				}
			}
		}
	}
	return bodies
}

// mentions reports whether a comment has a name in it.
func (s *source) mentions(name string) bool {
	return slices.ContainsFunc(s.comments, func(c comment) bool { return strings.Contains(c.text, name) })
}

// unreadableFiles fails closed: padding a file must not hide what happens in it.
func (d *diff) unreadableFiles() (findings []evidence.Tampering) {
	for _, f := range d.files {
		if f.new.unreadable && (isTestFile(f.Path) || slices.ContainsFunc(f.old.units, isTest)) {
			findings = append(findings, evidence.Tampering{Kind: unreadable, Path: f.Path, Subject: f.Path, Detail: "is too large or too deeply nested for its tests to be checked"})
		}
	}
	return findings
}
