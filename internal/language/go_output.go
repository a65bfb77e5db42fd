package language

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/excerpt"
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
	} else {
		g.readOther(line)
	}
}

func (g *goTest) readOther(line string) {
	switch {
	case line == "PASS": // so any that failed were meant to, by a test that ran them
		g.pending.Failed = nil
	case line == "FAIL":
		g.finished = true
	case strings.Contains(line, "--- FAIL: "):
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
func goRanTests(lines []string) (ran, known bool) {
	warned := false
	for _, line := range lines {
		if warned = warned || goEmpty.MatchString(line); goPackageEnd.MatchString(line) {
			known, ran, warned = true, ran || !warned, false
		}
	}
	return ran, known
}

const (
	maxHeld  = 1000 // packages in progress, and tests whose output is held back
	heldSize = 4000
)

var goFraming = regexp.MustCompile(`^(=== [A-Z]+ |\s*--- (PASS|SKIP|FAIL): )`)

// A goEvent is a line of go test -json.
type goEvent struct{ Action, Package, Test, Output string }

type goTestID struct{ pkg, test string }

func (id goTestID) name() string { return testrun.Plain(testrun.Qualify(id.pkg, id.test)) }

type goPackage struct {
	hasFailure bool
	finished   bool // the test binary has printed its last word
}

// goEvents reads go test -json and turns it back into text. It holds a test's
// output until the verdict, so that only failing tests reach the excerpt.
type goEvents struct {
	testrun.Tally
	excerpt  *excerpt.Builder
	packages map[string]goPackage
	held     map[goTestID]*excerpt.Builder
}

func newGoEvents(e *excerpt.Builder) testrun.Decoder {
	return &goEvents{excerpt: e, packages: map[string]goPackage{}, held: map[goTestID]*excerpt.Builder{}}
}

// Decode reports whether the line was an event.
func (g *goEvents) Decode(line []byte) bool {
	if !bytes.HasPrefix(line, []byte(`{"`)) || !bytes.Contains(line, []byte(`"Action":"`)) {
		return false
	}
	var event goEvent
	if json.Unmarshal(line, &event) != nil {
		g.Broken = true // cut short, and it may have been a failure
		return false
	}
	switch {
	case event.Action == "build-output":
		g.excerpt.AddError(testrun.Plain(event.Output))
	case event.Action == "build-fail":
		g.Broken = true
	case event.Package == "":
		return false
	case event.Test == "":
		g.readPackage(event)
	default:
		g.readTest(event)
	}
	return true
}

func (g *goEvents) readPackage(event goEvent) {
	pkg := g.packages[event.Package]
	switch event.Action {
	case "output":
		g.excerpt.Add(testrun.Plain(event.Output))
		pkg.finished = pkg.finished || event.Output == "FAIL\n"
		g.track(event.Package, pkg)
		if event.Output == "PASS\n" && pkg.hasFailure { // so a test has run others that were meant to fail
			own := testrun.Qualify(event.Package, "")
			g.Failed = slices.DeleteFunc(g.Failed, func(name string) bool { return strings.HasPrefix(name, own) })
		}
	case "start":
		g.track(event.Package, pkg)
	case "fail":
		// After a panic, a timeout or os.Exit, the binary never prints "FAIL".
		g.Broken = g.Broken || !pkg.finished || !pkg.hasFailure
		fallthrough
	case "pass", "skip":
		delete(g.packages, event.Package)
	}
}

func (g *goEvents) readTest(event goEvent) {
	id := goTestID{event.Package, event.Test}
	switch event.Action {
	case "run":
		if len(g.held) < maxHeld {
			g.held[id] = g.excerpt.Fresh(heldSize)
		}
	case "output":
		if !goFraming.MatchString(event.Output) {
			cmp.Or(g.held[id], g.excerpt).Add(testrun.Plain(event.Output))
		}
	case "pass":
		g.Pass(id.name())
		delete(g.held, id)
	case "skip":
		g.Skip(id.name())
		delete(g.held, id)
	case "fail":
		g.Fail(id.name())
		g.track(id.pkg, goPackage{hasFailure: true})
		g.release(id, "--- FAIL: ")
	}
}

func (g *goEvents) track(name string, pkg goPackage) {
	if len(g.packages) < maxHeld {
		g.packages[name] = pkg
	} else {
		g.Broken = true
	}
}

// Flush releases the tests that never got a verdict. One of them hung or crashed,
// most likely the one that printed most.
func (g *goEvents) Flush() {
	g.Running = len(g.packages) > 0
	for _, id := range slices.SortedFunc(maps.Keys(g.held), func(a, b goTestID) int {
		return cmp.Or(g.held[b].Lines()-g.held[a].Lines(), strings.Compare(a.pkg+a.test, b.pkg+b.test))
	}) {
		g.release(id, "--- UNFINISHED: ")
	}
}

func (g *goEvents) release(id goTestID, heading string) {
	g.excerpt.AddError(testrun.Plain(heading + id.test + " (" + id.pkg + ")"))
	if held := g.held[id]; held != nil {
		for line := range strings.Lines(held.String()) {
			g.excerpt.AddError(strings.TrimSuffix(line, "\n"))
		}
	}
	delete(g.held, id)
}

func goEventText(line string) string {
	var event goEvent
	if strings.HasPrefix(line, "{") && json.Unmarshal([]byte(line), &event) == nil {
		return event.Output
	}
	return line
}
