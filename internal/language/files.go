package language

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/datafile"
)

var otherNames = datafile.Lazy[map[string]string](embedded("others.toml"))

// NameOf names the language of a source file, and is empty for any other file.
func NameOf(file string) string {
	return cmp.Or(Of(file).Name, otherNames()[strings.ToLower(path.Ext(file))])
}

// IsSource reports whether a file is code, in any language.
func IsSource(file string) bool { return NameOf(file) != "" }

var (
	fixturePath = regexp.MustCompile(`(^|/)(testdata|test_data|fixtures|__fixtures__|__snapshots__|snapshots)/|` +
		`\.(snap|golden)$`)
	testFolder = regexp.MustCompile(`(^|/)(tests?|spec|__tests__|__mocks__)/|^t/|\.(t|bats)$`)
	// TestName matches the usual names of test files.
	TestName = regexp.MustCompile(`(^|/)(test[_-][^/]*|tests?\.\w+|conftest\.py|` +
		`[^/]*([_.-](tests?|spec)|[a-z]Tests?)\.\w+)$`)
)

// IsFixture reports whether a file is data for tests.
func IsFixture(file string) bool { return cmp.Or(Of(file).Fixtures, fixturePath).MatchString(file) }

// IsTestFile reports whether a file holds tests, or only serves them.
func IsTestFile(file string) bool {
	if own := Of(file).TestFiles; own != nil {
		return IsFixture(file) || own.MatchString(file)
	}
	return IsFixture(file) || testFolder.MatchString(file) || IsSource(file) && TestName.MatchString(file)
}

var lockFile = AnyOf(`^%s$`, func(l *Language) []string { return l.LockFiles })

// IsLockFile reports whether a package manager writes a file.
func IsLockFile(file string) bool { return lockFile().MatchString(path.Base(file)) }

// Read reads a file of at most limit bytes. A fixture, or a file that has no Reader, stays empty.
func Read(file string, content []byte, limit int) *source.File {
	l, f := Of(file), &source.File{Path: file, Content: content, ForTests: IsTestFile(file)}
	if f.Collected = f.ForTests; l.Collected != nil {
		f.Collected = l.Collected.MatchString(file) && (l.Ignored == nil || !l.Ignored.MatchString(file))
	}
	if content != nil && l.Reader != nil && !IsFixture(file) {
		l.Reader.Read(f, limit)
	}
	return f
}

var (
	anyQuote = regexp.MustCompile(`^['"]`)
	// lineComments has the languages whose comments are not C's.
	lineComments = map[string]string{
		"Elixir": "#", "Julia": "#", "Perl": "#", "PowerShell": "#", "R": "#", "Ruby": "#", "Shell": "#",
		"Haskell": "--", "Lua": "--", "SQL": "--", "Erlang": "%", "Clojure": ";",
	}
)

// Lex cuts a source file into tokens. For a language with no Reader, it is only near enough.
func Lex(file string, content []byte) source.Code {
	comment, own := lineComments[NameOf(file)]
	lex := source.Syntax{LineComment: cmp.Or(comment, "//"), BlockComments: !own, Quote: anyQuote}.Lex
	if reader := Of(file).Reader; reader != nil {
		lex = reader.Lex
	}
	code, _ := lex(content)
	if !code.Link() {
		return nil
	}
	return code
}
