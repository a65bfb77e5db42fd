package testoutput

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

// Beyond these limits, failures are no longer told apart.
const (
	maxFailures = 2000
	maxName     = 500
)

// A parser follows one test runner's output. Having seen none, it reports no
// tests and calls that complete.
type parser interface {
	read(line string)
	tests() evidence.Tests
}

// A tally is what a parser has learnt so far.
type tally struct {
	passed, skipped int
	passes, skips   inventory // the names of those, where the runner gives them
	failed          []string
	unlisted        int  // failures that the runner counted, less those that it named
	running         bool // a run has begun and not reached its summary
	broken          bool // something went wrong that no test's name stands for
}

func (t *tally) tests() evidence.Tests {
	return evidence.Tests{
		Passed: t.passed, Skipped: t.skipped, Failed: t.failed, Complete: !t.broken && !t.running && t.unlisted == 0,
		PassedNames: t.passes.names, SkippedNames: t.skips.names,
		AllNamed: len(t.passes.names) == t.passed && len(t.skips.names) == t.skipped,
	}
}

// pass counts and names a test, for runners that give no totals.
func (t *tally) pass(name string) {
	t.passed++
	t.passes.add(name)
}

func (t *tally) skip(name string) {
	t.skipped++
	t.skips.add(name)
}

// begin notes the start of a run, which must not be the middle of another.
func (t *tally) begin() {
	t.broken = t.broken || t.running
	t.running = true
}

// fail records a failure for which the runner gives no count to check against.
func (t *tally) fail(name string) {
	if len(t.failed) == maxFailures || len(name) > maxName {
		t.broken = true
		return
	}
	t.failed = append(t.failed, strings.Clone(name))
}

// list records a failure that the runner's summary must count too.
func (t *tally) list(name string) {
	t.fail(name)
	t.unlisted--
}

// listOnce is for runners that repeat a test's name for each of its errors.
func (t *tally) listOnce(name string) {
	if !slices.Contains(t.failed[max(len(t.failed)-1, 0):], name) {
		t.list(name)
	}
}

// end takes the runner's own totals.
func (t *tally) end(passed, skipped, failed int) {
	t.passed += passed
	t.skipped += skipped
	t.unlisted += failed
	t.broken = t.broken || t.unlisted != 0
	t.running = false
}

var countedWord = regexp.MustCompile(`(\d+) ([a-z]+)`)

// count adds up the given words' numbers in a summary such as "1 failed, 2 passed".
func count(summary string, words ...string) int {
	total := 0
	for _, match := range countedWord.FindAllStringSubmatch(summary, -1) {
		if slices.Contains(words, match[2]) {
			total += number(match[1])
		}
	}
	return total
}

// number reads digits that a pattern has matched. None is zero.
func number(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}

// qualify joins the parts of a test's name, from the outermost.
func qualify(parts ...string) string { return strings.Join(parts, " > ") }
