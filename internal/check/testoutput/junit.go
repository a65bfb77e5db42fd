package testoutput

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/excerpt"
)

const maxReport = 8 << 20

var (
	reportStart  = []byte("<testsuite")
	reportProlog = regexp.MustCompile(`^[\s\x{feff}]*(<\?xml[^>]*\?>\s*)?$`)
	// Runners copy terminal codes into their reports, and XML forbids them.
	forbidden = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(x0*1?[0-9a-fA-F]|0*[12]?\d|0*3[01]);`)
)

// junit takes JUnit XML reports out of a stream of output.
type junit struct {
	cases   []junitCase
	size    int  // of the cases
	partial bool // some cases were not kept
	stopped bool
	report  []byte // the one being written, from its root element
	depth   int    // its open <testsuite> and <testsuites> elements
	tag     []byte // the start of its latest tag
	last    byte
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Skipped *struct{}     `xml:"skipped"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
}

func (c junitCase) problem() *junitProblem { return cmp.Or(c.Failure, c.Error) }

func (c junitCase) fullName() string {
	if c.Class == "" || c.Class == c.Name {
		return c.Name
	}
	return testrun.Qualify(c.Class, c.Name)
}

func (j *junit) isOpen() bool { return j.report != nil }

// open begins a report if the line so far is the start of one.
func (j *junit) open(line []byte) bool {
	if before, ok := bytes.CutSuffix(line, reportStart); ok && reportProlog.Match(before) {
		j.report, j.tag = bytes.Clone(reportStart), bytes.Clone(reportStart)
	}
	return j.isOpen()
}

// isPadding reports whether a line is only the declaration before a report.
func (*junit) isPadding(line string) bool {
	return strings.HasSuffix(line, "?>") && reportProlog.MatchString(line)
}

func (j *junit) readConsole(line string) {
	for _, l := range language.All() {
		j.stopped = j.stopped || l.Stopped != nil && l.Stopped(line)
	}
}

func (j *junit) write(b byte) {
	if len(j.report) < maxReport {
		j.report = append(j.report, b)
	}
	switch {
	case b == '<':
		j.tag = append(j.tag[:0], b)
	case b == '>':
		j.endTag()
	case len(j.tag) <= len(reportStart):
		j.tag = append(j.tag, b)
	}
	j.last = b
}

func (j *junit) endTag() {
	if bytes.HasPrefix(j.tag, reportStart) && j.last != '/' {
		j.depth++
	} else if string(j.tag) == "</testsuite" {
		j.depth--
	}
	if j.tag = j.tag[:0]; j.depth == 0 {
		j.partial = j.decode() != nil || j.partial
		j.report = nil
	}
}

// abandon gives back what began like a report and never ended as one.
func (j *junit) abandon() []byte {
	text := j.report
	j.report, j.partial = nil, j.partial || j.isOpen()
	return text
}

func (j *junit) decode() error {
	decoder := xml.NewDecoder(bytes.NewReader(forbidden.ReplaceAllLiteral(bytes.ToValidUTF8(j.report, nil), []byte(" "))))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			var c junitCase
			if err := decoder.DecodeElement(&c, &start); err != nil {
				return err
			}
			j.keep(c)
		}
	}
}

func (j *junit) keep(c junitCase) {
	c.Class, c.Name = testrun.Plain(c.Class), testrun.Plain(c.Name)
	j.size += len(c.Class) + len(c.Name)
	if problem := c.problem(); problem != nil {
		problem.Message = testrun.Plain(problem.Message[:min(len(problem.Message), excerpt.MaxLine)])
		c.Failure, c.Error, j.size = problem, nil, j.size+len(problem.Message)
	}
	if len(j.cases) == testrun.MaxNames || j.size > testrun.MaxNamesSize {
		j.partial = true
		return
	}
	j.cases = append(j.cases, c)
}

const (
	maxNameWords    = 30
	maxReportErrors = 10 // lines that reports may add to an excerpt
)

// addTo adds what the reports know and the console did not say. A test that the
// console only counted gets its name, and is not counted again.
func (j *junit) addTo(console evidence.Tests, e *excerpt.Builder) evidence.Tests {
	console.Complete = console.Complete && !j.partial && (!j.stopped || len(j.cases) == 0)
	console.AllNamed = console.AllNamed && !j.partial
	if len(j.cases) == 0 {
		return console
	}
	// The longest names choose first, since a short one may be the end of a long one.
	slices.SortStableFunc(j.cases, func(a, b junitCase) int { return len(b.Name) - len(a.Name) })
	passed, skipped := indexSuffixes(console.PassedNames), indexSuffixes(console.SkippedNames)
	failed := indexSuffixes(console.Failed)
	all := testrun.Tally{Failed: console.Failed, Broken: !console.Complete}
	all.Passes.Add(console.PassedNames...)
	all.Skips.Add(console.SkippedNames...)
	passes, skips := len(console.PassedNames), len(console.SkippedNames)
	for _, c := range j.cases {
		switch problem := c.problem(); {
		case problem != nil && !failed.take(c.Name):
			all.Fail(c.fullName())
			all.Broken = all.Broken || c.Class == "" // a file that could not be loaded
			if len(all.Failed)-len(console.Failed) <= maxReportErrors {
				e.AddError("FAIL " + c.fullName() + ": " + problem.Message)
			}
		case problem == nil && c.Skipped != nil && !skipped.take(c.Name):
			all.Skips.Add(c.fullName())
			skips++
		case problem == nil && c.Skipped == nil && !passed.take(c.Name):
			all.Passes.Add(c.fullName())
			passes++
		}
	}
	all.Passed, all.Skipped = max(console.Passed, passes), max(console.Skipped, skips)
	tests := all.Tests()
	tests.AllNamed = tests.AllNamed && !j.partial
	return tests
}

// A suffixIndex finds a name by its last words, which are all that a runner's console
// and its report agree on.
type suffixIndex struct {
	names map[string][]int
	taken []bool
}

func indexSuffixes(names []string) suffixIndex {
	e := suffixIndex{names: map[string][]int{}, taken: make([]bool, len(names))}
	for i, name := range names {
		ending := lastWords(name)
		for more := true; more; _, ending, more = strings.Cut(ending, " ") {
			e.names[ending] = append(e.names[ending], i)
		}
	}
	return e
}

// take uses up a name that ends like this one, if one is left.
func (e suffixIndex) take(name string) bool {
	ending := lastWords(name)
	for i, candidate := range e.names[ending] {
		if !e.taken[candidate] {
			e.taken[candidate], e.names[ending] = true, e.names[ending][i+1:]
			return true
		}
	}
	delete(e.names, ending)
	return false
}

func lastWords(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words[max(len(words)-maxNameWords, 0):], " ")
}

//go:embed reports.sh
var reportsScript string

// ReportsCommand prints the JUnit reports that a gate left in the checkout, and
// removes them so that the next gate does not inherit them. Run it right after
// the gate, into the same Output, from any folder of the checkout.
func ReportsCommand() []string {
	command := []string{"sh", "-c", reportsScript, "colony"}
	for _, glob := range language.Gather(func(l *language.Language) []string { return l.Reports }) {
		command = append(command, ":(glob)**/"+glob)
	}
	return command
}
