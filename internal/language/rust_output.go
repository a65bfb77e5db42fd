package language

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
)

var (
	cargoBinary   = regexp.MustCompile(`^ +Running (?:unittests )?(\S+) \(.*/([\w-]+)-[0-9a-f]+\)$`)
	cargoDocTests = regexp.MustCompile(`^ +Doc-tests (\S+)$`)
	cargoStart    = regexp.MustCompile(`^running \d+ tests?$`)
	cargoVerdict  = regexp.MustCompile(`^test (.+?)(?: \(line \d+\))?(?: - should panic| - compile(?: fail)?)?` +
		` \.\.\. (FAILED$|ok$|ignored)`)
	cargoBroken = regexp.MustCompile(`^(?:error: could not compile|\s+process didn't exit successfully)`)
	// Only --no-fail-fast prints this. Otherwise cargo stops at the first failing target.
	cargoEnd = regexp.MustCompile(`^error: (\d+) targets? failed`)
)

type cargo struct {
	testrun.Tally
	target        string
	failedTargets int // not yet confirmed by cargo's last word
}

func (c *cargo) Read(line string) {
	if match := cargoBinary.FindStringSubmatch(line); match != nil {
		c.target = testrun.Qualify(match[2], match[1])
	} else if match := cargoDocTests.FindStringSubmatch(line); match != nil {
		c.target = match[1]
	} else if cargoStart.MatchString(line) {
		c.Begin()
	} else if match := cargoVerdict.FindStringSubmatch(line); match != nil && c.Running {
		if name := testrun.Qualify(c.target, match[1]); match[2] == "FAILED" {
			c.List(name)
		} else {
			c.Name(name, match[2] == "ignored")
		}
	} else if summary, ok := strings.CutPrefix(line, "test result: "); ok {
		c.End(testrun.Count(summary, "passed"), testrun.Count(summary, "ignored"), testrun.Count(summary, "failed"))
		if strings.HasPrefix(summary, "FAILED") {
			c.failedTargets++
		}
	} else if match := cargoEnd.FindStringSubmatch(line); match != nil {
		c.failedTargets -= testrun.Number(match[1])
	} else if cargoBroken.MatchString(line) {
		c.Broken = true
	}
}

func (c *cargo) Tests() evidence.Tests {
	tests := c.Tally.Tests()
	tests.Complete = tests.Complete && c.failedTargets == 0
	return tests
}
