package testoutput

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/testrun"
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
