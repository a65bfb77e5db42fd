package testoutput

import (
	"encoding/json"
	"regexp"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

var (
	// What cargo, unittest, pytest, jest, vitest, mocha and Node's runner say when they have found nothing to run.
	foundNothing = regexp.MustCompile(`^running 0 tests$|^Ran 0 tests |no tests ran in |^No tests? (files )?found|^\s*0 passing\b|^[#ℹ] pass 0$`)
	mochaPassed  = regexp.MustCompile(`^\s*[1-9]\d* passing\b`)
	goPackageEnd = regexp.MustCompile(`^(ok  |\?   )\t`)
	goEmpty      = regexp.MustCompile(`no tests to run\]?$|\[no test files\]$`)
)

// RanNoTest reports whether the output is that of a test runner which ran none, as when its filter matches no name.
func RanNoTest(output string) bool {
	var empty, ran, goPackages, goRan, warned bool
	for line := range strings.Lines(output) {
		var event goEvent
		if strings.HasPrefix(line, "{") && json.Unmarshal([]byte(line), &event) == nil {
			line = event.Output
		}
		line = plain(line)
		empty, ran = empty || foundNothing.MatchString(line), ran || mochaPassed.MatchString(line)
		if warned = warned || goEmpty.MatchString(line); goPackageEnd.MatchString(line) {
			goPackages, goRan, warned = true, goRan || !warned, false
		}
	}
	if goPackages && !goRan { // also if a parent passed whose subtests were all left out
		return true
	}
	parsed := New()
	_, _ = parsed.Write([]byte(output)) // it never fails
	if tests := parsed.Result(evidence.Gate{}, 0, false, 0).Tests; tests != nil {
		return tests.Passed+len(tests.Failed) == 0
	}
	return empty && !ran && !goRan
}
