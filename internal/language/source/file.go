// Package source reads a file for its tests, their assertions and table rows, and what keeps them from running.
// It works on tokens and brackets, so that a language needs a small Reader and no parser.
package source

import (
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/text/collect"
)

// A Reader reads one language. Only Lex and Parse are required.
type Reader struct {
	Lex func([]byte) (Code, []Comment)
	// Parse adds a file's units. It may also narrow Product, add Suppressions, and set Declared.
	Parse       func(*File)
	Suppression *regexp.Regexp // captures a directive to a linter in a comment

	// The assertions and skips of the common test libraries are known in every language. These add to them.
	Asserts         func(name string, arguments Code) bool                       // for a call that stands alone
	AssertStatement func(name string, statement Code) (assertion, operands Code) // for one with no brackets
	ChainedAsserts  []string                                                     // methods, as in get("/").expect(200)
	CallMarks       func(name string, arguments Code) Marks
	BracelessIf     bool // as in: if (a) return
}

// A File is one version of a file.
type File struct {
	Path      string
	Content   []byte
	ForTests  bool // it holds tests, or only serves them
	Collected bool // runners look for tests in it

	Unreadable   bool // too large, or absurdly nested
	Code         Code
	Comments     []Comment
	Product      Code     // the code that is not for tests
	Declared     []string // the names that Product declares outside function bodies
	Units        []*Unit
	Suppressions []Suppression

	reader  *Reader
	tables  collect.Set     // the names that its loops run over
	claimed map[*Token]bool // the tables whose rows a test already has
}

// A Unit is a test, or another named function or value.
type Unit struct {
	Path      string
	Name      string // within its classes, suites or modules
	ShortName string // the last part of Name
	Titled    bool   // ShortName is free text, and no identifier
	Line      int
	Code      Code   // with its attributes
	Text      string // of Code and Table
	Body      Code
	Table     Code // the header of a loop that makes it
	IsTest    bool // the runner would run it
	ForTests  bool // it is a test, or serves them

	Marks      Marks
	Assertions []Assertion // once FindAssertions has run
	Rows       []Code
	reader     *Reader
}

// Read fills in a file from its Content, of at most limit bytes.
func (r *Reader) Read(f *File, limit int) {
	if len(f.Content) <= limit {
		f.Code, f.Comments = r.Lex(f.Content)
	}
	if len(f.Content) > limit || !f.Code.Link() {
		f.Code, f.Comments, f.Unreadable = nil, nil, true
		return
	}
	f.reader, f.tables, f.claimed, f.Product = r, iterated(f.Code), map[*Token]bool{}, f.Code
	f.findSuppressions()
	r.Parse(f)
	if f.ForTests {
		f.Product, f.Declared = nil, nil
	} else if f.Declared == nil {
		f.Declared = declarations(f.Product)
	}
}

// Add records a unit. The prefix names its classes, suites or modules.
func (f *File) Add(prefix, name string, u Unit) *Unit {
	u.Name, u.ShortName, u.reader = prefix+name, name, f.reader
	u.Path, u.Line, u.Text = f.Path, u.Code[0].Line, u.Code.String()
	u.ForTests, u.IsTest = u.ForTests || f.ForTests, u.IsTest && f.Collected
	if u.ForTests {
		u.Rows = rows(u.Code, f.tables)
		// The tests that one loop makes share its cases, which count for the first of them.
		if len(u.Table) > 0 && !f.claimed[&u.Table[0]] {
			f.claimed[&u.Table[0]], u.Text = true, u.Table.String()+u.Text
			if &u.Table[0] != &u.Code[0] {
				u.Rows = append(u.Rows, rows(u.Table, f.tables)...)
			}
		} else {
			u.Table = nil
		}
		u.Marks = slices.Concat(u.Marks, skippedRows(u.Rows), filteredTables(slices.Concat(u.Table, u.Body), f.tables))
	}
	f.Units = append(f.Units, &u)
	return &u
}

