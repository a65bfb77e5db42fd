// Package detect works out from its files how a repository is set up, built and tested. It runs nothing.
package detect

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/check/workflow"
	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Candidates lists the ways to build and test a tree, the best first: those from its workflows, and last the one
// from its manifests. Each is laid under the settings.
func Candidates(configured evidence.Build, tree fs.FS) (builds []evidence.Build) {
	r := project.Open(tree)
	var c ci
	if !configured.OnlyManifests {
		c = readCI(r)
	}
	m := readManifests(r)
	last := evidence.Build{Setup: setupOf(nil, m, false), Gates: m.gates, LeftToCI: c.omitted}
	for _, job := range c.jobs {
		last.LeftToCI = collect.Append(last.LeftToCI,
			evidence.Omission{What: job.Name, Why: "the manifests' gates run instead"})
	}
	for _, detected := range append(c.builds(m), last) {
		b := complete(configured, detected)
		b.Tools = toolsOf(r, append([]workflow.Job{c.forAgents}, c.jobs...), b)
		if !slices.ContainsFunc(builds, func(earlier evidence.Build) bool { return alike(earlier, b) }) {
			builds = append(builds, b)
		}
	}
	return builds
}

func alike(a, b evidence.Build) bool {
	return a.Setup == b.Setup && a.Image == b.Image && slices.EqualFunc(a.Gates, b.Gates, evidence.Gate.Same)
}

// Resolve is the best of the candidates, before any has been tried.
func Resolve(configured evidence.Build, tree fs.FS) evidence.Build {
	return Candidates(configured, tree)[0]
}

// complete lets a configured gate replace the detected one of its name, or drop it if it has no command and is not left
// to CI. Detected gates may be named like "test:go" or "test:packages/api", and a configured "test" replaces them all.
func complete(configured, detected evidence.Build) evidence.Build {
	b := configured
	if b.Setup = cmp.Or(configured.Setup, detected.Setup); b.Setup == ":" { // the settings turn it off
		b.Setup = ""
	}
	b.Image, b.LeftToCI = cmp.Or(configured.Image, detected.Image), detected.LeftToCI
	b.Gates = slices.Concat(
		collect.Filter(detected.Gates, func(g evidence.Gate) bool {
			return !project.HasGate(configured.Gates, g.Name) && !project.HasGate(configured.Gates, kind(g))
		}),
		collect.Filter(configured.Gates, func(g evidence.Gate) bool { return g.Command != "" || g.CI }),
	)
	ofJob := map[string]int{} // a job's gates stay together, where its dearest would be
	for _, g := range b.Gates {
		ofJob[g.Job] = max(ofJob[g.Job], costOf(g))
	}
	cost := func(g evidence.Gate) int {
		if g.Job != "" {
			return ofJob[g.Job]
		}
		return costOf(g)
	}
	slices.SortStableFunc(b.Gates, func(x, y evidence.Gate) int { return cost(x) - cost(y) })
	return b
}

// Stacks names the toolchains that a tree uses, such as "Go" or "Node (pnpm)".
func Stacks(tree fs.FS) (titles []string) {
	r := project.Open(tree)
	for _, p := range readManifests(r).projects {
		if !slices.Contains(titles, p.Title) {
			titles = append(titles, p.Title)
		}
	}
	if len(titles) == 0 && len(makeGates(r)) > 0 {
		return []string{"Make"}
	}
	return titles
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
