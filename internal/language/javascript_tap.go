package language

import (
	"path"
	"regexp"
	"strings"

	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
)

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
		t.nameOthers()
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

func (t *tap) nameOthers() {
	for _, other := range t.others {
		if other.skipped {
			t.Skips.Add(other.name)
		} else {
			t.Passes.Add(other.name)
		}
	}
	t.others = nil
}

func (t *tap) readDetail(line string) {
	detail, indented := strings.CutPrefix(line, t.indent+"  ")
	if detail == "..." || !indented && line != "" {
		t.inDetails = false
	} else if !t.lastFailed {
		return
	} else if match := tapFile.FindStringSubmatch(strings.TrimSpace(detail)); match != nil {
		t.failures[len(t.failures)-1].file = match[1]
	} else if tapCrash.MatchString(detail) && !tapPlain.MatchString(detail) {
		t.Broken = true
	}
}

func (t *tap) Tests() evidence.Tests {
	all := t.Tally
	all.Running = t.points != t.planned || t.indent != ""
	for _, failure := range t.failures {
		if failure.file != "" {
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
