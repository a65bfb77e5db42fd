package proof

import (
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

// weakenedTests reports the tests, and their helpers, that remain and check less.
func (d *diff) weakenedTests(removed removal, gained gains) (findings []evidence.Tampering) {
	for _, f := range d.successions() {
		marks := newMarks(f.old, f.new)
		if f.old.text == "" {
			// A new test may skip itself, but not the others.
			marks = only(marks, func(t evidence.Tampering) bool { return t.Kind == testFocused })
		}
		findings = append(findings, marks...)
		if f.old.text != f.new.text && (!removed.usedBy(f.old.code) || removed.usedBy(f.new.code)) {
			findings = slices.Concat(findings, f.lostAssertions(gained), f.lostRows(gained))
		}
	}
	return findings
}

func (a assertion) String() string { return a.text }

func (a assertion) canFail() bool { return a.strength != vacuous }

func (a assertion) isHollow() bool { return a.strength == vacuous }

func (f fate) lostAssertions(gained gains) []evidence.Tampering {
	before, after := only(f.old.assertions, assertion.canFail), only(f.new.assertions, assertion.canFail)
	lost, added := without(before, after, assertion.String), without(after, before, assertion.String)
	if a, ok := newlyGuarded(before, after); ok {
		return f.report(assertionWeakened, "now checks "+quote(a.text)+" only under "+quote(a.guard.brief()))
	}
	// A check for errors may go with its step, but not stay and cease to fail.
	const onError = "err != nil"
	keepsPlumbing := len(after) == 0 || strings.Contains(f.old.text, onError) && strings.Count(f.new.text, onError) >= strings.Count(f.old.text, onError)
	lost = only(lost, func(a assertion) bool {
		return !gained.checks.take(a.text) && (a.strength != plumbing || keepsPlumbing)
	})
	if len(lost) == 0 {
		return nil
	}
	if hollow := without(only(f.new.assertions, assertion.isHollow), only(f.old.assertions, assertion.isHollow), assertion.String); len(hollow) > 0 {
		return f.report(assertionWeakened, "now checks "+quote(hollow[0].text)+" in a way that cannot fail")
	}
	if was, now, ok := loosened(lost, added); ok {
		return f.report(assertionWeakened, "now checks "+quote(now.text)+" in place of "+quote(was.text))
	}
	if len(lost) <= len(added) {
		return nil
	}
	if len(added) > 0 || len(f.new.rows) > len(f.old.rows) || f.callsSomethingNew() {
		// Rewritten, which is fine if the expected values are still somewhere.
		// Under a new name it may be another test altogether, and must expect them itself.
		kept := gained.vocabulary
		if f.old.leaf != f.new.leaf {
			kept = gained.expected
		}
		lost = only(lost, func(a assertion) bool {
			values := a.code.values()
			return values.countIn(kept) < len(values)
		})
	}
	if len(lost) == 0 {
		return nil
	}
	return f.report(assertionRemoved, "no longer checks "+quoteFirst(textsOf(lost, assertion.String)))
}

func (f fate) report(kind, detail string) []evidence.Tampering {
	return []evidence.Tampering{f.new.finding(kind, detail)}
}

// callsSomethingNew reports whether the test hands itself to a helper that it did not use, which may assert for it.
func (f fate) callsSomethingNew() bool {
	known, c := f.old.code.vocabulary(word), f.new.body
	for i, t := range c {
		if t.kind == word && !known[t.text] && c.at(i+1) == "(" && oneOf(c.at(i+2), "t", "self") {
			return true
		}
	}
	return false
}

func (f fate) lostRows(gained gains) []evidence.Tampering {
	lost, added := without(f.old.rows, f.new.rows, code.String), without(f.new.rows, f.old.rows, code.String)
	kept := tallyOf(textsOf(f.new.rows, code.String))
	lost = only(lost, func(row code) bool { return kept[row.String()] == 0 && !gained.checks.take(row.String()) })
	if len(lost) <= len(added) || len(f.new.rows) == 0 && f.callsSomethingNew() {
		return nil
	}
	if lost = only(lost, func(row code) bool { return !gained.cover(row) }); len(lost) == 0 {
		return nil
	}
	return f.report(caseDropped, "no longer has the case "+quoteFirst(textsOf(lost, code.String)))
}
