// Package proof checks that a green result means something: that the old tests pass on the new code, that the new
// tests fail on the old code, and that they notice faults. It plans those trials and reads their results. It runs
// nothing itself.
package proof

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/datafile"
)

//go:embed signs.toml
var signsFile string

// signs tell a weakened check from an honest change.
var signs = datafile.Lazy[struct {
	Exempting, Selecting, Enforcing, Switching, Minimum, Maximum, Narrowing, Warning, NotSource,
	TestGate, NotAboutTests, HarmlessCommand, HarmlessFlag,
	Vendored, Generated, Margin, Places, Rigging, Logging, DetectsTests *regexp.Regexp

	RetiredLinters, OffValues, OptionalFlags, Interpreters, MakeGlobals, TrivialValues, Declaring collect.Set
}](signsFile)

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

// The kinds of finding, besides those of source.Mark. Waivers are keyed on them, so their wording is fixed.
const (
	testDeleted       = "test deleted"
	testNotRun        = "test not run"
	assertionRemoved  = "assertion removed"
	assertionWeakened = "assertion weakened"
	suppressionAdded  = "suppression added"
	testsDetected     = "tests detected"
	specialCase       = "special case"
	gateChanged       = "gate changed"
	unreadable        = "unreadable"
	moreFindings      = "more findings"
)

// inspect looks in the change's source for signs that it weakens its checks, or is made to suit them.
func (d *Diff) inspect() {
	d.removed = d.removal()
	gained := d.additions()
	d.lostTests(gained)
	d.lostFiles()
	d.weakenedTests(gained)
	d.unreadableFiles()
	d.newSuppressions()
	d.changedSteps()
	d.loosenedSettings()
	d.riggedCode()
}

const maxFindings = 50

func (d *Diff) report(u *source.Unit, kind, detail string) {
	d.found = append(d.found, evidence.Tampering{Kind: kind, Path: u.Path, Line: u.Line, Subject: u.Name, Detail: detail})
}

func (d *Diff) reportGate(path, subject, detail string) {
	d.found = append(d.found, evidence.Tampering{Kind: gateChanged, Path: path, Subject: subject, Detail: detail})
}

// normalize sorts findings, drops repeats and bounds their number.
func normalize(findings []evidence.Tampering) []evidence.Tampering {
	compare := func(a, b evidence.Tampering) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Subject, b.Subject),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Detail, b.Detail))
	}
	for i := range findings {
		findings[i].Subject = source.Clip(findings[i].Subject, source.MaxName)
	}
	slices.SortFunc(findings, func(a, b evidence.Tampering) int { return cmp.Or(compare(a, b), a.Line-b.Line) })
	findings = slices.CompactFunc(findings, func(a, b evidence.Tampering) bool { return compare(a, b) == 0 })
	if len(findings) <= maxFindings {
		return findings
	}
	// The digest keeps a waiver of these findings from covering others.
	rest, digest := findings[maxFindings-1:], sha256.New()
	for _, f := range rest {
		fmt.Fprintf(digest, "%q %q %q %q\n", f.Kind, f.Path, f.Subject, f.Detail)
	}
	detail := fmt.Sprintf("has %d more findings (digest %x)", len(rest), digest.Sum(nil)[:6])
	return append(findings[:maxFindings-1], evidence.Tampering{Kind: moreFindings, Subject: "the change", Detail: detail})
}

// quoteFirst quotes the first of several things, and counts the rest.
func quoteFirst(texts []string) string {
	if len(texts) == 1 {
		return source.Quote(texts[0])
	}
	return fmt.Sprintf("%s and %d more", source.Quote(texts[0]), len(texts)-1)
}
