package testoutput

import (
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
)

var noTests = language.AnyOf(`%s`, func(l *language.Language) []string { return l.NoTests })

// RanNoTest reports whether the output is that of a test runner which ran none, as when its filter matches no name.
func RanNoTest(output string) bool {
	lines, someRan := plainLines(output), false
	for _, l := range language.All() {
		if l.RanTests == nil {
			continue
		}
		ran, known := l.RanTests(lines)
		if known && !ran {
			return true
		}
		someRan = someRan || ran
	}
	parsed := New()
	_, _ = parsed.Write([]byte(output)) // it never fails
	if tests := parsed.Result(evidence.Gate{}, 0, false, 0).Tests; tests != nil {
		return tests.Passed+len(tests.Failed) == 0
	}
	return !someRan && slices.ContainsFunc(lines, noTests().MatchString)
}

func plainLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		for _, l := range language.All() {
			if l.Unwrap != nil {
				line = l.Unwrap(line)
			}
		}
		lines = append(lines, testrun.Plain(line))
	}
	return lines
}
