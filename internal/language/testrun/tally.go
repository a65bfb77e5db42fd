// Package testrun is what a parser of a test runner's output is made of.
package testrun

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

// Beyond these limits, failures are no longer told apart.
const (
	MaxFailures = 2000
	MaxName     = 500
)

// A Parser follows one test runner's output. Having seen none, it reports no
// tests and calls that complete.
type Parser interface {
	Read(line string)
	Tests() evidence.Tests
}

// A Decoder follows output that is not meant for people, and writes what matters of it to the excerpt.
type Decoder interface {
	Decode(line []byte) bool // whether the line was its own, which no Parser then sees
	Flush()                  // at the end of the output
	Tests() evidence.Tests
}

// Patterns for the ways in which a server, or the way to it, fails.
const (
	ServerError = `(?:\b50[0234]\b|Bad Gateway|Service Unavailable|Gateway Time-?out)`
	Outage      = `(?:` + ServerError + `|(?i:connection (?:reset|timed out))|ECONNRESET|ETIMEDOUT|EAI_AGAIN|` +
		`i/o timeout|TLS handshake timeout|Temporary failure (?:in name resolution|resolving))`
)

// A Tally is what a parser has learnt so far.
type Tally struct {
	Passed, Skipped int
	Passes, Skips   NameList // the names of those, where the runner gives them
	Failed          []string
	Unlisted        int  // failures that the runner counted, less those that it named
	Running         bool // a run has begun and not reached its summary
	Broken          bool // something went wrong that no test's name stands for
}

// Tests implements Parser.
func (t *Tally) Tests() evidence.Tests {
	return evidence.Tests{
		Passed: t.Passed, Skipped: t.Skipped, Failed: t.Failed, Complete: !t.Broken && !t.Running && t.Unlisted == 0,
		PassedNames: t.Passes.Names, SkippedNames: t.Skips.Names,
		AllNamed: len(t.Passes.Names) == t.Passed && len(t.Skips.Names) == t.Skipped,
	}
}

// Pass counts and names a test, for runners that give no totals.
func (t *Tally) Pass(name string) {
	t.Passed++
	t.Passes.Add(name)
}

// Skip is like Pass.
func (t *Tally) Skip(name string) {
	t.Skipped++
	t.Skips.Add(name)
}

// Name names a test that the runner counts itself.
func (t *Tally) Name(name string, skipped bool) {
	if skipped {
		t.Skips.Add(name)
	} else {
		t.Passes.Add(name)
	}
}

// Begin notes the start of a run, which must not be the middle of another.
func (t *Tally) Begin() {
	t.Broken = t.Broken || t.Running
	t.Running = true
}

// Fail records a failure for which the runner gives no count to check against.
func (t *Tally) Fail(name string) {
	if len(t.Failed) == MaxFailures || len(name) > MaxName {
		t.Broken = true
		return
	}
	t.Failed = append(t.Failed, strings.Clone(name))
}

// List records a failure that the runner's summary must count too.
func (t *Tally) List(name string) {
	t.Fail(name)
	t.Unlisted--
}

// ListOnce is for runners that repeat a test's name for each of its errors.
func (t *Tally) ListOnce(name string) {
	if !slices.Contains(t.Failed[max(len(t.Failed)-1, 0):], name) {
		t.List(name)
	}
}

// End takes the runner's own totals.
func (t *Tally) End(passed, skipped, failed int) {
	t.Passed += passed
	t.Skipped += skipped
	t.Unlisted += failed
	t.Broken = t.Broken || t.Unlisted != 0
	t.Running = false
}

var countedWord = regexp.MustCompile(`(\d+) ([a-z]+)`)

// Count adds up the given words' numbers in a summary such as "1 failed, 2 passed".
func Count(summary string, words ...string) int {
	total := 0
	for _, match := range countedWord.FindAllStringSubmatch(summary, -1) {
		if slices.Contains(words, match[2]) {
			total += Number(match[1])
		}
	}
	return total
}

// Number reads digits that a pattern has matched. None is zero.
func Number(digits string) int {
	n, _ := strconv.ParseInt(digits, 10, 32)
	return int(n)
}

// Qualify joins the parts of a test's name, from the outermost.
func Qualify(parts ...string) string { return strings.Join(parts, " > ") }

// Beyond these limits a NameList takes no more names, and falls short of its runner's count.
const (
	MaxNames     = 20_000
	MaxNamesSize = 2 << 20
)

// A NameList is the names of the tests that had one outcome.
type NameList struct {
	Names []string
	size  int
}

// Add adds the names that fit.
func (l *NameList) Add(names ...string) {
	for _, name := range names {
		if name != "" && len(name) <= MaxName && len(l.Names) < MaxNames && l.size+len(name) <= MaxNamesSize {
			l.Names, l.size = append(l.Names, strings.Clone(name)), l.size+len(name)
		}
	}
}
