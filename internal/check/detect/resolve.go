// Package detect works out from its files how a repository is set up, built and tested. It runs nothing.
package detect

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

// The usual kinds of gate.
const (
	build     = "build"
	lint      = "lint"
	typecheck = "typecheck"
	test      = "test"
)

// Resolve completes the configured checks with what the tree shows.
//
// A configured gate replaces the detected one of its name, or drops it if it has
// no command and is not left to CI. Detected gates may be named like "test:go"
// or "test:packages/api", and a configured "test" replaces all of those.
func Resolve(configured run.Build, tree fs.FS) run.Build {
	setup, detected := detect(open(tree))
	checks := configured
	checks.Setup = cmp.Or(configured.Setup, setup)
	checks.Gates = slices.Concat(
		where(detected, func(g evidence.Gate) bool { return !has(configured.Gates, g.Name) && !has(configured.Gates, kind(g)) }),
		where(configured.Gates, func(g evidence.Gate) bool { return g.Command != "" || g.CI }),
	)
	slices.SortStableFunc(checks.Gates, func(a, b evidence.Gate) int { return cmp.Compare(costOf(a), costOf(b)) })
	return checks
}

// Stacks names the toolchains that a tree uses, such as "Go" or "Node (pnpm)".
func Stacks(tree fs.FS) (titles []string) {
	r := open(tree)
	projects, _ := discover(r)
	for _, p := range projects {
		if !slices.Contains(titles, p.title) {
			titles = append(titles, p.title)
		}
	}
	if len(titles) == 0 && len(makeGates(r)) > 0 {
		return []string{"Make"}
	}
	return titles
}

func detect(r root) (setup string, gates []evidence.Gate) {
	projects, complete := discover(r)
	layout := layoutOf(r, projects)
	var setups []string
	for _, p := range projects {
		switch {
		case p.setup == "":
		case p.dir == ".":
			setups = append(setups, p.setup)
		default: // an older branch may not have the folder
			setups = append(setups, "(cd "+quote(p.dir)+" || exit 0; "+p.setup+")")
		}
		for _, g := range p.gates {
			if p.dir != "." {
				g.Dir = p.dir
			}
			g.Name, g.Paths = nameOf(p, g.Name, projects), layout.paths(p, g.Name)
			gates = append(gates, g)
		}
	}
	gates = append(gates, missingFromMake(r, projects, gates)...)
	if !complete { // so that the receipt does not pass over them in silence
		gates = append(gates, evidence.Gate{Name: test + ":other projects", CI: true})
	}
	return strings.Join(setups, " && "), gates
}

// nameOf tells a project's gate from the others of its kind: by its folder, or at the root by its stack.
func nameOf(p *project, kind string, all []*project) string {
	rivals := where(all, func(other *project) bool { return other != p && has(other.gates, kind) })
	switch {
	case p.dir == "." && len(rivals) == 0:
		return kind
	case p.dir == ".":
		return kind + ":" + p.stack
	case slices.ContainsFunc(rivals, func(other *project) bool { return other.dir == p.dir || other.dir == "." && other.stack == p.dir }):
		return kind + ":" + p.dir + ":" + p.stack
	}
	return kind + ":" + p.dir
}

func has(gates []evidence.Gate, name string) bool {
	return slices.ContainsFunc(gates, func(g evidence.Gate) bool { return g.Name == name })
}

func hasKind(gates []evidence.Gate, name string) bool {
	return slices.ContainsFunc(gates, func(g evidence.Gate) bool { return kind(g) == name })
}

func kind(g evidence.Gate) string {
	name, _, _ := strings.Cut(g.Name, ":")
	return name
}
