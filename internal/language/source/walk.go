package source

import (
	_ "embed"
	"regexp"
	"slices"

	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/datafile"
)

//go:embed idioms.toml
var idiomsFile string

// idioms are those of the common test libraries.
var idioms = datafile.Lazy[struct {
	FailCall, AssertCall, HelperCall, ErrorCheck, LooseCheck, SkipCall, AboutTheCase, OtherSystem *regexp.Regexp

	NotAssertions, Constants, MessageCalls, Broadened, Iterating collect.Set
}](idiomsFile)

// A walker reads a unit's body for its assertions, and for what stops them from running.
type walker struct {
	*Unit
	helpers collect.Set // the functions that are known to assert
	exits   []exit
	failing map[*Token]bool // the conditions that are already recorded
}

// A scope is what surrounds a statement.
type scope struct {
	header   Code // of the innermost block
	guard    Code // of the innermost if
	callback bool // where a return does not end the test
	asserted int  // how many assertions came before the block
}

// An exit is a return or continue, with the number of assertions before it.
type exit struct {
	Mark
	asserted int
}

func (u *Unit) walk(helpers collect.Set) {
	w := walker{Unit: u, helpers: helpers, failing: map[*Token]bool{}}
	u.Assertions, u.Marks = nil, slices.Clip(u.Marks)
	w.block(u.Body, scope{})
	for _, e := range w.exits {
		if u.IsTest && e.asserted < len(u.Assertions) {
			u.Marks = append(u.Marks, e.Mark)
		}
	}
}

func (w *walker) block(c Code, at scope) {
	for _, s := range c.Statements() {
		w.statement(s, at)
	}
}

func (w *walker) statement(s Code, at scope) {
	if w.reader.BracelessIf && s.At(0) == "if" && s.At(s.After(1)) != "{" {
		at, s = w.enter(s[:s.After(1)], at), s[s.After(1):]
	}
	if isExit(s) && !at.callback {
		w.exit(s, at)
	}
	header := 0
	for i := 0; i < len(s); i = s.After(i) {
		if s.IsWord(i) && !s.Is(i-1, ".", "::") {
			if end := w.call(s, i, at); end > i {
				for j := range s[i:end].Outer() {
					if inside := s.Inside(i + j); inside.Has("{", "=>") {
						w.block(inside, at)
					}
				}
				i = end - 1
				continue
			}
		}
		if s.At(i-1) == "." && s.Is(i, w.reader.ChainedAsserts...) {
			w.record(s[i:s.After(i+1)], s.Inside(i+1))
		}
		switch inner := at; {
		case s.At(i) == "{":
			inner = w.enter(s[header:i], at)
			w.block(s.Inside(i), inner)
			header = s.After(i)
		case s[i].Span > 0:
			inner.callback = !s.Is(i-1, "Run", "test", "it", "forEach", "Fuzz") && (at.callback || s.At(i-1) != "")
			inner.header = nil
			w.block(s.Inside(i), inner)
		}
	}
}

func (w *walker) enter(header Code, at scope) scope {
	at.header, at.asserted = header, len(w.Assertions)
	if header.Is(0, "if", "elif") || header.At(1) == "if" {
		at.guard = header
	}
	name, _ := header.Assignment()
	defines := header.Find("def", "fn", "function", "func", "=>", "|", "||") >= 0 &&
		!header.Is(0, "if", "elif", "else", "while", "for")
	runsLater := name != "" || header.At(1) == ":" ||
		header.Is(0, "def", "async", "fn", "function", "go", "defer", "return", "class")
	at.callback = at.callback || defines && runsLater
	return at
}

// call records the assertion or skip that starts at i, if any, and returns its end.
func (w *walker) call(s Code, i int, at scope) int {
	name, end := s.callee(i)
	if idioms().SkipCall.MatchString(name) && (s.At(end) == "(" || s.At(i-1) == "raise") {
		if !idioms().OtherSystem.MatchString(name) {
			w.Marks = append(w.Marks, SkippedBy(s[i:s.ChainEnd(i)], at.guard)...)
		}
		return s.ChainEnd(i)
	}
	if w.reader.CallMarks != nil {
		w.Marks = append(w.Marks, w.reader.CallMarks(name, s.Inside(end))...)
	}
	if w.reader.AssertStatement != nil {
		if assertion, operands := w.reader.AssertStatement(name, s[i:]); assertion != nil {
			w.record(assertion, operands)
			return len(s)
		}
	}
	return w.assertion(s, i, at)
}

func isExit(s Code) bool {
	rest := s[min(1, len(s)):min(6, len(s))].Words()
	return s.Is(0, "return", "continue") && len(s) < 7 &&
		collect.OneOf(rest, "", "None", "Ok", "nil", "true", "undefined", "done", "Promise resolve")
}

func (w *walker) exit(s Code, at scope) {
	afterVerdict := at.guard != nil && len(w.Assertions) > at.asserted
	if afterVerdict || onlyElsewhere(at.guard) || idioms().AboutTheCase.MatchString(at.guard.Words()) {
		return
	}
	detail := "now returns before its assertions"
	if at.guard != nil {
		detail = "now passes over its assertions under " + Quote(at.guard.Brief())
	}
	w.exits = append(w.exits, exit{Mark{Skipped, detail, s[0].Line}, len(w.Assertions)})
}

// FindAssertions finds the assertions in test code: helpers first, since to call one that asserts is to assert.
func FindAssertions(units []*Unit) {
	asserting := collect.Set{}
	for _, u := range collect.Filter(units, IsHelper) {
		u.walk(nil)
		if slices.ContainsFunc(u.Assertions, func(a Assertion) bool { return a.Strength > ErrorOnly }) {
			asserting.Add(u.ShortName)
		}
	}
	for _, u := range collect.Filter(units, IsTest) {
		u.walk(asserting)
	}
}