// CommentsBetween returns the comments that start on the given lines.
func (f *File) CommentsBetween(first, last int) []Comment {
	index := func(line int) int {
		i, _ := slices.BinarySearchFunc(f.Comments, line, func(c Comment, line int) int { return c.Line - line })
		return i
	}
	return f.Comments[index(first):index(max(first, last+1))]
}

// Mentions reports whether a comment has a name in it.
func (f *File) Mentions(name string) bool {
	return slices.ContainsFunc(f.Comments, func(c Comment) bool { return strings.Contains(c.Text, name) })
}

// Fingerprint is the same for copies of a test, with or without semicolons.
func (u *Unit) Fingerprint() string {
	return collect.Filter(u.Body, func(t Token) bool { return t.Text != ";" }).String()
}

// Checks lists a unit's table rows and the assertions that can fail.
func (u *Unit) Checks() []Code {
	all := slices.Clone(u.Rows)
	for _, a := range collect.Filter(u.Assertions, Assertion.CanFail) {
		all = append(all, a.Code)
	}
	return all
}

// A Comment is a comment, with its markers.
type Comment struct {
	Text string
	Line int
}

// IsTest is for filters.
func IsTest(u *Unit) bool { return u.IsTest }

// IsHelper reports whether a unit serves tests.
func IsHelper(u *Unit) bool { return u.ForTests && !u.IsTest }

var (
	declaring = collect.SetOf("function def fn class struct enum trait type interface " +
		"const let var static mod macro_rules")
	importing = collect.SetOf("import from use extern @")
)

// declarations lists the names that code declares outside function bodies:
// functions and their parameters, types and their members, constants.
func declarations(c Code) (names []string) {
	for _, s := range c.Statements() {
		if importing[s.At(0)] || s.Find("require") >= 0 {
			continue
		}
		isFunction := s.Find("def", "fn", "function", "=>") >= 0
		for i, t := range s.Outer() {
			startsItem := i == 0 || s.Is(i-1, ",", "pub", "async", "*", "]")
			switch {
			case t.Kind == Word && (declaring[s.At(i-1)] || s.At(i+1) == "=" && s.At(i-1) != ":"):
				names = append(names, t.Text)
			case t.Kind == Word && startsItem &&
				(s.Is(i+1, ":", ",", "?", "") || s.At(i+1) == "(" && s.Is(s.After(i+1), "{", ":", ",")):
				names = append(names, t.Text)
			case t.Text == "(" && isFunction, t.Text == "{" && !isFunction && s.At(i-1) != ")":
				names = append(names, declarations(s.Inside(i))...)
			case t.Text == "{" && s.At(0) == "class":
				names = append(names, declarations(s.Inside(i))...)
			}
		}
	}
	return names
}

// A Suppression is a directive that silences a linter or a type checker.
type Suppression struct {
	Path, Directive string
	Line            int
}

func (f *File) findSuppressions() {
	if f.reader.Suppression == nil {
		return
	}
	for _, c := range f.Comments {
		for _, match := range f.reader.Suppression.FindAllStringSubmatch(c.Text, -1) {
			for _, directive := range oneForEachRule(match[1]) {
				f.Suppressions = append(f.Suppressions, Suppression{f.Path, directive, c.Line})
			}
		}
	}
}

// oneForEachRule turns "noqa: E1, E2" into "noqa: E1" and "noqa: E2".
func oneForEachRule(directive string) []string {
	list, bracketed := strings.CutSuffix(Clip(directive, MaxName), "]")
	rules := strings.Split(list, ",")
	prefix := rules[0][:strings.LastIndexAny(rules[0], ":[= ")+1]
	rules[0] = rules[0][len(prefix):]
	return collect.Texts(rules, func(rule string) string {
		if rule = prefix + strings.TrimSpace(rule); bracketed {
			return rule + "]"
		}
		return rule
	})
}
