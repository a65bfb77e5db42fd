// Package language defines each language that Colony knows as one Language value. The code that detects gates,
// reads test output, looks for tampering and builds a sandbox ranges over All, and names no language.
package language

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/text/excerpt"
)

// All lists the languages, in the order in which their setup commands run.
var All = []*Language{golang, JavaScript, python, rust, java}

// A Language is all that Colony knows about one. Any part may be left empty.
type Language struct {
	Name       string
	Extensions []string
	Detection
	Output
	Tests
	Toolchain
}

// Detection finds a language's projects, with their setup and gates.
type Detection struct {
	Stack     string   // its name in a gate's, as in "test:node"
	Manifests []string // a folder with one of these may be a project
	AtRoot    bool     // so may the repository's root, with none
	// Detect returns the project in a folder, followed by its workspace's members.
	Detect func(project.Dir) []*project.Project
	// Adjust sees all of the language's projects, once they are found.
	Adjust     func(project.Dir, []*project.Project)
	ModuleFile string // takes its folder out of the project around it
	OwnCode    string // a glob for the code that a project does not share with those below it
	BuildFiles string // a pattern for the names of files that only concern the build
}

// Output reads what a language's tools print. Its strings are patterns for a line.
// One command may start the tools of several languages, so every language sees every line.
type Output struct {
	Parsers func() []testrun.Parser
	Decoder func(*excerpt.Builder) testrun.Decoder
	Reports []string // globs for JUnit reports that have unusual names
	// RanTests tells from a whole output whether any test ran, if it can.
	RanTests func(output string) (ran, known bool)
	// Stopped reports whether a line says that a build gave up, and so writes no report for the rest.
	Stopped func(line string) bool

	TestCommand string // a command that runs tests
	NoTests     string // a runner found nothing to run
	Error       string // from the line's start: an excerpt should keep this
	Failure     string // from the line's start: the code is certainly at fault
	BuildError  string // tests did not compile or load
	Outage      string // a package manager could not reach its registry
	LoadFailure string // the name that a runner gives to a test file that it could not load
}

// Tests says where a language's tests are, how to read and run them, and how they can be tampered with.
type Tests struct {
	Reader *source.Reader // without one, the language is listed as not checked
	// These replace the usual rules for paths.
	TestFiles, Fixtures *regexp.Regexp
	Collects            func(path string) bool // whether runners look for tests in a file

	DocTests bool // a function's documentation may hold tests
	// Splice returns a file's old code with its new tests, where tests live beside the code.
	Splice   func(old, current *source.File) []byte
	Runners  []Runner
	Settings []SettingsFile
	Tricks   []Trick
	// Overrides says how a function such as TestMain decides the result of the tests, if it does.
	Overrides func(*source.Unit) (detail string)
	Bypass    string // a pattern for a shell command that changes what the language's tools do
}

// A Runner is a program that can be told which tests to run.
type Runner struct {
	Command   *regexp.Regexp // matches a command that chooses no tests of its own, and captures what to keep of it
	Arguments func(tests []*source.Unit) []string
}

// A SettingsFile is a pattern for a file's name, and one for the keys in it that concern tests and linters.
type SettingsFile struct{ Name, Keys *regexp.Regexp }

// A Trick is test code that decides the result of tests other than its own.
type Trick struct {
	Pattern *regexp.Regexp // in code, as source.Code.String lays it out
	Detail  string
}

// The details of tricks. Waivers are keyed on them, so their wording is fixed.
const (
	choosesTests     = "now chooses which tests run"
	exitsWithSuccess = "now exits with success, whatever the tests do"
)

// Toolchain is what a language's tools need in a sandbox, and what they leave in a checkout.
type Toolchain struct {
	Caches                      []Cache
	ProxyVariables, CAVariables []string // beyond the usual ones
	SystemPaths                 []string // globs for the host's files that the tools read
	Layouts                     []Layout
	Homes                       []Home
	// Options returns the value of OptionsVariable, for tools that ignore HOME and HTTPS_PROXY.
	Options         func(home, cache, proxyURL string) string
	OptionsVariable string

	Dependencies []string // folders that setup installs into
	Scratch      []string // folders that the tools write to as they run
}

// A Cache is a variable that points a package manager at its folder in the sandbox's cache.
type Cache struct{ Variable, Folder string }

// A Layout says which parts of an installation a sandbox shows, by a file that marks its kind.
// The rest stays hidden: tools keep their tokens beside their bin.
type Layout struct {
	Marker string
	Parts  []string
}

// A Home is the variable by which a program finds its installation, and its default in the operator's home.
type Home struct{ Program, Variable, Default string }

var unknown = &Language{}

// Of returns a file's language, which is empty if Colony does not know it.
func Of(file string) *Language {
	for _, l := range All {
		if slices.Contains(l.Extensions, path.Ext(file)) {
			return l
		}
	}
	return unknown
}

// Gather joins a list from every language to the common items.
func Gather[T any](list func(*Language) []T, common ...T) []T {
	for _, l := range All {
		common = slices.Concat(common, list(l))
	}
	return common
}

// AnyOf joins a pattern from every language to the common ones, as a group of alternatives.
func AnyOf(pattern func(*Language) string, common ...string) string {
	all := Gather(func(l *Language) []string { return []string{pattern(l)} }, common...)
	return "(?:" + strings.Join(slices.DeleteFunc(all, func(p string) bool { return p == "" }), "|") + ")"
}

func runner(command string, arguments func([]*source.Unit) []string) Runner {
	const variables = `(?:\w+=(?:"[^"]*"|[^\s;&|"']*) )*`
	return Runner{regexp.MustCompile(`^(` + variables + command + `$`), arguments}
}

func settings(name, keys string) SettingsFile {
	return SettingsFile{regexp.MustCompile(`^(` + name + `)$`), regexp.MustCompile(keys)}
}

func trick(pattern, detail string) Trick { return Trick{regexp.MustCompile(pattern), detail} }
