package proof

import (
	"regexp"
	"slices"
	"strings"
)

var (
	pythonSkip         = regexp.MustCompile(`\b(skip\w*|importorskip|SkipTest)\b`)
	pythonExpectedFail = regexp.MustCompile(`\b(xfail|expectedFailure)\b`)
)

// A pythonScope is a module or a class.
type pythonScope struct {
	prefix    string
	collected bool
	marks     []mark
}

func (s *source) readPython(block code, scope pythonScope) {
	statements := block.statements()
	for _, statement := range statements {
		name, value := statement.assignment()
		switch {
		case name == "pytestmark":
			scope.marks = slices.Concat(scope.marks, pythonMarks(value))
		case name == "__test__" && value.at(0) == "False":
			scope.collected = false
		case statement.has("allow_module_level") || oneOf(statement.at(0), "pytest", "raise"):
			scope.marks = slices.Concat(scope.marks, pythonMarks(statement))
		}
		scope.marks = scope.marks[:min(len(scope.marks), maxMarks)]
	}

	defined := map[string]*unit{}
	var decorators []code
	for _, statement := range statements {
		if statement.at(0) == "@" {
			decorators = append(decorators, statement)
			continue
		}
		inner := scope
		for _, decorator := range decorators {
			inner.marks = append(slices.Clip(inner.marks), pythonMarks(decorator)...)
			inner.marks = inner.marks[:min(len(inner.marks), maxMarks)]
		}
		if u := s.readPythonStatement(statement, slices.Concat(decorators...), inner); u != nil {
			if earlier := defined[u.leaf]; earlier != nil {
				earlier.isTest = false // the later definition replaces it
			}
			defined[u.leaf] = u
		}
		decorators = nil
	}
}

func (s *source) readPythonStatement(statement, decorators code, scope pythonScope) *unit {
	keyword, block := statement.find("def", "class"), statement.find("{")
	name, value := statement.assignment()
	switch {
	case name != "":
		return s.add(unit{name: scope.prefix + name, leaf: name, code: statement, body: value})
	case keyword >= 0 && statement.at(keyword) == "def":
		name = statement.at(keyword + 1)
		return s.add(unit{
			name: scope.prefix + name, leaf: name, code: slices.Concat(decorators, statement), body: statement.inside(block), marks: scope.marks,
			isTest: scope.collected && strings.HasPrefix(name, "test") && !decorators.has("fixture"),
		})
	case keyword >= 0:
		name = statement.at(keyword + 1)
		inherits := statement.at(keyword+2) == "(" && !oneOf(statement.at(keyword+3), ")", "object")
		scope.collected = scope.collected && (strings.HasPrefix(name, "Test") || strings.HasSuffix(name, "Mixin") || inherits)
		scope.prefix = clip(scope.prefix+name, maxSubject) + "."
		s.readPython(statement.inside(block), scope)
	case statement.at(0) == "if" && block > 0:
		scope.marks = append(slices.Clip(scope.marks), onlyIf(statement[:block]))
		s.readPython(statement.inside(block), scope)
	}
	return nil
}

// pythonMarks reads a decorator, or a statement that skips a whole module.
func pythonMarks(c code) []mark {
	if len(c) == 0 || c.has("parametrize") {
		return nil // the marks on single cases are found with the cases
	}
	name := c.words()
	switch {
	case pythonExpectedFail.MatchString(name):
		return []mark{expectedToFail(c)}
	case pythonSkip.MatchString(name):
		return skippedBy(c, c)
	}
	return nil
}
