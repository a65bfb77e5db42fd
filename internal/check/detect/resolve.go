// Package detect works out from its files how a repository is set up, built and tested. It runs nothing.
package detect

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Resolve completes the configured checks with what the tree shows.
//
// A configured gate replaces the detected one of its name, or drops it if it has
// no command and is not left to CI. Detected gates may be named like "test:go"
// or "test:packages/api", and a configured "test" replaces all of those.
func Resolve(configured evidence.Build, tree fs.FS) evidence.Build {
	setup, detected := detect(project.Open(tree))
	checks := configured
	if checks.Setup = cmp.Or(configured.Setup, setup); checks.Setup == ":" { // the settings turn it off
		checks.Setup = ""
	}
	checks.Gates = slices.Concat(
		collect.Filter(detected, func(g evidence.Gate) bool {
			return !project.HasGate(configured.Gates, g.Name) && !project.HasGate(configured.Gates, kind(g))
		}),
		collect.Filter(configured.Gates, func(g evidence.Gate) bool { return g.Command != "" || g.CI }),
	)
	slices.SortStableFunc(checks.Gates, func(a, b evidence.Gate) int { return cmp.Compare(costOf(a), costOf(b)) })
	return checks
}

// Stacks names the toolchains that a tree uses, such as "Go" or "Node (pnpm)".
func Stacks(tree fs.FS) (titles []string) {
	r := project.Open(tree)
	projects, _ := discover(r)
	for _, p := range projects {
		if !slices.Contains(titles, p.Title) {
			titles = append(titles, p.Title)
		}
	}
	if len(titles) == 0 && len(makeGates(r)) > 0 {
		return []string{"Make"}
	}
	return titles
}

func detect(r project.Dir) (setup string, gates []evidence.Gate) {
	projects, complete := discover(r)
	layout := layoutOf(r, projects)
	var setups []string
	for _, p := range projects {
		switch {
		case p.Setup == "":
		case p.Dir == ".":
			setups = append(setups, p.Setup)
		default: // an older branch may not have the folder
			setups = append(setups, "(cd "+project.Quote(p.Dir)+" || exit 0; "+p.Setup+")")
		}
		for _, g := range p.Gates {
			if p.Dir != "." {
				g.Dir = p.Dir
			}
			g.Name, g.Paths = nameOf(p, g.Name, projects), layout.paths(p, g.Name)
			gates = append(gates, g)
		}
	}
	gates = append(gates, missingFromMake(r, projects, gates)...)
	if !complete { // so that the receipt does not pass over them in silence
		gates = append(gates, evidence.Gate{Name: project.Test + ":other projects", CI: true})
	}
	return strings.Join(setups, " && "), gates
}

// nameOf tells a project's gate from the others of its kind: by its folder, or at the root by its stack.
func nameOf(p *project.Project, kind string, all project.List) string {
	rivals := collect.Filter(all, func(other *project.Project) bool {
		return other != p && other.HasGate(kind)
	})
	switch {
	case p.Dir == "." && len(rivals) == 0:
		return kind
	case p.Dir == ".":
		return kind + ":" + p.Stack
	case slices.ContainsFunc(rivals, func(other *project.Project) bool {
		return other.Dir == p.Dir || other.Dir == "." && other.Stack == p.Dir
	}):
		return kind + ":" + p.Dir + ":" + p.Stack
	}
	return kind + ":" + p.Dir
}

func hasKind(gates []evidence.Gate, name string) bool {
	return slices.ContainsFunc(gates, func(g evidence.Gate) bool { return kind(g) == name })
}

func kind(g evidence.Gate) string {
	name, _, _ := strings.Cut(g.Name, ":")
	return name
}

func words(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z0-9])(` + pattern + `)([^a-z0-9]|$)`)
}

var (
	suite = words(`tests?|unit|specs?|pytest|jest|vitest|coverage`)
	slow  = words(`e2e|end-to-end|integration|acceptance|system|smoke|browser|playwright|cypress|bench(marks?)?|slow`)

	cheapestFirst = []*regexp.Regexp{
		words(`format(ting)?|(go|rust)?fmt|prettier|style|spell(ing)?`),
		words(`build|compile`),
		words(`[a-z]*lint(ers?)?|vet|clippy|ruff|staticcheck|shellcheck`),
		words(`typecheck|types?|tsc|mypy|pyright`),
		suite,
	}
)

// costOf guesses from a gate's name how long it takes.
// An unknown name comes after the tests, and before the slow suites.
func costOf(g evidence.Gate) int {
	for cost, name := range slices.Backward(cheapestFirst) {
		if name.MatchString(kind(g)) && (name != suite || !slow.MatchString(g.Name)) {
			return cost
		}
	}
	if slow.MatchString(g.Name) {
		return len(cheapestFirst) + 1
	}
	return len(cheapestFirst)
}
