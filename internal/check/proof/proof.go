// Package proof checks that a green result means something: that a change has
// not weakened the checks on it, and that its tests fail without it. It reads
// source and results, and runs nothing itself.
package proof

import (
	"io/fs"
	"slices"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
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

// The kinds of finding, besides those of source.Mark. Waivers are keyed on them, so their wording is fixed.
const (
	testDeleted       = "test deleted"
	testNotRun        = "test not run"
	assertionRemoved  = "assertion removed"
	assertionWeakened = "assertion weakened"
	suppressionAdded  = "suppression added"
	gateChanged       = "gate changed"
	unreadable        = "unreadable"
	moreFindings      = "more findings"
)

// Inspect looks in a change's source for signs that it weakens the checks on it.
func Inspect(c Change) Report {
	d := newDiff(c)
	return Report{Findings: normalize(d.findings()), Unchecked: d.unchecked()}
}

func (d *diff) findings() []evidence.Tampering {
	removed, gained := d.removal(), d.additions()
	return slices.Concat(
		d.lostTests(removed, gained), d.weakenedTests(removed, gained), d.unreadableFiles(),
		d.newSuppressions(), d.harnessChanges(), d.changedSteps(), d.loosenedSettings(),
	)
}

func (d *diff) unchecked() []string {
	var names []string
	for _, f := range d.files {
		if name := language.NameOf(f.Path); name != "" && (f.language.Reader == nil || f.new.Unreadable) {
			names = append(names, name)
		}
	}
	return collect.Unique(names)
}
