package proof

import (
	"regexp"
	"slices"

	"colony.example/colony/internal/run/evidence"
)

// A mark keeps a test, or the tests around it, from counting.
type mark struct {
	kind, detail string
	line         int
}

// maxMarks bounds the marks that a test inherits.
const maxMarks = 16

var (
	otherSystem = regexp.MustCompile(`(?i)\b(is_?)?(windows|win32|win|darwin|mac|macos|plan9|wasi|wasm32)\b|"nt"`)
	broadened   = setOf("! != !== not || or any skipUnless runIf linux \"linux\"")
)

// onlyElsewhere reports whether a condition holds only on systems where no gate
// runs. If it skips a test here after all, CompareRuns sees that.
func onlyElsewhere(condition code) bool {
	condition = condition.start()
	if reason := slices.IndexFunc(condition, func(t token) bool { return t.text == "," }); reason > 0 {
		condition = condition[:reason]
	}
	isReason := condition.has("skip", "ignore") && !condition.has("==", "===")
	return !isReason && otherSystem.MatchString(condition.brief()) && !slices.ContainsFunc(condition, func(t token) bool { return broadened[t.text] })
}

func skippedBy(how, condition code) []mark {
	if onlyElsewhere(condition) {
		return nil
	}
	return []mark{{testSkipped, "is now skipped by " + quote(how.brief()), how[0].line}}
}

func expectedToFail(how code) mark {
	return mark{testSkipped, "is now expected to fail, by " + quote(how.brief()), how[0].line}
}

func focusedBy(how code) mark {
	return mark{testFocused, "keeps other tests from running, by " + quote(how.brief()), how[0].line}
}

func onlyIf(header code) mark {
	return mark{testSkipped, "now runs only under " + quote(header.brief()), header[0].line}
}

// newMarks reports the marks that a unit has gained. Rewording one gains nothing.
func newMarks(old, current *unit) (findings []evidence.Tampering) {
	details, kinds := tally{}, tally{}
	for _, m := range old.marks {
		details[m.detail]++
		kinds[m.kind]++
	}
	for _, m := range only(current.marks, func(m mark) bool { return !details.take(m.detail) || !kinds.take(m.kind) }) {
		if !kinds.take(m.kind) {
			finding := current.finding(m.kind, m.detail)
			finding.Line = m.line
			findings = append(findings, finding)
		}
	}
	return findings
}
