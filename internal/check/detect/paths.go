package detect

import (
	"maps"
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/text/collect"
)

// relevance is how a folder bears on a gate.
type relevance int

const (
	unrelated relevance = iota
	shared              // around the gate's projects: lockfiles, common settings, anything unclaimed
	own
)

// prose is what lies around projects without bearing on them.
var prose = []string{"*.md", "docs/**", "examples/**", ".changeset/**", ".github/**"}

// A layout is where a tree's projects are.
type layout struct {
	projects project.List
	byDir    map[string]project.List
	// dirs has the projects' folders, and the folders that hold nothing but projects, each before those inside it.
	dirs []string
}

func layoutOf(r project.Dir, projects project.List) layout {
	l := layout{projects: projects, byDir: map[string]project.List{}}
	parents := map[string]bool{}
	for _, p := range projects {
		l.byDir[p.Dir], parents[path.Dir(p.Dir)] = append(l.byDir[p.Dir], p), true
	}
	dirs := slices.Collect(maps.Keys(l.byDir))
	for parent := range parents {
		if l.byDir[parent] == nil && !slices.ContainsFunc(r.At(parent).Files(), func(file string) bool {
			child, _, _ := strings.Cut(file, "/")
			return l.byDir[path.Join(parent, child)] == nil && path.Ext(child) != ".md"
		}) {
			dirs = append(dirs, parent)
		}
	}
	slices.Sort(dirs)
	l.dirs = append([]string{"."}, collect.Filter(dirs, func(dir string) bool { return dir != "." })...)
	return l
}

// paths starts from everything and takes out what is known not to matter, so
// that a file that detection cannot place runs the gate.
func (l layout) paths(p *project.Project, kind string) (globs []string) {
	inputs := l.projects.Closure(l.projects.CheckedBy(p, kind))
	known := map[string]relevance{}
	for _, dir := range l.dirs {
		outer := relevanceAround(dir, known)
		known[dir] = l.relevanceOf(dir, outer, inputs)
		switch known[dir] {
		case shared:
			globs = append(globs, path.Join(dir, "**"))
			for _, glob := range slices.Concat(prose, l.codeIn(dir)) {
				globs = append(globs, "!"+path.Join(dir, glob))
			}
		case outer:
		case own:
			globs = append(globs, path.Join(dir, "**"))
		case unrelated:
			globs = append(globs, "!"+path.Join(dir, "**"))
		}
	}
	if len(globs) == 1 { // everything
		return nil
	}
	return globs
}

func relevanceAround(dir string, known map[string]relevance) relevance {
	for dir != "." {
		dir = path.Dir(dir)
		if s, ok := known[dir]; ok {
			return s
		}
	}
	return unrelated
}

func (l layout) relevanceOf(dir string, outer relevance, inputs project.List) relevance {
	here := l.byDir[dir]
	isInput := func(input *project.Project) bool { return input.Dir == dir }
	// Only a manifest of its own stack ends a project: a Go module may embed the web app inside it.
	endsHere := func(input *project.Project) bool { return slices.ContainsFunc(here, input.Contains) }
	switch {
	case slices.ContainsFunc(inputs, isInput), outer == own && !slices.ContainsFunc(inputs, endsHere):
		return own
	case dir == "." || slices.ContainsFunc(inputs, func(input *project.Project) bool { return input.Workspace == dir }):
		return shared
	}
	return unrelated
}

// codeIn lists the source of a folder's own projects, which those below it do not share.
func (l layout) codeIn(dir string) (globs []string) {
	for _, p := range l.byDir[dir].WithGates() {
		for _, lang := range language.All() {
			if lang.Stack == p.Stack && lang.OwnCode != "" {
				globs = append(globs, lang.OwnCode)
			}
		}
	}
	return slices.Compact(globs)
}
