package language

import (
	"regexp"

	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// A Summary describes a runner that names each failure on a line, and ends with its totals.
type Summary struct {
	// Totals has groups called total or passed, failed and skipped. Those of one name add up.
	Totals *regexp.Regexp
	// These capture a test's name. Passed may be left out.
	Failed, Passed *regexp.Regexp
	Broken         *regexp.Regexp // something failed that is no test; may be left out
}

// Parser follows one command's output.
func (s Summary) Parser() testrun.Parser { return &summaryParser{Summary: s, listed: collect.Set{}} }

type summaryParser struct {
	Summary
	tally  testrun.Tally
	listed collect.Set // some runners name a failure twice
	ended  bool
}

func (p *summaryParser) Read(line string) {
	if match := p.Totals.FindStringSubmatch(line); match != nil {
		n := map[string]int{}
		for i, name := range p.Totals.SubexpNames() {
			n[name] += testrun.Number(match[i])
		}
		p.ended = true
		p.tally.Passed += max(n["passed"], n["total"]-n["failed"]-n["skipped"])
		p.tally.Skipped += n["skipped"]
		p.tally.Unlisted += n["failed"]
	} else if name := captured(p.Failed, line); name != "" && !p.listed[name] && !p.tally.Broken {
		p.listed.Add(name)
		p.tally.List(name)
	} else if p.Broken != nil && p.Broken.MatchString(line) {
		p.tally.Broken = true
	} else {
		p.tally.Passes.Add(captured(p.Passed, line))
	}
}

// Tests reports none without the totals: until then, a line that looks like a failure may be anything.
func (p *summaryParser) Tests() evidence.Tests {
	if !p.ended {
		return new(testrun.Tally).Tests()
	}
	return p.tally.Tests()
}

func captured(pattern *regexp.Regexp, line string) string {
	if pattern == nil || !pattern.MatchString(line) {
		return ""
	}
	return pattern.FindStringSubmatch(line)[1]
}
