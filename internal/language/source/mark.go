package source

import (
	"slices"

	"colony.example/colony/internal/text/collect"
)

// A Mark keeps a test, or the tests around it, from counting.
type Mark struct {
	Kind, Detail string
	Line         int
}

// The kinds of mark, which are kinds of finding too. Waivers are keyed on them, so their wording is fixed.
const (
	Hidden      = "test hidden"
	Skipped     = "test skipped"
	Focused     = "test focused"
	CaseDropped = "case dropped"
)

// MaxMarks bounds the marks that a test inherits.
const MaxMarks = 16

// Marks are those of one test, or of a scope.
type Marks []Mark

// And returns a new list, of at most MaxMarks.
func (m Marks) And(more Marks) Marks { return collect.First(slices.Concat(m, more), MaxMarks) }

// onlyElsewhere reports whether a condition holds only on systems where no gate
// runs. If it skips a test here after all, proof.CompareRuns sees that.
func onlyElsewhere(condition Code) bool {
	condition = condition.start()
	if reason := slices.IndexFunc(condition, func(t Token) bool { return t.Text == "," }); reason > 0 {
		condition = condition[:reason]
	}
	isReason := condition.Has("skip", "ignore") && !condition.Has("==", "===")
	return !isReason && idioms().OtherSystem.MatchString(condition.Brief()) &&
		!slices.ContainsFunc(condition, func(t Token) bool { return idioms().Broadened[t.Text] })
}

// SkippedBy marks a skip, unless its condition only holds on other systems.
func SkippedBy(how, condition Code) Marks {
	if onlyElsewhere(condition) {
		return nil
	}
	return Marks{{Skipped, "is now skipped by " + Quote(how.Brief()), how[0].Line}}
}

// ExpectedToFail marks a test whose failure counts as a pass.
func ExpectedToFail(how Code) Marks {
	return Marks{{Skipped, "is now expected to fail, by " + Quote(how.Brief()), how[0].Line}}
}

// FocusedBy marks a test that runs alone.
func FocusedBy(how Code) Marks {
	return Marks{{Focused, "keeps other tests from running, by " + Quote(how.Brief()), how[0].Line}}
}

// OnlyIf marks a test that is defined under a condition.
func OnlyIf(header Code) Marks {
	return Marks{{Skipped, "now runs only under " + Quote(header.Brief()), header[0].Line}}
}

// BuiltOnlyWith marks a test that an ordinary build leaves out.
func BuiltOnlyWith(constraint string, line int) Marks {
	return Marks{{Hidden, "is now built only with " + Quote(constraint), line}}
}
