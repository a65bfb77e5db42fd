package testoutput

import (
	"regexp"
	"strings"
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
	tally
	file   string // named by the line before
	depth  int    // of the last verdict
	recent tally  // other runners print ticks too, so these wait for node's totals
}

func (n *nodeSpec) read(line string) {
	file := n.file
	n.file = ""
	if match := specPlace.FindStringSubmatch(line); match != nil {
		n.file = match[1]
	} else if match := specFailure.FindStringSubmatch(line); match != nil && file != "" {
		n.list(qualify(file, withoutFolder(match[1])))
		n.broken = n.broken || strings.HasSuffix(match[1], file) // the file itself crashed
	} else if match := specVerdict.FindStringSubmatch(line); match != nil {
		n.readVerdict(strings.Index(line, match[1]), withoutFolder(match[2]), match[1] != "✔" || match[3] != "")
	} else if strings.Contains(line, "▶ ") {
		n.depth = strings.Index(line, "▶ ")
	} else if match := specCount.FindStringSubmatch(line); match != nil {
		switch total := number(match[2]); match[1] {
		case "pass":
			n.passed += total
			n.passes.add(n.recent.passes.names...)
			n.skips.add(n.recent.skips.names...)
			n.recent = tally{}
		case "fail":
			n.unlisted += total
		case "cancelled":
			n.broken = n.broken || total > 0
		default:
			n.skipped += total
		}
	}
}

func (n *nodeSpec) readVerdict(depth int, name string, skipped bool) {
	switch {
	case depth < n.depth: // a suite, after its tests
	case skipped:
		n.recent.skips.add(name)
	default:
		n.recent.passes.add(name)
	}
	n.depth = depth
}

var (
	jestFile    = regexp.MustCompile(`^ ?(?:PASS|FAIL) +(.+?)(?: \(\d[^()]*\))?$`)
	jestSummary = regexp.MustCompile(`^Tests: +.*\d+ total$`)
	jestTrouble = regexp.MustCompile(`^(?:  ● Test suite failed to run|Test Suites: .* of \d+ total|Jest: .*threshold|\s+thrown: "Exceeded timeout)`)
)

type jest struct {
	tally
	file      string
	repeating bool // a long run prints its failures a second time
}

func (j *jest) read(line string) {
	name, isFailure := strings.CutPrefix(line, "  ● ")
	if match := jestFile.FindStringSubmatch(line); match != nil {
		j.file = match[1]
	}
	switch {
	case jestTrouble.MatchString(line):
		j.broken = true
	case line == "Summary of all failing tests":
		j.repeating = true
	case isFailure && name != "Console" && j.file != "" && !j.repeating:
		j.listOnce(qualify(j.file, name))
	case jestSummary.MatchString(line):
		j.end(count(line, "passed"), count(line, "skipped", "todo"), count(line, "failed"))
		j.file, j.repeating = "", false
	}
}

var (
	vitestHeading = regexp.MustCompile(`^⎯+ Failed Tests \d+ ⎯`)
	vitestSummary = regexp.MustCompile(`^ +(Test Files|Tests)  (\d+ .*) \((\d+)\)$`)
	vitestTrouble = regexp.MustCompile(`^(?:⎯+ (?:Failed Suites|Unhandled|Startup Error)|Error: (?:Test|Hook) timed out|ERROR: Coverage for)`)
)

type vitest struct{ tally }

func (v *vitest) read(line string) {
	if name, ok := strings.CutPrefix(line, " FAIL  "); ok && v.running {
		v.listOnce(name)
	} else if vitestHeading.MatchString(line) {
		v.begin()
	} else if vitestTrouble.MatchString(line) {
		v.broken = true
	} else if match := vitestSummary.FindStringSubmatch(line); match != nil {
		passed, skipped, failed := count(match[2], "passed"), count(match[2], "skipped", "todo", "expected"), count(match[2], "failed")
		v.broken = v.broken || passed+skipped+failed != number(match[3]) // it stopped early
		if match[1] == "Tests" {
			v.end(passed, skipped, failed)
		}
	}
}
