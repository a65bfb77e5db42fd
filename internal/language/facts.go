package language

import (
	"regexp"

	"colony.example/colony/internal/text/collect"
)

// Facts are the keys of a language's TOML file.
type Facts struct {
	Extensions []string

	// Detection finds projects, with their setup and gates.
	Stack      string   // its name in a gate's, as in "test:node"
	Manifests  []string // a folder with one of these may be a project
	AtRoot     bool     // so may the repository's root, with none
	ModuleFile string   // takes its folder out of the project around it
	OwnCode    string   // a glob for the code that a project does not share with those below it
	Recipes    []Recipe // for a repository in which nothing else has tests
	BuildFiles []string // patterns for the names of files that only concern the build
	LockFiles  []string // likewise, of those that a package manager writes

	// Output is what the tools print. But for Reports, these are patterns for a line.
	Reports     []string         // globs for JUnit reports
	Summaries   []Summary        // of runners that need no parser of their own
	TestCommand []string         // a command that runs tests
	Verbose     []*regexp.Regexp // a flag that lists every test, between two captures: its command, and what follows
	NoTests     []string         // a runner found nothing to run
	Error       []string         // from the line's start: an excerpt should keep this
	Failure     []string         // from the line's start: the code is certainly at fault
	BuildError  []string         // tests did not compile or load
	Outage      []string         // a tool could not reach its registry; <outage> stands for testrun.Outage
	LoadFailure []string         // the name that a runner gives to a test file that it could not load

	// Tests are in certain files, and can be tampered with in certain ways.
	TestFiles, Fixtures *regexp.Regexp // in place of the usual rules for paths
	Collected, Ignored  *regexp.Regexp // runners look for tests in the first, unless the second matches
	DocTests            bool           // a function's documentation may hold tests
	Settings            []SettingsFile
	Hooks               collect.Set // functions that bear on the tests of other files
	NeedsNoBuild        bool        // its runners compile what they test
	Bypass              []string    // patterns for a shell command that can decide a gate's result

	// The toolchain needs some things in a sandbox, and leaves some in a checkout.
	Tools                       []Tool
	Prefixes                    []string // variables for the folder that programs are installed into; NAME/bin for its bin
	Caches                      []Cache
	ProxyVariables, CAVariables []string
	SystemPaths                 []string // globs for the host's files that the tools read
	Layouts                     []Layout
	Homes                       []Home
	OptionsVariable             string
	AsOf                        []AsOf
	Dependencies                []string // folders that setup installs into
	Scratch                     []string // folders that the tools write to as they run
}

// A Recipe sets up and tests a project at a repository's root.
type Recipe struct {
	Title, Stack       string
	When               []string // each of these globs must match a file
	Setup, Build, Test string
}

// A SettingsFile is a pattern for a file's name, and one for the keys in it that concern tests and linters.
type SettingsFile struct{ Name, Keys *regexp.Regexp }

// A Cache is a variable that points a package manager at its folder in the sandbox's cache.
type Cache struct {
	Variable, Folder string
	Builds           bool   // it holds what was compiled, by the content of all that went in
	Expiry           string // a file with the time, in nanoseconds, before which the tests' results in it do not count
}

// A Layout says which parts of an installation a sandbox shows, by a file that marks its kind.
// The rest stays hidden: tools keep their tokens beside their bin.
type Layout struct {
	Marker string
	Parts  []string
}

// A Home is the variable by which a program finds its installation, and its default in the operator's home.
type Home struct{ Program, Variable, Default string }

// AsOf is a variable that keeps a package manager from releases that are later than a backtest's task.
type AsOf struct {
	Variable string
	Value    string // empty for the time
	Unless   string // the name of a lock file that does the same, and that the variable would make stale
}
