package testoutput

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

var (
	cargoBinary   = regexp.MustCompile(`^ +Running (?:unittests )?(\S+) \(.*/([\w-]+)-[0-9a-f]+\)$`)
	cargoDocTests = regexp.MustCompile(`^ +Doc-tests (\S+)$`)
	cargoStart    = regexp.MustCompile(`^running \d+ tests?$`)
	cargoVerdict  = regexp.MustCompile(`^test (.+?)(?: \(line \d+\))?(?: - should panic| - compile(?: fail)?)? \.\.\. (FAILED$|ok$|ignored)`)
	cargoTrouble  = regexp.MustCompile(`^(?:error: could not compile|\s+process didn't exit successfully)`)
	// Only --no-fail-fast prints this. Otherwise cargo stops at the first failing target.
	cargoEnd = regexp.MustCompile(`^error: (\d+) targets? failed`)
)

type cargo struct {
	tally
	target        string
	failedTargets int // not yet confirmed by cargo's last word
}

func (c *cargo) read(line string) {
	if match := cargoBinary.FindStringSubmatch(line); match != nil {
		c.target = qualify(match[2], match[1])
	} else if match := cargoDocTests.FindStringSubmatch(line); match != nil {
		c.target = match[1]
	} else if cargoStart.MatchString(line) {
		c.begin()
	} else if match := cargoVerdict.FindStringSubmatch(line); match != nil && c.running {
		switch name := qualify(c.target, match[1]); match[2] {
		case "ok":
			c.passes.add(name)
		case "ignored":
			c.skips.add(name)
		default:
			c.list(name)
		}
	} else if summary, ok := strings.CutPrefix(line, "test result: "); ok {
		c.end(count(summary, "passed"), count(summary, "ignored"), count(summary, "failed"))
		if strings.HasPrefix(summary, "FAILED") {
			c.failedTargets++
		}
	} else if match := cargoEnd.FindStringSubmatch(line); match != nil {
		c.failedTargets -= number(match[1])
	} else if cargoTrouble.MatchString(line) {
		c.broken = true
	}
}

func (c *cargo) tests() evidence.Tests {
	tests := c.tally.tests()
	tests.Complete = tests.Complete && c.failedTargets == 0
	return tests
}
