package language

import (
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

var (
	jsSuites    = collect.SetOf("describe suite context xdescribe fdescribe xcontext")
	jsTests     = collect.SetOf("it test specify xit xtest fit")
	jsHooks     = collect.SetOf("before after beforeEach afterEach beforeAll afterAll")
	jsModifiers = collect.SetOf("skip only todo failing fails fixme each for skipIf runIf " +
		"concurrent sequential serial describe")
	// jsWrapper is a project's own variant of it or describe, such as itUnlessWindows.
	jsWrapper = regexp.MustCompile(`^(it|test|describe)[A-Z_]|[a-z](It|Test|Describe)$|^skip(If|On|Unless)[A-Z]`)
)

// LexJavaScript also reads JSON.
var LexJavaScript = source.Syntax{
	LineComment: "//", BlockComments: true, Quote: regexp.MustCompile(`^['"]`), Templates: true, Regexps: true,
}.Lex

// A jsScope is a file, or a suite.
type jsScope struct {
	prefix string
	marks  source.Marks
	table  source.Code // the header of the loop that makes the tests
}

func readJavaScript(f *source.File) {
	readJSBlock(f, f.Code, jsScope{})
	// In a test, this one asserts that a wrong type is refused.
	f.Suppressions = slices.DeleteFunc(f.Suppressions, func(s source.Suppression) bool {
		return f.ForTests && s.Directive == "@ts-expect-error"
	})
}

func readJSBlock(f *source.File, block source.Code, scope jsScope) {
	for _, statement := range block.Statements() {
		name, value := statement.Assignment()
		if i := statement.Find("function"); i >= 0 && i < 4 && statement.IsWord(i+1) && name == "" {
			name, value = statement.At(i+1), statement
		} else if jsHooks[statement.At(0)] {
			name, value = statement.At(0), statement.Inside(1)
		}
		before := len(f.Units)
		if f.ForTests {
			findJSTests(f, statement, scope)
		}
		if name != "" && len(f.Units) == before {
			f.Add(scope.prefix, name, source.Unit{Code: statement, Body: jsFunctionBody(value)})
		}
	}
}

func findJSTests(f *source.File, statement source.Code, scope jsScope) {
	for i := 0; i < len(statement); i = statement.After(i) {
		t := statement[i]
		if (jsSuites[t.Text] || jsTests[t.Text] || jsWrapper.MatchString(t.Text)) && statement.At(i-1) != "." {
			end := statement.ChainEnd(i)
			readJSCall(f, statement[i:end], scope)
			i = end - 1
		} else if inside := statement.Inside(i); len(inside) > 0 {
			inner := scope
			if statement.At(0) == "if" {
				inner.marks = scope.marks.And(source.OnlyIf(statement[:statement.After(1)]))
			} else if statement.At(0) == "for" || statement.Is(i-1, "forEach", "map") {
				inner.table = statement[:i]
			}
			for _, nested := range inside.Statements() {
				findJSTests(f, nested, inner)
			}
		}
	}
}

// readJSCall reads a call such as describe.each(cases)("title", () => {}).
func readJSCall(f *source.File, call source.Code, scope jsScope) {
	last := call.LastGroup("(")
	arguments := call.Inside(last).Split(",")
	if len(arguments) == 0 || len(arguments) == 1 && arguments[0][0].Kind != source.String ||
		call.At(1) == "." && !jsModifiers[call.At(2)] ||
		jsWrapper.MatchString(call.At(0)) && (arguments[0][0].Kind != source.String || !call.Has("=>", "function")) {
		return
	}
	title, head := source.Clip(strings.Trim(arguments[0].String(), `"`), source.MaxName), call[:last]
	if len(arguments[0]) > 1 || arguments[0][0].Kind != source.String {
		title = "${" + strings.ReplaceAll(title, "}", "") + "}"
	}
	scope.marks = scope.marks.And(jsMarks(head))
	var body source.Code
	for _, argument := range arguments[1:] {
		if argument.At(0) == "{" {
			scope.marks = scope.marks.And(jsOptionMarks(argument.Inside(0)))
		} else if body == nil {
			body = jsFunctionBody(argument)
		}
	}
	if head.Has("each", "for") {
		scope.table = head
	}
	if jsSuites[call.At(0)] || strings.Contains(strings.ToLower(head.Words()), "describe") {
		scope.prefix = source.Clip(scope.prefix+title, source.MaxName) + " > "
		readJSBlock(f, body, scope)
		return
	}
	f.Add(scope.prefix, title, source.Unit{
		Code: call, Body: body, Table: scope.table, IsTest: true, Titled: true, Marks: scope.marks,
	})
}

func jsMarks(head source.Code) source.Marks {
	switch {
	case head.Is(0, "fit", "fdescribe") || head.Find("only") >= 0:
		return source.FocusedBy(head)
	case head.Find("failing", "fails") >= 0:
		return source.ExpectedToFail(head)
	case strings.HasPrefix(head.At(0), "x") || head.Find("skip", "todo", "fixme", "skipIf", "runIf") >= 0:
		return source.SkippedBy(head, head)
	}
	return nil
}

// jsSubtestMarks reads the options of a test inside a test.
func jsSubtestMarks(name string, arguments source.Code) (marks source.Marks) {
	if !collect.OneOf(name, "t.test", "it", "test") {
		return nil
	}
	for _, argument := range arguments.Split(",") {
		if argument.At(0) == "{" {
			marks = append(marks, jsOptionMarks(argument.Inside(0))...)
		}
	}
	return marks
}

func jsOptionMarks(options source.Code) (marks source.Marks) {
	for _, option := range options.Split(",") {
		switch name := strings.Trim(option.At(0), `"`); {
		case option.At(2) == "false":
		case name == "only":
			marks = append(marks, source.FocusedBy(option)...)
		case collect.OneOf(name, "skip", "todo", "fails", "expectFailure"):
			marks = append(marks, source.SkippedBy(option, option)...)
		}
	}
	return marks
}

// jsFunctionBody returns what a function expression runs, or any other expression whole.
func jsFunctionBody(value source.Code) source.Code {
	if arrow := value.Find("=>"); arrow >= 0 && value.At(arrow+1) == "{" {
		return value.Inside(arrow + 1)
	} else if arrow >= 0 {
		return value[arrow+1:]
	} else if value.Find("function") >= 0 {
		return value.Inside(value.LastGroup("{"))
	}
	return value
}
