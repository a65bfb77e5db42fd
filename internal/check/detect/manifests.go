package detect

import (
	"slices"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// manifests is what can be guessed from the files that describe a tree's projects.
type manifests struct {
	projects project.List
	gates    []evidence.Gate
}

func readManifests(r project.Dir) manifests {
	projects, complete := discover(r)
	m, layout := manifests{projects: projects}, layoutOf(r, projects)
	for _, p := range projects {
		for _, g := range p.Gates {
			if p.Dir != "." {
				g.Dir = p.Dir
			}
			g.Name, g.Paths, g.Manifest = nameOf(p, g.Name, projects), layout.paths(p, g.Name), manifestOf(r.At(p.Dir), p.Stack)
			m.gates = append(m.gates, g)
		}
	}
	m.gates = append(m.gates, missingFromMake(r, projects, m.gates)...)
	if !slices.ContainsFunc(m.gates, func(g evidence.Gate) bool { return kind(g) == project.Test || g.Name == "check" }) {
		m.followRecipe(r)
	}
	if !complete { // so that the receipt does not pass over them in silence
		m.gates = append(m.gates, evidence.Gate{Name: project.Test + ":other projects", CI: true})
	}
	return m
}

func manifestOf(r project.Dir, stack string) string {
	for _, l := range language.All() {
		if found := r.Existing(l.Manifests...); l.Stack == stack && found != nil {
			return r.Join(found[0])
		}
	}
	return "the tests' files"
}

// followRecipe takes the first that fits.
func (m *manifests) followRecipe(r project.Dir) {
	for _, recipe := range language.Gather(func(l *language.Language) []language.Recipe { return l.Recipes }) {
		if slices.ContainsFunc(recipe.When, func(glob string) bool { return r.Glob(glob) == nil }) {
			continue
		}
		m.projects = append(m.projects,
			&project.Project{Dir: ".", Stack: recipe.Stack, Title: recipe.Title, Setup: recipe.Setup})
		manifest := r.Glob(recipe.When[0])[0]
		if recipe.Build != "" { // which its tests need
			m.gates = collect.Filter(m.gates, func(g evidence.Gate) bool { return g.Name != project.Build })
			m.gates = append(m.gates, evidence.Gate{Name: project.Build, Command: recipe.Build, Manifest: manifest})
		}
		m.gates = append(m.gates, evidence.Gate{Name: project.Test, Command: recipe.Test, Manifest: manifest})
		return
	}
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
