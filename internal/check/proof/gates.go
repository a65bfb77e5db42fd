package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// RunsTests reports whether a gate does.
func RunsTests(g evidence.Gate) bool {
	if g.Job != "" { // its kind is known
		return strings.HasPrefix(g.Name, project.Test)
	}
	name := strings.Replace(g.Name, ":"+g.Dir, ":", 1)
	command := signs().NotAboutTests.ReplaceAllString(g.Command, "")
	return !g.CI && (g.Name == "check" || signs().TestGate.MatchString(name+" "+command))
}

// gatesFor lists the gates that run some tests, each narrowed to those where its runner allows.
func (d *Diff) gatesFor(tests []*source.Unit) (narrowed []evidence.Gate) {
	gates := collect.Filter(d.Gates, RunsTests)
	for _, g := range gates {
		if own := collect.Filter(tests, func(u *source.Unit) bool { return runsFile(g, u.Path, gates) }); len(own) > 0 {
			narrowed = append(narrowed, d.narrow(g, own))
		}
	}
	return narrowed
}

// gatesOver lists the test gates that some files concern.
func (d *Diff) gatesOver(files []Edit) []evidence.Gate {
	paths := collect.Texts(files, func(e Edit) string { return e.Path })
	return collect.Filter(d.Gates, func(g evidence.Gate) bool {
		return RunsTests(g) && (len(paths) == 0 || g.Concerns(paths))
	})
}

// WithBuilds puts before some test gates those others whose files they may need.
func WithBuilds(tests, among []evidence.Gate) (all []evidence.Gate) {
	for _, test := range tests {
		i := slices.IndexFunc(among, func(g evidence.Gate) bool { return g.Name == test.Name })
		if l, _ := runnerOf(among[i]); l == nil || !l.NeedsNoBuild {
			all = append(all, collect.Filter(among[:i], func(g evidence.Gate) bool {
				return g.MayLeaveFiles() && g.Serves(test) && !RunsTests(g) &&
					!slices.ContainsFunc(slices.Concat(all, tests), g.Same)
			})...)
		}
		all = append(all, test)
	}
	return all
}

// maxArguments bounds the names of tests on a command line, in bytes.
const maxArguments = 32 << 10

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

// narrow makes a gate run only some of its tests, where its runner allows.
func (d *Diff) narrow(g evidence.Gate, tests []*source.Unit) evidence.Gate {
	direct := d.withoutScript(g)
	_, r := runnerOf(direct)
	if r == nil {
		return g
	}
	local := make([]*source.Unit, len(tests))
	for i, u := range tests {
		local[i] = &source.Unit{Name: u.Name, ShortName: u.ShortName, Path: strings.TrimPrefix(u.Path, g.Dir+"/")}
	}
	arguments := strings.Join(collect.Texts(r.Arguments(local), project.Quote), " ")
	if len(arguments) <= maxArguments {
		g.Command = r.Command.FindStringSubmatch(direct.Command)[1] + " " + arguments
	}
	return g
}

var (
	scriptCall = regexp.MustCompile(`^(?:p?npm|yarn) (?:run )?([\w:.-]+)$`)
	// besideTests are the commands that a package's test script may have around its runner, and that it does not need.
	besideTests = regexp.MustCompile(`^((p?npm|yarn) (run )?)?(\S*lint\S*|xo|standard|prettier|tsd|tsc --noEmit)( |$)`)
	coverage    = regexp.MustCompile(`^(nyc|c8)( --?[\w-]+(=\S+)?)* `)
)

// withoutScript gives a gate the runner's own command, if it only calls a package script that calls a runner.
func (d *Diff) withoutScript(g evidence.Gate) evidence.Gate {
	if !scriptCall.MatchString(g.Command) || len(d.scripts[g.Dir]) > 0 {
		return g
	}
	scripts, commands := scriptsIn(d.Head, path.Join(g.Dir, "package.json")), []string{g.Command}
	for range maxIncludes {
		call := scriptCall.FindStringSubmatch(commands[0])
		if call == nil {
			break
		}
		commands = commandsIn(scripts["pre"+call[1]] + "\n" + scripts[call[1]])
		if commands = slices.DeleteFunc(commands, besideTests.MatchString); len(commands) != 1 {
			return g
		}
	}
	root := strings.Repeat("/..", strings.Count(path.Join("x", g.Dir), "/")) // where a workspace has its programs
	g.Command = `PATH="$PWD/node_modules/.bin:$PWD` + root + `/node_modules/.bin:$PATH" ` +
		coverage.ReplaceAllString(commands[0], "")
	return g
}
