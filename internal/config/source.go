package config

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"colony.example/colony/internal/text/datafile"
)

const (
	maxFileSize     = 64 << 10
	maxExpandedSize = 4 * maxFileSize // with every alias written out
)

var lineBreak = regexp.MustCompile(`\r\n?|\n`)

// A source is the text of one file, and the place to report its problems.
type source struct {
	name   string
	lines  []string
	report *Error
}

func open(file File, report *Error) *source {
	s := &source{name: file.Name, report: report}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file.Content)
	switch {
	case len(file.Content) > maxFileSize:
		s.problem(0, "the file is larger than %d KB", maxFileSize>>10)
	case err != nil:
		s.problem(0, "the file is not text; save it as UTF-8")
	default:
		s.lines = lineBreak.Split(string(text), -1)
	}
	return s
}

func (s *source) problem(line int, format string, args ...any) {
	problem := Problem{File: s.name, Line: line, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(s.report.Problems, problem) {
		s.report.Problems = append(s.report.Problems, problem)
	}
}

// document parses the text. It is false when there is nothing to read.
func (s *source) document() (root value, ok bool) {
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(s.lines, "\n")))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, ok
		case err != nil:
			s.syntaxProblem(err)
			return value{}, false
		case spend(maxExpandedSize, &document) < 0:
			s.problem(0, "the file's aliases expand to more than %d KB", maxExpandedSize>>10)
			return value{}, false
		case isNull(document.Content[0]): // a stray "---"
		case ok:
			s.problem(document.Line, `a second YAML document starts here; remove the "---" line`)
			return root, ok
		default:
			root, ok = value{source: s, node: document.Content[0], line: document.Content[0].Line}, true
		}
	}
}

// spend takes a node's expanded size from a budget. It stops once that is
// overdrawn, so neither an alias bomb nor a cycle gets far.
func spend(budget int, node *yaml.Node) int {
	if budget -= 1 + len(node.Value); budget < 0 {
		return budget
	}
	if node.Alias != nil {
		return spend(budget, node.Alias)
	}
	for _, child := range node.Content {
		budget = spend(budget, child)
	}
	return budget
}

var yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

//go:embed syntax.toml
var syntaxFile string

// A syntaxCause is told by the parser's error, together with a line of the file.
type syntaxCause struct {
	Error, Line *regexp.Regexp
	Advice      string
}

func (s *source) syntaxProblem(err error) {
	var known struct{ Causes []syntaxCause }
	datafile.Decode(syntaxFile, &known)
	for _, cause := range known.Causes {
		if i := slices.IndexFunc(s.lines, cause.Line.MatchString); i >= 0 && cause.Error.MatchString(err.Error()) {
			s.problem(i+1, "%s", cause.Advice)
			return
		}
	}
	match := yamlError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(match[1]) // zero when the parser gives none
	s.problem(line, "not valid YAML: %.200s; check the indentation, and quote values that hold punctuation", match[2])
}

// startsWithTag looks at the text, because the parser drops a lone "!" and would
// turn the command `! grep TODO` into its opposite.
func (s *source) startsWithTag(node *yaml.Node) bool {
	if node.Line > len(s.lines) {
		return false
	}
	line := []rune(s.lines[node.Line-1])
	return node.Column <= len(line) && line[node.Column-1] == '!' && !strings.HasPrefix(string(line[node.Column:]), "!")
}
