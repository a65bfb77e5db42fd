package language

import (
	"path"
	"regexp"
	"strings"

	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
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
	if depth >= n.depth { // or else it is a suite, after its tests
		n.recent.Name(name, skipped)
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

var (
	mochaCount   = regexp.MustCompile(`^  (\d+) (passing \(\w+\)|pending|failing)$`)
	mochaFailure = regexp.MustCompile(`^  \d+\) (.+)$`)
)

// mocha prints its totals, and then each failure: a line for each suite, and one with a colon for the test.
type mocha struct {
	testrun.Tally
	name []string // as far as it has been read
}

func (m *mocha) Read(line string) {
	if match := mochaCount.FindStringSubmatch(line); match != nil {
		m.Passed, m.Skipped = m.Passed+testrun.Count(line, "passing"), m.Skipped+testrun.Count(line, "pending")
		m.Unlisted += testrun.Count(line, "failing")
	} else if match := mochaFailure.FindStringSubmatch(line); match != nil && m.Unlisted > 0 {
		m.name = []string{match[1]}
	} else if m.name != nil {
		m.name = collect.First(append(m.name, strings.TrimSpace(line)), testrun.MaxName)
	}
	if m.name != nil && strings.HasSuffix(line, ":") {
		m.List(strings.TrimSuffix(testrun.Qualify(m.name...), ":"))
		// A failed hook keeps its suite's tests from running.
		m.Broken, m.name = m.Broken || strings.Contains(line, `" hook`), nil
	}
}

var (
	tapPoint = regexp.MustCompile(`^( *)(ok|not ok) \d+(?: -)?(?: +(.*?))??(?: +# *(?i:(skip|todo)).*| +# time=.*)?$`)
	tapPlan  = regexp.MustCompile(`^1\.\.(\d+)`)

	// Where the test is, as node and tape write it. The checkout's path varies between runs.
	tapFile = regexp.MustCompile(`^(?:location|at): .*?([^/'(]+):\d+:\d+`)
	// Node reports a crashed file, a timeout or a failed hook as if it were a test.
	tapCrash = regexp.MustCompile(`^(exitCode|failureType): `)
	tapPlain = regexp.MustCompile(`^failureType: '(testCodeFailure|subtestsFailed)'`)

	scriptFile = regexp.MustCompile(`\.[cm]?[jt]sx?$`)
)

// tap reads the Test Anything Protocol, in which subtests are indented and come
// before their parent.
type tap struct {
	testrun.Tally
	failures        []tapTest
	others          []tapTest // passed or skipped, under a parent that is still to come
	indent          string    // of the last test point
	lastFailed      bool
	inDetails       bool // the YAML block under a test point
	points, planned int  // at the top level
}

type tapTest struct {
	file, name string
	indent     int // of the outermost test in name
	skipped    bool
	suite      bool // which only holds tests, and fails with them
}

// prefixSubtests puts a parent's name before those of the subtests that led up to it.
func prefixSubtests(tests []tapTest, parent string, indent int) {
	for i := len(tests) - 1; i >= 0 && tests[i].indent > indent; i-- {
		child := &tests[i]
		child.indent = indent
		if len(child.name) <= testrun.MaxName {
			child.name = testrun.Qualify(parent[:min(len(parent), testrun.MaxName)], child.name)
		}
	}
}

func (t *tap) Read(line string) {
	if t.inDetails {
		t.readDetail(line)
	} else if match := tapPoint.FindStringSubmatch(line); match != nil {
		t.readPoint(match[1], match[2] == "ok", withoutFolder(match[3]), match[4] != "")
	} else if match := tapPlan.FindStringSubmatch(line); match != nil {
		t.planned += testrun.Number(match[1])
	} else if strings.HasPrefix(strings.TrimSpace(line), "Bail out!") {
		t.Broken = true
	} else {
		t.inDetails = t.points+len(t.indent) > 0 && line == t.indent+"  ---"
	}
}

func (t *tap) readPoint(indent string, ok bool, name string, excused bool) {
	isParent := len(indent) < len(t.indent)
	t.indent, t.lastFailed = indent, false
	if indent == "" {
		t.points++
	}
	prefixSubtests(t.failures, name, len(indent))
	prefixSubtests(t.others, name, len(indent))
	if (excused || ok && !isParent) && len(t.others) < testrun.MaxNames && len(name) <= testrun.MaxName {
		t.others = append(t.others, tapTest{name: strings.Clone(name), indent: len(indent), skipped: excused})
	}
	if indent == "" {
		for _, other := range t.others {
			t.Name(other.name, other.skipped)
		}
		t.others = nil
	}
	switch {
	case excused:
		t.Skipped++
	case ok && isParent:
	case ok:
		t.Passed++
	case name == "" || len(name) > testrun.MaxName || len(t.failures) == testrun.MaxFailures:
		t.Broken = true
	default:
		t.failures, t.lastFailed = append(t.failures, tapTest{name: name, indent: len(indent)}), true
	}
}

func (t *tap) readDetail(line string) {
	detail, indented := strings.CutPrefix(line, t.indent+"  ")
	if detail == "..." || !indented && line != "" {
		t.inDetails = false
	} else if !t.lastFailed {
		return
	} else if match := tapFile.FindStringSubmatch(strings.TrimSpace(detail)); match != nil {
		t.failures[len(t.failures)-1].file = match[1]
	} else if detail == "type: 'suite'" {
		t.failures[len(t.failures)-1].suite = true
	} else if tapCrash.MatchString(detail) && !tapPlain.MatchString(detail) {
		t.Broken = true
	}
}

func (t *tap) Tests() evidence.Tests {
	all := t.Tally
	all.Running = t.points != t.planned || t.indent != ""
	for _, failure := range t.failures {
		if failure.suite {
			continue
		} else if failure.file != "" {
			failure.name = testrun.Qualify(failure.file, failure.name)
		}
		all.Fail(failure.name)
	}
	return all.Tests()
}

// withoutFolder keeps a name stable when node names a test after its file's absolute path.
func withoutFolder(name string) string {
	if path.IsAbs(name) && scriptFile.MatchString(name) {
		return path.Base(name)
	}
	return name
}
