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
	"colony.example/colony/internal/text/excerpt"
)

const (
	maxHeld  = 1000 // packages in progress, and tests whose output is held back
	heldSize = 4000
)

var goFraming = regexp.MustCompile(`^(=== [A-Z]+ |\s*--- (PASS|SKIP|FAIL): )`)

// A goEvent is a line of go test -json.
type goEvent struct {
	Action  string
	Package string
	Test    string
	Output  string
}

type goTestID struct{ pkg, test string }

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
		g.Pass(testrun.Plain(testrun.Qualify(id.pkg, id.test)))
		delete(g.held, id)
	case "skip":
		g.Skip(testrun.Plain(testrun.Qualify(id.pkg, id.test)))
		delete(g.held, id)
	case "fail":
		g.Fail(testrun.Plain(testrun.Qualify(id.pkg, id.test)))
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
