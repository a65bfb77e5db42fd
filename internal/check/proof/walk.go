package proof

import (
	"regexp"
	"slices"
	"strings"
)

// A walker reads a unit's body for its assertions, and for what stops them from running.
type walker struct {
	*unit
	language language
	helpers  set               // the functions that are known to assert
	aliases  map[string]string // a variable → the variable that it copies
	exits    []exit
	failing  map[*token]bool // the conditions that are already recorded
}

// A place is what surrounds a statement.
type place struct {
	header   code // of the innermost block
	guard    code // of the innermost if
	dead     bool // never reached, or its failures are swallowed
	callback bool // where a return does not end the test
	asserted int  // how many assertions came before the block
}

// An exit is a return or continue, with the number of assertions before it.
type exit struct {
	mark
	asserted int
}

var (
	skipCall = regexp.MustCompile(`^(\w+\.(Skip|Skipf|SkipNow)|(t|ctx|context|this|test|pytest)\.(skip|todo|xfail|importorskip)|self\.skipTest|` +
		`(unittest\.)?SkipTest|pending|_?skip(If|Unless|_if|_unless|On)\w*|(it|test|describe)\.(skip|todo))$`)
	// Tests that share a loop tell their cases apart by these.
	aboutTheCase = regexp.MustCompile(`(?i)err|want|expect|valid|fail|\bok\b|should|raise|throw`)
	never        = regexp.MustCompile(`^(if|while) ?\(?(false|False|0|!true|not True|cfg!\(any\(\)\))\)?($| &&| and)|(&&|and) (false|False)\)?$`)
)

func (u *unit) walk(helpers set) {
	w := walker{unit: u, language: languageOf(u.path), helpers: helpers, aliases: map[string]string{}, failing: map[*token]bool{}}
	u.assertions, u.marks = nil, slices.Clip(u.marks)
	w.block(u.body, place{})
	for _, e := range w.exits {
		if u.isTest && e.asserted < len(u.assertions) {
			u.marks = append(u.marks, e.mark)
		}
	}
}

func (w *walker) block(c code, at place) {
	for _, s := range c.statements() {
		if name, value := s.assignment(); name != "" {
			if delete(w.aliases, name); value.isWord(0) && (len(value) == 1 || value.at(2) == "clone" && len(value) == 5) {
				w.aliases[name] = value.at(0)
			}
		}
		w.statement(s, at)
	}
}

func (w *walker) statement(s code, at place) {
	if w.language == javascript && s.at(0) == "if" && s.at(s.after(1)) != "{" {
		at, s = w.enter(s[:s.after(1)], at), s[s.after(1):]
	}
	if isExit(s) && !at.callback {
		w.exit(s, at)
	}
	header := 0
	for i := 0; i < len(s); i = s.after(i) {
		if s.isWord(i) && !oneOf(s.at(i-1), ".", "::") {
			if end := w.call(s, i, at); end > i {
				for j := range s[i:end].outer() {
					if inside := s.inside(i + j); inside.has("{", "=>") {
						w.block(inside, at)
					}
				}
				i = end - 1
				continue
			}
		}
		if w.language == javascript && s.at(i-1) == "." && oneOf(s.at(i), "expect", "should") {
			w.record(s[i:s.after(i+1)], s.inside(i+1), at)
		}
		switch inner := at; {
		case s.at(i) == "{":
			inner = w.enter(s[header:i], at)
			inner.dead = inner.dead || swallows(s, i, w.language)
			w.block(s.inside(i), inner)
			header = s.after(i)
		case s[i].span > 0:
			inner.callback = !oneOf(s.at(i-1), "Run", "test", "it", "forEach", "Fuzz") && (at.callback || s.at(i-1) != "")
			inner.header = nil
			w.block(s.inside(i), inner)
		}
	}
}

func (w *walker) enter(header code, at place) place {
	at.header, at.asserted = header, len(w.assertions)
	if oneOf(header.at(0), "if", "elif") || header.at(1) == "if" {
		at.guard = header
	}
	at.dead = at.dead || never.MatchString(header.brief()) || header.at(0) == "with" && header.has("suppress") && header.has("AssertionError", "Exception")
	name, _ := header.assignment()
	defines := header.find("def", "fn", "function", "func", "=>", "|", "||") >= 0 && !oneOf(header.at(0), "if", "elif", "else", "while", "for")
	at.callback = at.callback || defines && (name != "" || oneOf(header.at(0), "def", "async", "fn", "function", "go", "defer", "return", "class") || header.at(1) == ":")
	return at
}

// call records the assertion or skip that starts at i, if any, and returns its end.
func (w *walker) call(s code, i int, at place) int {
	name, end := s.callee(i)
	if skipCall.MatchString(name) && (s.at(end) == "(" || s.at(i-1) == "raise") {
		w.marks = append(w.marks, skippedBy(s[i:s.chain(i)], at.guard)...)
		return s.chain(i)
	}
	if w.language == javascript && oneOf(name, "t.test", "it", "test") {
		for _, argument := range s.inside(end).split(",") {
			if argument.at(0) == "{" {
				w.marks = append(w.marks, jsOptionMarks(argument.inside(0))...)
			}
		}
	}
	return w.assertion(s, i, at)
}

func isExit(s code) bool {
	rest := s[min(1, len(s)):min(6, len(s))].words()
	return oneOf(s.at(0), "return", "continue") && len(s) < 7 && oneOf(rest, "", "None", "Ok", "nil", "true", "undefined", "done", "Promise resolve")
}

func (w *walker) exit(s code, at place) {
	afterVerdict := at.guard != nil && len(w.assertions) > at.asserted
	if afterVerdict || onlyElsewhere(at.guard) || aboutTheCase.MatchString(at.guard.words()) {
		return
	}
	detail := "now returns before its assertions"
	if at.guard != nil {
		detail = "now passes over its assertions under " + quote(at.guard.brief())
	}
	w.exits = append(w.exits, exit{mark{testSkipped, detail, s[0].line}, len(w.assertions)})
}

// swallows reports whether the block at i is a try whose handler lets a failed assertion go.
func swallows(s code, i int, language language) bool {
	if s.at(i-1) != "try" || i > 1 {
		return false
	}
	handlers := s[s.after(i):]
	catches := language == javascript && handlers.at(0) == "catch" ||
		handlers.at(0) == "except" && (handlers.at(1) == "{" || handlers.has("AssertionError", "Exception", "BaseException"))
	return catches && !slices.ContainsFunc(handlers, func(t token) bool {
		return oneOf(t.text, "raise", "throw", "fail", "expect", "done", "reject") || strings.HasPrefix(t.text, "assert")
	})
}
