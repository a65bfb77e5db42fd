package detect

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// A stake is what a folder is to a gate.
type stake int

const (
	unrelated stake = iota
	shared          // around the gate's projects: lockfiles, common settings, anything unclaimed
	own
)

// prose is what lies around projects without bearing on them.
var prose = []string{"*.md", "docs/**", "examples/**", ".changeset/**", ".github/**"}

// A layout is where a tree's projects are.
type layout struct {
	projects []*project
	byDir    map[string][]*project
	// dirs has the projects' folders, and the folders that hold nothing but projects, each before those inside it.
	dirs []string
}

func layoutOf(r root, projects []*project) layout {
	l := layout{projects: projects, byDir: map[string][]*project{}}
	parents := map[string]bool{}
	for _, p := range projects {
		l.byDir[p.dir], parents[path.Dir(p.dir)] = append(l.byDir[p.dir], p), true
	}
	dirs := slices.Collect(maps.Keys(l.byDir))
	for parent := range parents {
		if l.byDir[parent] == nil && !slices.ContainsFunc(r.at(parent).files(), func(file string) bool {
			child, _, _ := strings.Cut(file, "/")
			return l.byDir[path.Join(parent, child)] == nil && path.Ext(child) != ".md"
		}) {
			dirs = append(dirs, parent)
		}
	}
	slices.Sort(dirs)
	l.dirs = append([]string{"."}, where(dirs, func(dir string) bool { return dir != "." })...)
	return l
}

// paths starts from everything and takes out what is known not to matter, so
// that a file that detection cannot place runs the gate.
func (l layout) paths(p *project, kind string) (globs []string) {
	inputs := closure(l.projects, checkedBy(p, kind, l.projects)...)
	stakes := map[string]stake{}
	for _, dir := range l.dirs {
		outer := stakeAround(dir, stakes)
		stakes[dir] = l.stakeIn(dir, outer, inputs)
		switch stakes[dir] {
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

func stakeAround(dir string, stakes map[string]stake) stake {
	for dir != "." {
		dir = path.Dir(dir)
		if s, ok := stakes[dir]; ok {
			return s
		}
	}
	return unrelated
}

func (l layout) stakeIn(dir string, outer stake, inputs []*project) stake {
	here := l.byDir[dir]
	isInput := func(input *project) bool { return input.dir == dir }
	// Only a manifest of its own stack ends a project: a Go module may embed the web app inside it.
	endsHere := func(input *project) bool { return slices.ContainsFunc(here, input.contains) }
	switch {
	case slices.ContainsFunc(inputs, isInput), outer == own && !slices.ContainsFunc(inputs, endsHere):
		return own
	case dir == "." || slices.ContainsFunc(inputs, func(input *project) bool { return input.home == dir }):
		return shared
	}
	return unrelated
}

// codeIn lists the source of a folder's own projects, which those below it do not share.
func (l layout) codeIn(dir string) (globs []string) {
	for _, p := range where(l.byDir[dir], (*project).hasGates) {
		if p.stack == "go" {
			globs = append(globs, "**/*.go")
		} else if p.stack != "node" { // a script may reach anywhere
			globs = append(globs, "src/**")
		}
	}
	return slices.Compact(globs)
}
