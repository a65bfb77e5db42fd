package language

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

var (
	pythonSkip         = regexp.MustCompile(`\b(skip\w*|importorskip|SkipTest)\b`)
	pythonExpectedFail = regexp.MustCompile(`\b(xfail|expectedFailure)\b`)
)

// A pythonScope is a module or a class.
type pythonScope struct {
	prefix    string
	collected bool
	marks     source.Marks
}

func readPython(f *source.File) { readPythonBlock(f, f.Code, pythonScope{collected: true}) }

func readPythonBlock(f *source.File, block source.Code, scope pythonScope) {
	statements := block.Statements()
	for _, statement := range statements {
		name, value := statement.Assignment()
		switch {
		case name == "pytestmark":
			scope.marks = scope.marks.And(pythonMarks(value))
		case name == "__test__" && value.At(0) == "False":
			scope.collected = false
		case statement.Has("allow_module_level") || statement.Is(0, "pytest", "raise"):
			scope.marks = scope.marks.And(pythonMarks(statement))
		}
	}

	defined := map[string]*source.Unit{}
	var decorators []source.Code
	for _, statement := range statements {
		if statement.At(0) == "@" {
			decorators = append(decorators, statement)
			continue
		}
		inner := scope
		for _, decorator := range decorators {
			inner.marks = inner.marks.And(pythonMarks(decorator))
		}
		if u := readPythonStatement(f, statement, slices.Concat(decorators...), inner); u != nil {
			if earlier := defined[u.ShortName]; earlier != nil {
				earlier.IsTest = false // the later definition replaces it
			}
			defined[u.ShortName] = u
		}
		decorators = nil
	}
}

func readPythonStatement(f *source.File, statement, decorators source.Code, scope pythonScope) *source.Unit {
	keyword, block := statement.Find("def", "class"), statement.Find("{")
	name, value := statement.Assignment()
	switch {
	case name != "":
		return f.Add(scope.prefix, name, source.Unit{Code: statement, Body: value})
	case keyword >= 0 && statement.At(keyword) == "def":
		name = statement.At(keyword + 1)
		return f.Add(scope.prefix, name, source.Unit{
			Code: slices.Concat(decorators, statement), Body: statement.Inside(block), Marks: scope.marks,
			IsTest: scope.collected && strings.HasPrefix(name, "test") && !decorators.Has("fixture"),
		})
	case keyword >= 0:
		name = statement.At(keyword + 1)
		inherits := statement.At(keyword+2) == "(" && !statement.Is(keyword+3, ")", "object")
		scope.collected = scope.collected && (strings.HasPrefix(name, "Test") || strings.HasSuffix(name, "Mixin") || inherits)
		scope.prefix = source.Clip(scope.prefix+name, source.MaxName) + "."
		readPythonBlock(f, statement.Inside(block), scope)
	case statement.At(0) == "if" && block > 0:
		scope.marks = scope.marks.And(source.OnlyIf(statement[:block]))
		readPythonBlock(f, statement.Inside(block), scope)
	}
	return nil
}

// pythonMarks reads a decorator, or a statement that skips a whole module.
func pythonMarks(c source.Code) source.Marks {
	if len(c) == 0 || c.Has("parametrize") {
		return nil // the marks on single cases are found with the cases
	}
	name := c.Words()
	switch {
	case pythonExpectedFail.MatchString(name):
		return source.ExpectedToFail(c)
	case pythonSkip.MatchString(name):
		return source.SkippedBy(c, c)
	}
	return nil
}

var pythonBlocks = collect.SetOf("def class if elif else for while try except finally with async match case")

var pythonSyntax = source.Syntax{LineComment: "#", Quote: regexp.MustCompile(`^(?i:[rbfut]{0,2})('''|"""|'|")`)}

// lexPython puts braces round indented blocks, and drops docstrings.
func lexPython(content []byte) (c source.Code, _ []source.Comment) {
	tokens, comments := pythonSyntax.Lex(content)
	var open []int // the indents of the lines that opened blocks
	closeTo := func(indent int) {
		for len(open) > 0 && open[len(open)-1] >= indent {
			c, open = append(c, source.Token{Text: "}", Line: c[len(c)-1].Line}), open[:len(open)-1]
		}
	}
	depth, indent, opensBlock := 0, 0, false
	for i, t := range tokens {
		if t.NewLine && depth == 0 {
			indent, opensBlock = t.Start-bytes.LastIndexByte(content[:t.Start], '\n'), pythonBlocks[t.Text]
			closeTo(indent)
			if t.Kind == source.String && (i+1 == len(tokens) || tokens[i+1].NewLine) {
				continue
			}
		}
		switch {
		case t.Is("(", "[", "{"):
			depth++
		case t.Is(")", "]", "}"):
			depth = max(depth-1, 0)
		case t.Text == ":" && depth == 0 && opensBlock:
			t.Text, open, opensBlock = "{", append(open, indent), false
		}
		c = append(c, t)
	}
	closeTo(0)
	return c, comments
}

func pythonAssert(name string, statement source.Code) (assertion, operands source.Code) {
	if name != "assert" {
		return nil, nil
	}
	if message := statement.Find(","); message >= 0 {
		statement = statement[:message]
	}
	return statement, statement[1:]
}
