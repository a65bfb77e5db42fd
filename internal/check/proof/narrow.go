package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

// maxNarrowed is the most tests or files that a command line names.
const maxNarrowed = 100

// A runner is a program that can be told which tests to run.
type runner struct {
	language language
	// plain matches an invocation that chooses no tests of its own, and captures what to keep of it.
	plain     *regexp.Regexp
	arguments func(tests []*unit) []string
}

func invocation(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^((?:\w+=(?:"[^"]*"|[^\s;&|"']*) )*` + pattern + `$`)
}

var runners = []runner{
	{golang, invocation(`go test(?: -(?:json|v|race|short|vet=\w+|count=\d+|timeout[= ]\w+|tags[= ][\w,]+))*) \./\.\.\.`), goArguments},
	{javascript, invocation(`(?:node --test|(?:npx )?(?:jest|vitest run))(?: --(?:test-reporter=\w+|verbose|ci))*)`), testFiles},
	{python, invocation(`(?:python3? -m )?pytest(?: (?:-[vq]+|-r\w+|--verbosity=\d|--maxfail=0|--continue-on-collection-errors|--ignore=[\w./-]+))*)`), testFiles},
	{python, invocation(`python3? -m unittest(?: discover)?(?: -v| -[st] [\w./-]+)*)`), unittestArguments},
	{rust, invocation(`cargo test(?: -p [\w-]+| --(?:workspace|all|no-fail-fast|locked|offline|all-features))*)`), cargoArguments},
}

func runnerOf(g evidence.Gate) *runner {
	if i := slices.IndexFunc(runners, func(r runner) bool { return r.plain.MatchString(g.Command) }); i >= 0 {
		return &runners[i]
	}
	return nil
}

// runsFile reports whether a gate, among all those that run tests, may run the tests in a file.
func runsFile(g evidence.Gate, file string, all []evidence.Gate) bool {
	holds := func(g evidence.Gate) bool { return g.Dir == "" || strings.HasPrefix(file, g.Dir+"/") }
	r := runnerOf(g)
	switch {
	case !g.Concerns([]string{file}):
		return false
	case r == nil: // a script may reach outside its folder, but hardly into another gate's
		return holds(g) || !slices.ContainsFunc(all, func(other evidence.Gate) bool { return other.Dir != "" && holds(other) })
	}
	// A module inside a module has its own tests.
	return holds(g) && languageOf(file) == r.language && !slices.ContainsFunc(all, func(other evidence.Gate) bool {
		return len(other.Dir) > len(g.Dir) && holds(other) && runnerOf(other) == r && other.Concerns([]string{file})
	})
}

// narrow makes a gate run only the given tests of its own, where its runner allows. It is false if there are none.
func narrow(g evidence.Gate, tests []*unit) (evidence.Gate, bool) {
	if r := runnerOf(g); r != nil && len(tests) > 0 && len(tests) <= maxNarrowed {
		local := make([]*unit, len(tests))
		for i, u := range tests {
			local[i] = &unit{name: u.name, leaf: u.leaf, path: strings.TrimPrefix(u.path, g.Dir+"/")}
		}
		g.Command = r.plain.FindStringSubmatch(g.Command)[1] + " " + strings.Join(textsOf(r.arguments(local), shellQuote), " ")
	}
	return g, len(tests) > 0
}

func distinct(tests []*unit, text func(*unit) string) []string {
	return slices.Compact(slices.Sorted(slices.Values(textsOf(tests, text))))
}

func leaf(u *unit) string { return u.leaf }

func goArguments(tests []*unit) []string {
	packages := distinct(tests, func(u *unit) string { return "./" + path.Dir(u.path) })
	if slices.ContainsFunc(tests, func(u *unit) bool { return u.name != u.leaf }) {
		return packages // a suite's methods run under a name that is not theirs
	}
	return append([]string{"-run", "^(" + strings.Join(distinct(tests, leaf), "|") + ")$"}, packages...)
}

func testFiles(tests []*unit) []string {
	return distinct(tests, func(u *unit) string { return "./" + u.path })
}

func unittestArguments(tests []*unit) (arguments []string) {
	for _, name := range distinct(tests, leaf) {
		arguments = append(arguments, "-k", "*."+name)
	}
	return arguments
}

func cargoArguments(tests []*unit) []string { return append([]string{"--"}, distinct(tests, leaf)...) }

var shellSafe = regexp.MustCompile(`^[\w./-]+$`)

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
