// Package testoutput reads what a build or a test run prints, to learn which tests passed and failed.
package testoutput

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/excerpt"
)

const (
	maxLine     = 16 << 10
	excerptSize = 12_000
)

// failFast spots a flag that stops a runner at its first failure, which some do
// without saying so. Make and npm echo their commands, so it may be in the output.
var failFast = regexp.MustCompile(`\s(--?failfast|--bail)(=true|=[1-9]|\s|$)|unittest\b.*\s-[a-z]*f[a-z]*(\s|$)`)

// chained spots a test runner whose failure keeps a later command from running, as in "jest && eslint .".
var chained = language.AnyOf(`(^|[\s/])%s(\s[^&|;]*)?&&`,
	func(l *language.Language) []string { return l.TestCommand })

// errorLine is how compilers, linters and test runners open an error.
var errorLine = language.AnyOf(`^%s`, func(l *language.Language) []string { return l.Error })

// stopsEarly reports whether a failing test leaves some of a command undone.
func stopsEarly(command string) bool {
	return failFast.MatchString(command) || chained().MatchString(command)
}

// Output takes a command's combined output, in bounded memory however much is
// written. It is not safe for concurrent use.
type Output struct {
	partial   []byte // the line being written, cut at maxLine
	afterCR   bool
	failsFast bool
	excerpt   *excerpt.Builder
	decoders  []testrun.Decoder
	parsers   []testrun.Parser
	reports   junit
	flood     flood
	hasGap    bool
}

// New returns an Output for one run of one command.
func New() *Output {
	o := &Output{excerpt: excerpt.New(excerptSize, errorLine())}
	for _, l := range language.All() {
		if l.Decoder != nil {
			o.decoders = append(o.decoders, l.Decoder(o.excerpt))
		}
		if l.Parsers != nil {
			o.parsers = append(o.parsers, l.Parsers()...)
		}
		for _, s := range l.Summaries {
			o.parsers = append(o.parsers, s.Parser())
		}
	}
	return o
}

func (o *Output) read(p []byte) {
	for _, b := range p {
		if o.reports.isOpen() {
			o.reports.write(b)
			continue
		}
		o.writeText(b)
		// A report is often one huge line, so it is taken aside before that ends.
		if b == 'e' && o.reports.open(o.partial) {
			o.partial = o.partial[:0]
		}
	}
}

func (o *Output) writeText(b byte) {
	switch {
	case b == '\n' && o.afterCR:
	case b == '\n' || b == '\r':
		o.endLine()
	case len(o.partial) < maxLine:
		o.partial = append(o.partial, b)
	}
	o.afterCR = b == '\r'
}

func (o *Output) endLine() {
	defer func() { o.partial = o.partial[:0] }()
	if slices.ContainsFunc(o.decoders, func(d testrun.Decoder) bool { return d.Decode(o.partial) }) {
		return
	}
	line := testrun.Plain(string(o.partial))
	if o.reports.isPadding(line) {
		return
	}
	o.excerpt.Add(line)
	o.reports.readConsole(line)
	o.failsFast = o.failsFast || (strings.Contains(line, " -") || strings.Contains(line, "&&")) && stopsEarly(line)
	for _, p := range o.parsers {
		p.Read(line)
	}
}

// Result judges the command, once it has ended and all its output is written.
func (o *Output) Result(g evidence.Gate, exitCode int, timedOut bool, took time.Duration) evidence.GateResult {
	o.CatchUp()
	for _, b := range o.reports.abandon() {
		o.writeText(b)
	}
	if len(o.partial) > 0 {
		o.endLine()
	}
	for _, d := range o.decoders {
		d.Flush()
	}
	result := evidence.GateResult{
		Gate: g, Status: evidence.Passed, ExitCode: exitCode, TimedOut: timedOut, Duration: took, Tests: o.tests(),
		Unread: o.hasGap,
	}
	if exitCode == 0 && !timedOut {
		return result
	}
	result.Status, result.Excerpt = evidence.Failed, o.excerpt.String()
	if tests := result.Tests; tests != nil {
		endedItself := result.CouldRun() && 0 < exitCode && exitCode < 128 // from 128, a signal ended it
		tests.Complete = tests.Complete && len(tests.Failed) > 0 && endedItself && !o.failsFast && !stopsEarly(g.Command)
	}
	return result
}

// Excerpt is the useful part of all that was written, also of a command that passed.
func (o *Output) Excerpt() string { return o.excerpt.String() }

func (o *Output) tests() *evidence.Tests {
	all := evidence.Tests{Complete: !o.hasGap, AllNamed: !o.hasGap}
	add := func(part evidence.Tests) {
		all.Passed += part.Passed
		all.Skipped += part.Skipped
		all.Failed = slices.Concat(all.Failed, part.Failed)
		all.Complete = all.Complete && part.Complete
		all.PassedNames = slices.Concat(all.PassedNames, part.PassedNames)
		all.SkippedNames = slices.Concat(all.SkippedNames, part.SkippedNames)
		all.AllNamed = all.AllNamed && part.AllNamed
	}
	for _, d := range o.decoders {
		add(d.Tests())
	}
	for _, p := range o.parsers {
		add(p.Tests())
	}
	all = o.reports.addTo(all, o.excerpt)
	if all.Passed+all.Skipped+len(all.Failed) == 0 {
		return nil
	}
	slices.Sort(all.Failed)
	slices.Sort(all.PassedNames)
	slices.Sort(all.SkippedNames)
	return &all
}
