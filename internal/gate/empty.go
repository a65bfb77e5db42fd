package gate

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/run"
)

var (
	// What Go, cargo, unittest, pytest, jest, vitest, mocha and Node's runner say when they have found nothing to run.
	foundNothing = regexp.MustCompile(`no tests to run\]?$|\[no test files\]|^running 0 tests$|^Ran 0 tests |no tests ran in |^No tests? (files )?found|^\s*0 passing\b|^[#ℹ] pass 0$`)
	// Go and mocha can pass tests without naming them.
	passedInSilence = regexp.MustCompile(`^ok  \t\S+\t[^\[]*$|^\s*[1-9]\d* passing\b`)
)

// goWarning comes before an "ok" that may not repeat it.
const goWarning = "testing: warning: no tests to run"

// RanNoTest reports whether the output is that of a test runner which ran none, as when its filter matches no name.
func RanNoTest(output string) bool {
	parsed := NewOutput()
	_, _ = parsed.Write([]byte(output)) // it never fails
	empty, ran, warned := false, false, false
	for line := range strings.Lines(output) {
		line = plain(line)
		empty, ran = empty || foundNothing.MatchString(line), ran || (passedInSilence.MatchString(line) && !warned)
		warned = line == goWarning || (warned && !strings.HasPrefix(line, "ok  \t"))
	}
	if tests := parsed.Result(run.Gate{}, 0, false, 0).Tests; tests != nil { // it names them, so a package's "ok" adds nothing
		return tests.Passed+len(tests.Failed) == 0
	}
	return empty && !ran
}
