package cilog

import (
	"bytes"
	"regexp"
	"strings"

	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/excerpt"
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
	filter               repeatFilter
}

// A failedStep is what is kept of a step.
type failedStep struct {
	command, output string
	runnerFault     string
	tests           *evidence.Tests
}

func newStep(title string) *step {
	return &step{title: title, inHeader: title != "", filter: repeatFilter{out: testoutput.New(), seen: map[uint64]int{}}}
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
	result := s.filter.out.Result(evidence.Gate{}, 1, false, 0)
	command := s.title
	if s.script != "" {
		command = strings.TrimSpace(s.script)
	}
	return failedStep{
		command: head(command, maxCommand), output: result.Excerpt, runnerFault: s.runnerFault, tests: result.Tests,
	}
}

var anyError = regexp.MustCompile(`(?i)\b(error|fatal|failed)\b`)

// fit renders a step in at most size bytes.
func (f failedStep) fit(size int) string {
	var command string
	if f.command != "" {
		command = head("$ "+f.command, max(size/5, size-len(f.output)-1)) + "\n"
	}
	return head(command+shorten(f.output, size-len(command)), size)
}

// shorten cuts an excerpt down to its first error and its end.
func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	first := firstError(text)
	cause := tail(text[:first], size/5)
	start := first - len(cause)
	cause += head(text[first:], size*3/4-len(cause))
	rest := text[start+len(cause):]
	if start > 0 {
		cause = excerpt.Gap + "\n" + cause
	}
	if len(cause)+len(rest) <= size {
		return cause + rest
	}
	cause += "\n" + excerpt.Gap + "\n"
	return cause + tail(rest, size-len(cause))
}

// firstError returns the offset of the line that best explains a failure.
func firstError(text string) int {
	for _, matches := range []func(string) bool{isCodeFailure, anyError.MatchString} {
		offset := 0
		for line := range strings.Lines(text) {
			if matches(line) {
				return offset
			}
			offset += len(line)
		}
	}
	return 0
}

// head returns valid UTF-8 from the start of text: whole lines, unless that wastes much of size.
func head(text string, size int) string {
	if size = max(size, 0); len(text) > size {
		text = text[:size]
		if end := strings.LastIndexByte(text, '\n'); end > size/2 {
			text = text[:end]
		}
	}
	return strings.ToValidUTF8(text, "")
}

// tail returns the last whole lines that fit in size.
func tail(text string, size int) string {
	if size = max(size, 0); len(text) > size {
		_, text, _ = strings.Cut(text[len(text)-size-1:], "\n")
	}
	return text
}
