package language

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/language/testrun"
)

var (
	specCount   = regexp.MustCompile(`^ℹ (pass|fail|cancelled|skipped|todo) (\d+)$`)
	specPlace   = regexp.MustCompile(`^test at (.+):\d+:\d+$`)
	specVerdict = regexp.MustCompile(`^ *([✔﹣]) (.+) \([\d.]+ms\)( # .*)?$`)
	specFailure = regexp.MustCompile(`^✖ (.+) \([\d.]+ms\)$`)
)

// nodeSpec reads node --test's spec reporter, the default from Node 23. It prints
// its totals, then each failure under its place.
type nodeSpec struct {
	testrun.Tally
	file   string        // named by the line before
	depth  int           // of the last verdict
	recent testrun.Tally // other runners print ticks too, so these wait for node's totals
}

func (n *nodeSpec) Read(line string) {
	file := n.file
	n.file = ""
	if match := specPlace.FindStringSubmatch(line); match != nil {
		n.file = match[1]
	} else if match := specFailure.FindStringSubmatch(line); match != nil && file != "" {
		n.List(testrun.Qualify(file, withoutFolder(match[1])))
		n.Broken = n.Broken || strings.HasSuffix(match[1], file) // the file itself crashed
	} else if match := specVerdict.FindStringSubmatch(line); match != nil {
		n.readVerdict(strings.Index(line, match[1]), withoutFolder(match[2]), match[1] != "✔" || match[3] != "")
	} else if strings.Contains(line, "▶ ") {
		n.depth = strings.Index(line, "▶ ")
	} else if match := specCount.FindStringSubmatch(line); match != nil {
		switch total := testrun.Number(match[2]); match[1] {
		case "pass":
			n.Passed += total
			n.Passes.Add(n.recent.Passes.Names...)
			n.Skips.Add(n.recent.Skips.Names...)
			n.recent = testrun.Tally{}
		case "fail":
			n.Unlisted += total
		case "cancelled":
			n.Broken = n.Broken || total > 0
		default:
			n.Skipped += total
		}
	}
}

func (n *nodeSpec) readVerdict(depth int, name string, skipped bool) {
	switch {
	case depth < n.depth: // a suite, after its tests
	case skipped:
		n.recent.Skips.Add(name)
	default:
		n.recent.Passes.Add(name)
	}
	n.depth = depth
}

var (
	jestFile    = regexp.MustCompile(`^ ?(?:PASS|FAIL) +(.+?)(?: \(\d[^()]*\))?$`)
	jestSummary = regexp.MustCompile(`^Tests: +.*\d+ total$`)
	jestBroken  = regexp.MustCompile(`^(?:  ● Test suite failed to run|Test Suites: .* of \d+ total|` +
		`Jest: .*threshold|\s+thrown: "Exceeded timeout)`)
)

type jest struct {
	testrun.Tally
	file      string
	repeating bool // a long run prints its failures a second time
}

func (j *jest) Read(line string) {
	name, isFailure := strings.CutPrefix(line, "  ● ")
	if match := jestFile.FindStringSubmatch(line); match != nil {
		j.file = match[1]
	}
	switch {
	case jestBroken.MatchString(line):
		j.Broken = true
	case line == "Summary of all failing tests":
		j.repeating = true
	case isFailure && name != "Console" && j.file != "" && !j.repeating:
		j.ListOnce(testrun.Qualify(j.file, name))
	case jestSummary.MatchString(line):
		j.End(testrun.Count(line, "passed"), testrun.Count(line, "skipped", "todo"), testrun.Count(line, "failed"))
		j.file, j.repeating = "", false
	}
}

var (
	vitestHeading = regexp.MustCompile(`^⎯+ Failed Tests \d+ ⎯`)
	vitestSummary = regexp.MustCompile(`^ +(Test Files|Tests)  (\d+ .*) \((\d+)\)$`)
	vitestBroken  = regexp.MustCompile(`^(?:⎯+ (?:Failed Suites|Unhandled|Startup Error)|` +
		`Error: (?:Test|Hook) timed out|ERROR: Coverage for)`)
)

type vitest struct{ testrun.Tally }

func (v *vitest) Read(line string) {
	if name, ok := strings.CutPrefix(line, " FAIL  "); ok && v.Running {
		v.ListOnce(name)
	} else if vitestHeading.MatchString(line) {
		v.Begin()
	} else if vitestBroken.MatchString(line) {
		v.Broken = true
	} else if match := vitestSummary.FindStringSubmatch(line); match != nil {
		passed, failed := testrun.Count(match[2], "passed"), testrun.Count(match[2], "failed")
		skipped := testrun.Count(match[2], "skipped", "todo", "expected")
		v.Broken = v.Broken || passed+skipped+failed != testrun.Number(match[3]) // it stopped early
		if match[1] == "Tests" {
			v.End(passed, skipped, failed)
		}
	}
}

var mochaPassed = regexp.MustCompile(`^\s*[1-9]\d* passing\b`)

func mochaRanTests(output string) (ran, known bool) {
	ran = testrun.HasLine(output, mochaPassed)
	return ran, ran
}
