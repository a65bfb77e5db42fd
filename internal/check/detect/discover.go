package detect

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/text/collect"
)

const maxDepth = 4 // of a project that no workspace names

// discover finds a tree's projects, the outermost first. It is false if it had to leave some out.
func discover(r project.Dir) (projects project.List, complete bool) {
	projects = detectIn(r, nil)
	rooted := len(projects.WithGates()) > 0
	var auxiliary []string
	search := func(dir string) {
		if len(projects.WithGates()) <= project.Limit {
			projects = append(projects, detectIn(r.At(dir), projects)...)
		}
	}
	for _, dir := range candidates(r) {
		if r.At(dir).IsAuxiliary() {
			auxiliary = append(auxiliary, dir)
		} else if !rooted || !project.Site.MatchString(dir) {
			search(dir)
		}
	}
	if len(projects.WithGates()) == 0 && len(makeGates(r)) == 0 && !hasOtherCode(r, projects) {
		for _, dir := range auxiliary {
			search(dir)
		}
	}
	for _, l := range language.All() {
		if l.Adjust != nil {
			l.Adjust(r, collect.Filter(projects, func(p *project.Project) bool { return p.Stack == l.Stack }))
		}
	}

	gated := projects.WithGates()
	for _, p := range gated[min(len(gated), project.Limit):] {
		p.Gates = nil
	}
	return withoutUnused(projects), len(gated) <= project.Limit && !r.Exhausted()
}

// candidates lists the subfolders that have a manifest, the shallowest first.
func candidates(r project.Dir) []string {
	found := map[string]bool{}
	for _, file := range r.Files() {
		dir, name := path.Dir(file), path.Base(file)
		isManifest := slices.ContainsFunc(language.All(), func(l *language.Language) bool {
			// No other project runs the tests of a module, even of one among tests.
			return slices.Contains(l.Manifests, name) && (name == l.ModuleFile || !project.Tests.MatchString(dir))
		})
		if isManifest && dir != "." && depth(dir) <= maxDepth && project.SafeName.MatchString(dir) &&
			!project.ThirdParty.MatchString(dir) && !project.Tooling.MatchString(dir) {
			found[dir] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b string) int {
		return cmp.Or(depth(a)-depth(b), cmp.Compare(a, b))
	})
}

func depth(dir string) int { return strings.Count(dir, "/") + 1 }

func detectIn(r project.Dir, known project.List) (found project.List) {
	for _, l := range language.All() {
		claimed := slices.ContainsFunc(known, func(p *project.Project) bool {
			return p.Stack == l.Stack && (p.Dir == r.Path || p.Workspace != "" && project.Within(r.Path, p.Workspace))
		})
		if claimed || !r.HasAny(l.Manifests...) && (r.Path != "." || !l.AtRoot) {
			continue
		}
		for _, p := range l.Detect(r) {
			if p.Stack = l.Stack; p.IsMember() && r.At(p.Dir).IsAuxiliary() && !r.IsAuxiliary() {
				p.Gates = nil
			}
			found = append(found, p)
		}
	}
	return found
}

// withoutUnused drops the manifests that have nothing to check: beside a real project, they are for hooks or docs.
func withoutUnused(projects project.List) project.List {
	gated := projects.WithGates()
	if len(gated) == 0 {
		return collect.Filter(projects, func(p *project.Project) bool { return p.Dir == "." && p.Setup != "" })
	}
	needed := projects.Closure(gated)
	return collect.Filter(projects, func(p *project.Project) bool {
		return slices.Contains(needed, p) || slices.ContainsFunc(gated, func(g *project.Project) bool {
			return g.Workspace != "" && g.Workspace == p.Workspace && g.Stack == p.Stack
		})
	})
}
