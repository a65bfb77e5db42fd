package proof

import (
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// maxNarrowed is the most tests or files that a command line names.
const maxNarrowed = 100

// runnerOf finds the runner that a gate calls, if the gate leaves the choice of tests to it.
func runnerOf(g evidence.Gate) (*language.Language, *language.Runner) {
	for _, l := range language.All() {
		for i, r := range l.Runners {
			if r.Command.MatchString(g.Command) {
				return l, &l.Runners[i]
			}
		}
	}
	return nil, nil
}

// runsFile reports whether a gate, among all those that run tests, may run the tests in a file.
func runsFile(g evidence.Gate, file string, all []evidence.Gate) bool {
	holds := func(g evidence.Gate) bool { return g.Dir == "" || strings.HasPrefix(file, g.Dir+"/") }
	l, r := runnerOf(g)
	switch {
	case !g.Concerns([]string{file}):
		return false
	case r == nil: // a script may reach outside its folder, but hardly into another gate's
		return holds(g) ||
			!slices.ContainsFunc(all, func(other evidence.Gate) bool { return other.Dir != "" && holds(other) })
	}
	// A module inside a module has its own tests.
	return holds(g) && language.Of(file) == l && !slices.ContainsFunc(all, func(other evidence.Gate) bool {
		_, its := runnerOf(other)
		return len(other.Dir) > len(g.Dir) && holds(other) && its == r && other.Concerns([]string{file})
	})
}

// narrow makes a gate run only the given tests of its own, where its runner allows. It is false if there are none.
func narrow(g evidence.Gate, tests []*source.Unit) (evidence.Gate, bool) {
	if _, r := runnerOf(g); r != nil && len(tests) > 0 && len(tests) <= maxNarrowed {
		local := make([]*source.Unit, len(tests))
		for i, u := range tests {
			local[i] = &source.Unit{Name: u.Name, ShortName: u.ShortName, Path: strings.TrimPrefix(u.Path, g.Dir+"/")}
		}
		arguments := collect.Texts(r.Arguments(local), shellQuote)
		g.Command = r.Command.FindStringSubmatch(g.Command)[1] + " " + strings.Join(arguments, " ")
	}
	return g, len(tests) > 0
}

var shellSafe = regexp.MustCompile(`^[\w./-]+$`)

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
