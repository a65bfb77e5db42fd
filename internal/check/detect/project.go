package detect

import (
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"colony.example/colony/internal/run/evidence"
)

// A project is a folder with the checks of one toolchain.
type project struct {
	dir   string
	stack string // as in a gate's name: "node"
	title string // for people: "Node (pnpm)"
	setup string // runs in dir
	gates []evidence.Gate
	needs []string // the folders of the projects that it depends on
	// home is the folder of the workspace that it heads or belongs to, if any.
	// A workspace speaks for every manifest of its stack below it.
	home string
}

func (p *project) hasGates() bool { return len(p.gates) > 0 }

func (p *project) isMember() bool { return p.home != "" && p.home != p.dir }

// contains reports whether another project of the same stack lies below this one.
func (p *project) contains(other *project) bool {
	return other != p && other.stack == p.stack && within(other.dir, p.dir)
}

// closure lists projects with all that they need, each after its own needs.
func closure(all []*project, from ...*project) (ordered []*project) {
	byPlace, seen := map[[2]string]*project{}, map[*project]bool{}
	for _, p := range all {
		byPlace[[2]string{p.stack, p.dir}] = p
	}
	var visit func(p *project)
	visit = func(p *project) {
		if p == nil || seen[p] {
			return
		}
		seen[p] = true
		for _, dir := range p.needs {
			visit(byPlace[[2]string{p.stack, dir}])
		}
		ordered = append(ordered, p)
	}
	for _, p := range from {
		visit(p)
	}
	return ordered
}

// checkedBy lists what a project's gate of some kind looks at: the project, and
// those below it that have no such gate of their own.
func checkedBy(p *project, kind string, all []*project) []*project {
	return where(all, func(other *project) bool { return other == p || p.contains(other) && !has(other.gates, kind) })
}

// usable folders are safe in a glob, and in a command once quoted.
var usable = regexp.MustCompile(`^[\pL\pN_@.][\pL\pN_@.+/ -]*$`)

func quote(word string) string {
	if strings.Contains(word, " ") {
		return "'" + word + "'"
	}
	return word
}

// members lists the folders below a workspace that have a manifest and match its globs, of which some may start with "!".
func (r root) members(manifest string, globs []string) (dirs []string) {
	for _, file := range r.files() {
		dir := path.Dir(file)
		if path.Base(file) != manifest || dir == "." || !usable.MatchString(dir) || strings.Contains(dir, "node_modules") {
			continue
		}
		included, excluded := false, false
		for _, glob := range globs {
			glob, excludes := strings.CutPrefix(glob, "!")
			if matches, _ := doublestar.Match(path.Clean(glob), dir); matches {
				included, excluded = included || !excludes, excluded || excludes
			}
		}
		if included && !excluded {
			dirs = append(dirs, r.join(dir))
		}
	}
	return dirs
}

func negated(globs []string) (exclusions []string) {
	for _, glob := range globs {
		exclusions = append(exclusions, "!"+glob)
	}
	return exclusions
}
