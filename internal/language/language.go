// Package language defines each language that Colony knows: its code in a Language value, and its Facts in a TOML
// file. What detects gates, reads test output, looks for tampering and builds a sandbox ranges over All.
package language

import (
	"embed"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/datafile"
	"colony.example/colony/internal/text/excerpt"
)

// A Language is all that Colony knows about one. Any part but Name may be left empty.
type Language struct {
	Name string // in lower case, that of its TOML file too
	Facts

	// Detect returns the project in a folder, followed by its workspace's members.
	Detect func(project.Dir) project.List
	// Adjust sees all of the language's projects, once they are found.
	Adjust func(project.Dir, project.List)

	// One command may start the tools of several languages, so every language sees every line of output.
	Parsers func() []testrun.Parser
	Decoder func(*excerpt.Builder) testrun.Decoder
	// Unwrap returns the text in a line that is for the Decoder, and any other line as it is.
	Unwrap func(line string) string
	// ListTests makes a command that runs a folder's tests name each of them, where it can.
	ListTests func(dir project.Dir, command string) string
	// RanTests tells from a whole output whether any test ran, if it can.
	RanTests func(lines []string) (ran, known bool)
	// Stopped reports whether a line says that a build gave up, and so writes no report for the rest.
	Stopped func(line string) bool

	Reader  *source.Reader // without one, the language is listed as not checked
	Runners []Runner
	// Splice returns a file's old code with its new tests, where tests live beside the code.
	Splice func(old, current *source.File) []byte

	// Options returns the value of OptionsVariable, for tools that ignore HOME and HTTPS_PROXY.
	Options func(home, cache, proxyURL string) string
}

// All lists the languages, in the order in which their setup commands run.
// The first only holds the facts that belong to no one language.
var All = sync.OnceValue(func() []*Language {
	all := []*Language{
		{Name: "General"}, golang, javascript, python, rust, java,
		{Name: "Ruby"}, {Name: "PHP"}, {Name: "DotNet"}, {Name: "CMake"},
	}
	for _, l := range all {
		datafile.Decode(strings.ReplaceAll(embedded(strings.ToLower(l.Name)+".toml"), "<outage>", testrun.Outage), l)
	}
	return all
})

//go:embed *.toml *.gradle
var files embed.FS

func embedded(name string) string {
	content, _ := files.ReadFile(name) // a test notices what is missing
	return string(content)
}

var unknown = &Language{}

// Of returns a file's language, which is empty if Colony does not know it.
func Of(file string) *Language {
	for _, l := range All() {
		if slices.Contains(l.Extensions, path.Ext(file)) {
			return l
		}
	}
	return unknown
}

// Gather joins a list from every language.
func Gather[T any](list func(*Language) []T) (all []T) {
	for _, l := range All() {
		all = append(all, list(l)...)
	}
	return all
}

// AnyOf compiles a format on first use, with every language's patterns as alternatives in place of its %s.
func AnyOf(format string, patterns func(*Language) []string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(fmt.Sprintf(format, "(?:"+strings.Join(Gather(patterns), "|")+")"))
	})
}

// Quiet is a command without the flags that list every test, which an agent would pay to read.
// One with a pipe or a redirection is left whole, since something else reads that list.
func Quiet(command string) string {
	for _, verbose := range Gather(func(l *Language) []*regexp.Regexp { return l.Verbose }) {
		for !strings.ContainsAny(command, "|>") && verbose.MatchString(command) {
			command = verbose.ReplaceAllString(command, "$1$2")
		}
	}
	return command
}

// ListingTests is the reverse, for a command that was written for people to read.
func ListingTests(dir project.Dir, command string) string {
	for _, l := range All() {
		if l.ListTests != nil {
			command = l.ListTests(dir, command)
		}
	}
	return command
}

// A Runner is a program that can be told which tests to run.
type Runner struct {
	Command   *regexp.Regexp // matches a command that chooses no tests of its own, and captures what to keep of it
	Arguments func(tests []*source.Unit) []string
}

func runner(command string, arguments func([]*source.Unit) []string) Runner {
	const variables = `(?:\w+=(?:"[^"]*"|[^\s;&|"']*) )*`
	return Runner{regexp.MustCompile(`^(` + variables + command + `$`), arguments}
}

func shortNames(tests []*source.Unit) []string {
	return collect.Distinct(tests, func(u *source.Unit) string { return u.ShortName })
}

func testFiles(tests []*source.Unit) []string {
	return collect.Distinct(tests, func(u *source.Unit) string { return "./" + u.Path })
}
