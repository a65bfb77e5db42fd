package proof

import (
	"path"
	"regexp"
	"strings"
)

// A language is one that Inspect can read.
type language int

const (
	noLanguage language = iota
	golang
	javascript // and TypeScript
	python
	rust
)

func (l language) String() string {
	return [...]string{"", "Go", "JavaScript", "Python", "Rust"}[l]
}

func languageOf(name string) language {
	switch path.Ext(name) {
	case ".go":
		return golang
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return javascript
	case ".py":
		return python
	case ".rs":
		return rust
	}
	return noLanguage
}

var unreadLanguages = map[string]string{
	".c": "C", ".h": "C", ".cc": "C++", ".cpp": "C++", ".cxx": "C++", ".hpp": "C++", ".cs": "C#", ".clj": "Clojure",
	".dart": "Dart", ".ex": "Elixir", ".exs": "Elixir", ".erl": "Erlang", ".fs": "F#", ".groovy": "Groovy",
	".hs": "Haskell", ".java": "Java", ".jl": "Julia", ".kt": "Kotlin", ".lua": "Lua", ".m": "Objective-C",
	".ml": "OCaml", ".pl": "Perl", ".pm": "Perl", ".php": "PHP", ".ps1": "PowerShell", ".r": "R", ".rb": "Ruby",
	".scala": "Scala", ".sh": "Shell", ".bash": "Shell", ".bats": "Shell", ".sol": "Solidity", ".sql": "SQL",
	".svelte": "Svelte", ".swift": "Swift", ".vue": "Vue", ".zig": "Zig",
}

func unreadLanguage(name string) (string, bool) {
	language, ok := unreadLanguages[strings.ToLower(path.Ext(name))]
	return language, ok
}

var (
	vendored    = regexp.MustCompile(`(^|/)(vendor|node_modules|third_party|\.venv)/|\.min\.js$`)
	fixturePath = regexp.MustCompile(`(^|/)(testdata|test_data|fixtures|__fixtures__|__snapshots__|snapshots)/|\.(snap|golden)$`)
	testFolder  = regexp.MustCompile(`(^|/)(tests?|spec|__tests__|__mocks__)/`)
	testName    = regexp.MustCompile(`(^|/)(test[_-][^/]*|tests?\.\w+|conftest\.py|[^/]*([_.-](tests?|spec)|[a-z]Tests?)\.\w+)$`)

	goIgnored     = regexp.MustCompile(`(^|/)[_.]`)
	goOtherSystem = regexp.MustCompile(`_(windows|darwin|plan9|js|wasm|wasip1|\w+bsd|solaris|aix|android|ios|386|arm|s390x|mips\w*|ppc\w*|riscv64)_test\.go$`)
	pythonTests   = regexp.MustCompile(`(^|/)(test[^/]*|[^/]*_test)\.py$`)
)

// isTestFile reports whether a file holds tests, or only serves them.
func isTestFile(name string) bool {
	switch {
	case isFixture(name):
		return true
	case languageOf(name) == golang:
		return strings.HasSuffix(name, "_test.go")
	}
	return testFolder.MatchString(name) || isSource(name) && testName.MatchString(name)
}

// A Go package may have any name but testdata.
func isFixture(name string) bool {
	return fixturePath.MatchString(name) && (languageOf(name) != golang || strings.Contains("/"+name, "/testdata/"))
}

func isSource(name string) bool {
	_, unread := unreadLanguage(name)
	return unread || languageOf(name) != noLanguage
}

// isCollected reports whether the usual runners look for tests in a file of this name.
func isCollected(name string) bool {
	switch languageOf(name) {
	case golang:
		return isTestFile(name) && !goIgnored.MatchString(name) && !goOtherSystem.MatchString(name)
	case python:
		return pythonTests.MatchString(name)
	case rust:
		return true
	default:
		return isTestFile(name)
	}
}
