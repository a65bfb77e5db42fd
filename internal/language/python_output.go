package language

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/language/testrun"
)

var (
	pytestHeading = regexp.MustCompile(`^=+ (test session starts|short test summary info) =+$`)
	pytestFailure = regexp.MustCompile(`^(FAILED|ERROR) ([^\[]+?(?:\[.*?\])?)(?: - .*)?$`)
	pytestVerdict = regexp.MustCompile(`^(\S+\.\w+::.+?)(?: <- \S+)? ` +
		`(PASSED|XPASS|SKIPPED|XFAIL)(?: \(.*\))?(?: +\[[ \d/%]+\])? *$`)
	xdistVerdict  = regexp.MustCompile(`^\[gw\d+\](?: \[[ \d/%]+\])? (PASSED|XPASS|SKIPPED|XFAIL) (\S+::.+?) *$`)
	pytestSummary = regexp.MustCompile(`^(?:=+ )?((?:\d+ [a-z ]+,? )+|no tests ran )in [\d.]+s`)
	pytestBroken  = regexp.MustCompile(`^(?:!+ .* !+$|INTERNALERROR>|E +Failed: Timeout|` +
		`FAIL Required test coverage|worker '.*' crashed)`)
)

// pytest reads the short summary that ends a run, and the line that -v gives each test.
type pytest struct {
	testrun.Tally
	listing bool
}

func (p *pytest) Read(line string) {
	if match := pytestHeading.FindStringSubmatch(line); match != nil {
		if p.listing = match[1] != "test session starts"; !p.listing {
			p.Begin()
		}
	} else if match := pytestFailure.FindStringSubmatch(line); match != nil && p.listing {
		p.List(match[2])
		p.Broken = p.Broken || !strings.Contains(match[2], "::") // a file that could not be collected
	} else if match := pytestSummary.FindStringSubmatch(line); match != nil {
		p.End(testrun.Count(match[1], "passed", "xpassed"), testrun.Count(match[1], "skipped", "xfailed"),
			testrun.Count(match[1], "failed", "error", "errors"))
		p.listing = false
	} else if pytestBroken.MatchString(line) {
		p.Broken = true
	} else if p.Running && strings.Contains(line, "::") {
		p.readVerdict(line)
	}
}

func (p *pytest) readVerdict(line string) {
	if match := pytestVerdict.FindStringSubmatch(line); match != nil {
		p.Name(match[1], !strings.Contains(match[2], "PASS"))
	} else if match := xdistVerdict.FindStringSubmatch(line); match != nil {
		p.Name(match[2], !strings.Contains(match[1], "PASS"))
	}
}

var (
	unittestRule    = strings.Repeat("=", 70)
	unittestFailure = regexp.MustCompile(`^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)(.*)`)
	unittestStart   = regexp.MustCompile(`^(\w+) \(([\w.]+)\)(?: \.\.\. |$)`)
	unittestOutcome = regexp.MustCompile(`(?:^| \.\.\. )(ok|skipped ['"].*|expected failure|FAIL|ERROR)$`)
	unittestRan     = regexp.MustCompile(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict = regexp.MustCompile(`^(?:OK|FAILED|NO TESTS RAN)(?: \(|$)`)
	unittestCount   = regexp.MustCompile(`([a-z][a-z ]*)=(\d+)`)
	// These stand in for tests that never ran.
	unittestPlaceholder = regexp.MustCompile(`^unittest\.loader\.|\.setUp(?:Class|Module)$`)
)

type unittest struct {
	testrun.Tally
	afterRule bool
	ran       int
	failing   int // tests in this run, however many of their subtests failed
	lastID    string
	current   string // the test that -v has announced, until its outcome
}

func (u *unittest) Read(line string) {
	if match := unittestFailure.FindStringSubmatch(line); match != nil && u.afterRule {
		id := unittestID(match[1], match[2])
		u.List(id + match[3])
		u.Broken = u.Broken || unittestPlaceholder.MatchString(id)
		if id != u.lastID {
			u.failing, u.lastID = u.failing+1, id
		}
	} else if match := unittestRan.FindStringSubmatch(line); match != nil {
		u.Begin()
		u.ran = testrun.Number(match[1])
	} else if u.Running && unittestVerdict.MatchString(line) {
		u.readVerdict(line)
	} else {
		u.readProgress(line)
	}
	u.afterRule = line == unittestRule
}

// Before Python 3.11, the place leaves out the method.
func unittestID(method, place string) string {
	return strings.TrimSuffix(place, "."+method) + "." + method
}

// readProgress follows -v, where a docstring or a test's own output may come between its name and its outcome.
func (u *unittest) readProgress(line string) {
	if match := unittestStart.FindStringSubmatch(line); match != nil {
		u.current = unittestID(match[1], match[2])
	}
	if u.current == "" {
		return
	}
	if match := unittestOutcome.FindStringSubmatch(line); match != nil {
		if match[1] != "FAIL" && match[1] != "ERROR" {
			u.Name(u.current, match[1] != "ok")
		}
		u.current = ""
	}
}

func (u *unittest) readVerdict(line string) {
	var skipped, failed int
	for _, match := range unittestCount.FindAllStringSubmatch(line, -1) {
		if match[1] == "skipped" || match[1] == "expected failures" {
			skipped += testrun.Number(match[2])
		} else {
			failed += testrun.Number(match[2])
		}
	}
	u.End(max(u.ran-skipped-u.failing, 0), skipped, failed)
	u.failing, u.lastID = 0, ""
}
