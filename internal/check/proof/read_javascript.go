package proof

import (
	"slices"
	"strings"
)

var (
	jsSuites    = setOf("describe suite context xdescribe fdescribe xcontext")
	jsTests     = setOf("it test specify xit xtest fit")
	jsHooks     = setOf("before after beforeEach afterEach beforeAll afterAll")
	jsModifiers = setOf("skip only todo failing fails fixme each for skipIf runIf concurrent sequential serial describe")
)

// A jsScope is a file, or a suite.
type jsScope struct {
	prefix string
	marks  []mark
	table  code // the header of the loop that makes the tests
}

func (s *source) readJavaScript(block code, scope jsScope) {
	for _, statement := range block.statements() {
		name, value := statement.assignment()
		if i := statement.find("function"); i >= 0 && i < 4 && statement.isWord(i+1) && name == "" {
			name, value = statement.at(i+1), statement
		} else if jsHooks[statement.at(0)] {
			name, value = statement.at(0), statement.inside(1)
		}
		before := len(s.units)
		if isTestFile(s.path) {
			s.findJSTests(statement, scope)
		}
		if name != "" && len(s.units) == before {
			s.add(unit{name: scope.prefix + name, leaf: name, code: statement, body: functionBody(value)})
		}
	}
}

func (s *source) findJSTests(statement code, scope jsScope) {
	for i := 0; i < len(statement); i = statement.after(i) {
		t := statement[i]
		if (jsSuites[t.text] || jsTests[t.text]) && statement.at(i-1) != "." {
			end := statement.chain(i)
			s.readJSCall(statement[i:end], scope)
			i = end - 1
		} else if inside := statement.inside(i); len(inside) > 0 {
			inner := scope
			if statement.at(0) == "if" {
				inner.marks = append(slices.Clip(scope.marks), onlyIf(statement[:statement.after(1)]))
			} else if statement.at(0) == "for" || oneOf(statement.at(i-1), "forEach", "map") {
				inner.table = statement[:i]
			}
			for _, nested := range inside.statements() {
				s.findJSTests(nested, inner)
			}
		}
	}
}

// readJSCall reads a call such as describe.each(cases)("title", () => {}).
func (s *source) readJSCall(call code, scope jsScope) {
	last := call.lastGroup("(")
	arguments := call.inside(last).split(",")
	if len(arguments) == 0 || len(arguments) == 1 && arguments[0][0].kind != text || call.at(1) == "." && !jsModifiers[call.at(2)] {
		return
	}
	title, head := clip(strings.Trim(arguments[0].String(), `"`), maxSubject), call[:last]
	if len(arguments[0]) > 1 || arguments[0][0].kind != text {
		title = "${" + strings.ReplaceAll(title, "}", "") + "}"
	}
	scope.marks = slices.Concat(scope.marks, jsMarks(head))
	var body code
	for _, argument := range arguments[1:] {
		if argument.at(0) == "{" {
			scope.marks = append(scope.marks, jsOptionMarks(argument.inside(0))...)
		} else if body == nil {
			body = functionBody(argument)
		}
	}
	scope.marks = scope.marks[:min(len(scope.marks), maxMarks)]
	if head.has("each", "for") {
		scope.table = head
	}
	if jsSuites[call.at(0)] || head.find("describe") >= 0 {
		scope.prefix = clip(scope.prefix+title, maxSubject) + " > "
		s.readJavaScript(body, scope)
		return
	}
	s.add(unit{name: scope.prefix + title, leaf: title, code: call, body: body, table: scope.table, isTest: true, marks: scope.marks})
}

func jsMarks(head code) []mark {
	switch {
	case oneOf(head.at(0), "fit", "fdescribe") || head.find("only") >= 0:
		return []mark{focusedBy(head)}
	case head.find("failing", "fails") >= 0:
		return []mark{expectedToFail(head)}
	case strings.HasPrefix(head.at(0), "x") || head.find("skip", "todo", "fixme", "skipIf", "runIf") >= 0:
		return skippedBy(head, head)
	}
	return nil
}

func jsOptionMarks(options code) (marks []mark) {
	for _, option := range options.split(",") {
		switch name := strings.Trim(option.at(0), `"`); {
		case option.at(2) == "false":
		case name == "only":
			marks = append(marks, focusedBy(option))
		case oneOf(name, "skip", "todo", "fails", "expectFailure"):
			marks = append(marks, skippedBy(option, option)...)
		}
	}
	return marks
}

// functionBody returns what a function expression runs, or any other expression whole.
func functionBody(value code) code {
	if arrow := value.find("=>"); arrow >= 0 && value.at(arrow+1) == "{" {
		return value.inside(arrow + 1)
	} else if arrow >= 0 {
		return value[arrow+1:]
	} else if value.find("function") >= 0 {
		return value.inside(value.lastGroup("{"))
	}
	return value
}
