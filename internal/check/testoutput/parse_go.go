package testoutput

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

var (
	goVerdict = regexp.MustCompile(`^\s*--- (PASS|SKIP|FAIL): (\S+) \([\d.]+s\)$`)
	goTrailer = regexp.MustCompile(`^(ok  |FAIL)\t(\S+)`)
)

// goTest reads plain go test output, which names a package after its tests.
type goTest struct {
	tally
	pending  tally // tests whose package is not yet known
	finished bool  // the test binary has printed its last word
	ran      bool
	verbose  bool // without -v, tests pass in silence
}

func (g *goTest) read(line string) {
	g.verbose = g.verbose || strings.HasPrefix(line, "=== RUN ")
	if match := goVerdict.FindStringSubmatch(line); match != nil {
		g.finished = false
		switch match[1] {
		case "PASS":
			g.passed++
			g.pending.passes.add(match[2])
		case "SKIP":
			g.skipped++
			g.pending.skips.add(match[2])
		default:
			g.pending.fail(match[2])
		}
	} else if match := goTrailer.FindStringSubmatch(line); match != nil {
		for _, name := range g.pending.failed {
			g.fail(qualify(match[2], name))
		}
		for _, name := range g.pending.passes.names {
			g.passes.add(qualify(match[2], name))
		}
		for _, name := range g.pending.skips.names {
			g.skips.add(qualify(match[2], name))
		}
		// After a panic, a timeout or os.Exit, the binary never prints "FAIL".
		explained := g.finished && len(g.pending.failed) > 0 && !g.pending.broken
		g.broken = g.broken || match[1] == "FAIL" && !explained
		g.pending, g.finished, g.ran = tally{}, false, true
	} else if line == "FAIL" {
		g.finished = true
	} else if strings.Contains(line, "--- FAIL: ") {
		g.broken = true // run together with other output, so its name is not to be trusted
	}
}

func (g *goTest) tests() evidence.Tests {
	g.running = len(g.pending.failed) > 0
	tests := g.tally.tests()
	tests.AllNamed = tests.AllNamed && (g.verbose || !g.ran)
	return tests
}
