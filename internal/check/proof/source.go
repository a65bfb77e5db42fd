package proof

import (
	"slices"

	"colony.example/colony/internal/run/evidence"
)

// Beyond these sizes, of one file and of a whole change, source is not read.
const (
	maxSource = 1 << 20
	maxChange = 12 << 20
)

// A source is one version of a file, as its language's reader understood it.
type source struct {
	path       string
	language   language
	unreadable bool // too large, or absurdly nested
	code       code
	comments   []comment
	product    code     // the code that is not for tests
	declared   []string // the names that product declares outside function bodies
	units      []*unit
	tables     set             // the names that its loops run over
	answered   map[*token]bool // the tables that a test answers for
}

type comment struct {
	text string
	line int
}

// A unit is a test, or another named function or value.
type unit struct {
	path     string
	name     string // within its classes, suites or modules
	leaf     string // the last part of name
	line     int
	code     code   // with its attributes
	text     string // of code, and of table
	body     code
	table    code // the header of a loop that makes it
	isTest   bool // the runner would run it
	forTests bool // it is a test, or serves them

	marks      []mark
	assertions []assertion
	rows       []code
}

func (u *unit) finding(kind, detail string) evidence.Tampering {
	return evidence.Tampering{Kind: kind, Path: u.path, Line: u.line, Subject: u.name, Detail: detail}
}

// readSource reads a file of at most limit bytes.
func readSource(name string, content []byte, limit int) *source {
	s := &source{path: name, language: languageOf(name)}
	if content == nil || s.language == noLanguage || isFixture(name) {
		return s
	}
	if len(content) <= limit {
		s.code, s.comments = lex(s.language, content)
	}
	if len(content) > limit || !s.code.link() {
		return &source{path: name, language: s.language, unreadable: true}
	}
	s.tables, s.answered, s.product = iterated(s.code), map[*token]bool{}, s.code
	switch s.language {
	case golang:
		s.readGo(content)
	case javascript:
		s.readJavaScript(s.code, jsScope{})
	case python:
		s.readPython(s.code, pythonScope{collected: true})
	default:
		s.readRust(s.code, rustScope{forTests: isTestFile(name)})
		s.product = rustProduct(s.code)
	}
	if isTestFile(name) {
		s.product, s.declared = nil, nil
	} else if s.language != golang {
		s.declared = declarations(s.product)
	}
	return s
}

// add records a unit that lies in this file.
func (s *source) add(u unit) *unit {
	u.path, u.line, u.text = s.path, u.code[0].line, u.code.String()
	u.forTests = u.forTests || isTestFile(s.path)
	u.isTest = u.isTest && isCollected(s.path)
	if u.forTests {
		u.rows = rows(u.code, s.tables)
		// The tests that one loop makes share its cases, which the first of them answers for.
		if len(u.table) > 0 && !s.answered[&u.table[0]] {
			s.answered[&u.table[0]], u.text = true, u.table.String()+u.text
			if &u.table[0] != &u.code[0] {
				u.rows = append(u.rows, rows(u.table, s.tables)...)
			}
		} else {
			u.table = nil
		}
		u.marks = slices.Concat(u.marks, skippedRows(u.rows), filteredTables(slices.Concat(u.table, u.body), s.tables))
	}
	s.units = append(s.units, &u)
	return &u
}
