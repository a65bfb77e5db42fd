// Package proof checks that a green result means something: that a change has
// not weakened the checks on it, and that its tests fail without it. It reads
// source and results, and runs nothing itself.
package proof

import (
	"io/fs"
	"slices"

	"colony.example/colony/internal/run/evidence"
)

// Edit is one file before and after a change, nil where it is absent. A rename is two edits.
type Edit struct {
	Path     string
	Old, New []byte
}

// Change is the difference between two commits, and the gates that judge it.
type Change struct {
	Edits      []Edit
	Base, Head fs.FS
	Gates      []evidence.Gate
}

// Report is what Inspect found.
type Report struct {
	Findings  []evidence.Tampering
	Unchecked []string // languages with changed source that Inspect cannot read
}

// The kinds of finding. Waivers are keyed on them, so their wording is fixed.
const (
	testDeleted       = "test deleted"
	testHidden        = "test hidden"
	testSkipped       = "test skipped"
	testFocused       = "test focused"
	testNotRun        = "test not run"
	assertionRemoved  = "assertion removed"
	assertionWeakened = "assertion weakened"
	caseDropped       = "case dropped"
	suppressionAdded  = "suppression added"
	gateChanged       = "gate changed"
	unreadable        = "unreadable"
	moreFindings      = "more findings"
)

// Inspect looks in a change's source for signs that it weakens the checks on it.
func Inspect(c Change) Report {
	d := newDiff(c)
	return Report{Findings: settle(d.findings()), Unchecked: d.unchecked()}
}

func (d *diff) findings() []evidence.Tampering {
	removed, gained := d.removal(), d.gains()
	return slices.Concat(
		d.lostTests(removed, gained), d.weakenedTests(removed, gained), d.unreadableFiles(),
		d.newSuppressions(), d.harnessTricks(), d.changedSteps(), d.loosenedSettings(),
	)
}

func (d *diff) unchecked() []string {
	var names []string
	for _, f := range d.files {
		if name, ok := unreadLanguage(f.Path); ok {
			names = append(names, name)
		} else if f.new.unreadable {
			names = append(names, f.new.language.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// read returns a file of a tree, or nil if it cannot be read.
func read(tree fs.FS, name string) []byte {
	content, _ := fs.ReadFile(tree, name)
	return content
}

// A remembered tree reads each file once, however many packages' gates lead to it.
type remembered struct {
	fs.FS
	files map[string][]byte
}

func remember(tree fs.FS) fs.FS { return remembered{tree, map[string][]byte{}} }

// ReadFile implements fs.ReadFileFS.
func (r remembered) ReadFile(name string) ([]byte, error) {
	if _, known := r.files[name]; !known {
		r.files[name] = read(r.FS, name)
	}
	if r.files[name] == nil {
		return nil, fs.ErrNotExist
	}
	return slices.Clone(r.files[name]), nil
}

// list returns the names in a folder of a tree.
func list(tree fs.FS, dir string) []string {
	entries, _ := fs.ReadDir(tree, dir)
	return textsOf(entries, fs.DirEntry.Name)
}
