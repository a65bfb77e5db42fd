package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	yamlError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

	// The parser's own messages rarely name these causes, or their line.
	syntaxCauses = []struct{ errorPattern, linePattern, advice string }{
		{`UTF-8|Unicode|control char`, `[\x00\x{FFFD}]`, "the file is not UTF-8; save it as UTF-8"},
		{`tab|any token`, `^ *\t`, "this line is indented with a tab; YAML needs spaces"},
		{`any token`, "^```", "this is a Markdown code fence, not YAML; remove it"},
		{`mapping values|expected ':'`, `^[^#:]*:?\x{A0}`, "this line has a no-break space where YAML needs a plain one"},
		{`alphabetic`, `^[^#"']*[-:,\[] *\*[^\w]`, `a value that starts with "*" needs quotes`},
	}
)

func (s *source) syntaxProblem(err error) {
	for _, cause := range syntaxCauses {
		i := slices.IndexFunc(s.lines, regexp.MustCompile(cause.linePattern).MatchString)
		if i >= 0 && regexp.MustCompile(cause.errorPattern).MatchString(err.Error()) {
			s.problem(i+1, "%s", cause.advice)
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
