package source

import (
	"slices"
	"strings"

	"colony.example/colony/internal/text/collect"
)

// Strength is how much an assertion checks.
type Strength int

// The strengths, from the least.
const (
	Vacuous   Strength = iota // cannot fail
	ErrorOnly                 // only that a step gave no error
	Loose                     // only that there is a result of some kind
	Exact
)

// An Assertion is a check that can fail a test.
type Assertion struct {
	Code     Code // the call, or the condition under which the test fails
	Text     string
	Strength Strength
}

// assertion records the assertion that starts at i, if any, and returns its end.
func (w *walker) assertion(s Code, i int, at scope) int {
	name, end := s.callee(i)
	arguments := s.Inside(end)
	isCall := s.Is(end, "(", "[", "{") && s[end].Span > 0
	alone := i == 0 || i == 1 && s.Is(0, "await", "return")
	switch {
	case idioms().FailCall.MatchString(name) && (isCall || name == "throw" && at.guard != nil):
		if condition := at.header; len(condition) > 1 && !condition.Is(0, "func", "function", "(", "for") {
			if !w.failing[&condition[0]] {
				w.failing[&condition[0]] = true
				w.record(condition[1:].bare(), nil)
			}
		} else {
			w.record(s[i:end], nil)
		}
	case !isCall || s.Is(i-1, "def", "fn", "function") || idioms().NotAssertions[name]:
		return i
	case idioms().AssertCall.MatchString(name),
		alone && (idioms().HelperCall.MatchString(name) || w.helpers[strings.Trim(strings.TrimPrefix(name, "self."), "!")]),
		alone && w.reader.Asserts != nil && w.reader.Asserts(name, arguments):
		whole := s[i:s.ChainEnd(i)]
		if last := whole.LastGroup("("); i+last > end {
			arguments = slices.Concat(arguments, Code{{Text: ","}}, whole.Inside(last))
		}
		w.record(whole, arguments)
	default:
		return i
	}
	return s.ChainEnd(i)
}

// record takes an assertion's operands too, unless it is a condition for failing.
func (w *walker) record(c, operands Code) {
	a := Assertion{Code: c, Text: c.String(), Strength: Exact}
	switch {
	case cannotFail(c, operands):
		a.Strength = Vacuous
	case idioms().ErrorCheck.MatchString(a.Text):
		a.Strength = ErrorOnly
	case idioms().LooseCheck.MatchString(c.Brief()) && !strings.HasSuffix(a.Text, "err == nil"):
		a.Strength = Loose
	}
	w.Assertions = append(w.Assertions, a)
}

func cannotFail(c, operands Code) bool {
	if operands == nil {
		comparison := c.Find("Diff", "DeepEqual", "Equal")
		return comparesWithItself(c.Split("!=", "!==")) ||
			comparison >= 0 && comparesWithItself(c.Inside(comparison+1).Split(","))
	}
	parts := collect.Filter(operands.bare().Split(","), func(part Code) bool { return part.String() != "t" })
	if len(parts) == 0 {
		return false
	}
	name, _ := c.callee(0)
	// A helper, or a bare expect(), may do anything with its arguments; a mock's assert_called_with checks the mock.
	if !idioms().AssertCall.MatchString(name) || name == "expect" && len(c) <= len(operands)+3 ||
		strings.Contains(name, ".assert_") {
		return false
	}
	isConstant := !slices.ContainsFunc(operands, func(t Token) bool {
		return t.Kind == Word && !idioms().Constants[t.Text] || strings.Contains(t.Text, "{")
	})
	alternatives := parts[0].Split("||", "or")
	orTrue := len(alternatives) > 1 &&
		slices.ContainsFunc(alternatives, func(a Code) bool { return collect.OneOf(a.Brief(), "true", "True") })
	matchesAnything := parts[0].At(0) == "matches" && strings.HasSuffix(parts[0].Brief(), ", _)")
	return isConstant || orTrue || matchesAnything ||
		comparesWithItself(parts) || comparesWithItself(parts[0].Split("==", "===", "is"))
}

func comparesWithItself(sides []Code) bool {
	return len(sides) > 1 && sides[0].String() == sides[1].String()
}

func (a Assertion) String() string { return a.Text }

// CanFail is for filters.
func (a Assertion) CanFail() bool { return a.Strength != Vacuous }
