package language

import (
	"encoding/json"
	"regexp"
	"strings"

	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
)

var (
	goVerdict = regexp.MustCompile(`^\s*--- (PASS|SKIP|FAIL): (\S+) \([\d.]+s\)$`)
	goTrailer = regexp.MustCompile(`^(ok  |FAIL)\t(\S+)`)
)

// goTest reads plain go test output, which names a package after its tests.
type goTest struct {
	testrun.Tally
	pending  testrun.Tally // tests whose package is not yet known
	finished bool          // the test binary has printed its last word
	ran      bool
	verbose  bool // without -v, tests pass in silence
}

func (g *goTest) Read(line string) {
	g.verbose = g.verbose || strings.HasPrefix(line, "=== RUN ")
	if match := goVerdict.FindStringSubmatch(line); match != nil {
		g.finished = false
		switch match[1] {
		case "PASS":
			g.Passed++
			g.pending.Passes.Add(match[2])
		case "SKIP":
			g.Skipped++
			g.pending.Skips.Add(match[2])
		default:
			g.pending.Fail(match[2])
		}
	} else if match := goTrailer.FindStringSubmatch(line); match != nil {
		for _, name := range g.pending.Failed {
			g.Fail(testrun.Qualify(match[2], name))
		}
		for _, name := range g.pending.Passes.Names {
			g.Passes.Add(testrun.Qualify(match[2], name))
		}
		for _, name := range g.pending.Skips.Names {
			g.Skips.Add(testrun.Qualify(match[2], name))
		}
		// After a panic, a timeout or os.Exit, the binary never prints "FAIL".
		explained := g.finished && len(g.pending.Failed) > 0 && !g.pending.Broken
		g.Broken = g.Broken || match[1] == "FAIL" && !explained
		g.pending, g.finished, g.ran = testrun.Tally{}, false, true
	} else if line == "FAIL" {
		g.finished = true
	} else if strings.Contains(line, "--- FAIL: ") {
		g.Broken = true // run together with other output, so its name is not to be trusted
	}
}

func (g *goTest) Tests() evidence.Tests {
	g.Running = len(g.pending.Failed) > 0
	tests := g.Tally.Tests()
	tests.AllNamed = tests.AllNamed && (g.verbose || !g.ran)
	return tests
}

var (
	goPackageEnd = regexp.MustCompile(`^(ok  |\?   )\t`)
	goEmpty      = regexp.MustCompile(`no tests to run\]?$|\[no test files\]$`)
)

// goRanTests goes by each package's warning, since a parent passes even if its subtests were all left out.
func goRanTests(output string) (ran, known bool) {
	warned := false
	for line := range strings.Lines(output) {
		var event goEvent
		if strings.HasPrefix(line, "{") && json.Unmarshal([]byte(line), &event) == nil {
			line = event.Output
		}
		line = testrun.Plain(line)
		if warned = warned || goEmpty.MatchString(line); goPackageEnd.MatchString(line) {
			known, ran, warned = true, ran || !warned, false
		}
	}
	return ran, known
}
