package cilog

import (
	"bytes"
	"regexp"
	"strings"

	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/run/evidence"
)

const maxCommand = 2000

var (
	// setting ends the script in a step's header.
	setting = regexp.MustCompile(`^(shell: |with:$|env:$)`)
	// stepEnd is the runner's word that a script did not succeed.
	stepEnd = regexp.MustCompile(`^(Process completed with exit code|The operation was canceled|` +
		`The (action|job) .*(timed out|exceeded)|An error occurred trying to start process)`)
)

// A step takes the lines of one step: a header that names its command, then its output.
type step struct {
	title, script        string
	inHeader, pastScript bool
	isScript, cleansUp   bool
	failed               bool
	runnerFault          string
	output               *testoutput.Output
	filter               *repeatFilter
}

// A failedStep is what is kept of a step.
type failedStep struct {
	command, output string
	runnerFault     string
	tests           *evidence.Tests
}

func newStep(title string) *step {
	output := testoutput.New()
	return &step{title: title, inHeader: title != "", output: output, filter: newRepeatFilter(output)}
}

func (s *step) read(line []byte) {
	switch {
	case bytes.HasPrefix(line, []byte(errorMark)):
		s.readError(line[len(errorMark):])
	case string(line) == endGroupMark:
		s.inHeader = false
	case s.inHeader:
		s.readHeader(string(line))
	default:
		s.filter.add(bytes.TrimPrefix(line, []byte(groupMark)))
	}
}

func (s *step) readHeader(line string) {
	s.isScript = s.isScript || strings.HasPrefix(line, "shell: ")
	s.pastScript = s.pastScript || setting.MatchString(line)
	if !s.pastScript && len(s.script) < maxCommand {
		s.script += line + "\n"
	}
}

// readError does not take every error for a failure: problem matchers also mark
// lines in scripts that go on to pass.
func (s *step) readError(message []byte) {
	if runnerFault.Match(message) {
		s.runnerFault = string(message)
	}
	s.failed = s.failed || !s.isScript || s.runnerFault != "" || stepEnd.Match(message)
	s.inHeader = false
	s.filter.add(message)
}

func (s *step) finish() failedStep {
	s.filter.flush(endSize)
	result := s.output.Result(evidence.Gate{}, 1, false, 0)
	command := s.title
	if s.script != "" {
		command = strings.TrimSpace(s.script)
	}
	return failedStep{
		command: head(command, maxCommand), output: result.Excerpt, runnerFault: s.runnerFault, tests: result.Tests,
	}
}
