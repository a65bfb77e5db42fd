package guidance

import (
	"io/fs"
	"path"
	"regexp"
	"slices"

	"colony.example/colony/internal/text/collect"
)

// imported is how one file of instructions takes in another.
var imported = regexp.MustCompile(`(?:^|\s)@(\S*\w)`)

// Altered lists the picked files that a change has touched, or that link to or import a file that it has.
func Altered(tree Tree, picked func(name string) bool, touched []string) []string {
	var reaches func(name string, seen map[string]bool) bool
	reaches = func(name string, seen map[string]bool) bool {
		target, links, inside := tree.Trace(name)
		if slices.ContainsFunc(append(links, target), func(step string) bool { return slices.Contains(touched, step) }) {
			return true
		} else if !inside || seen[target] {
			return false
		}
		seen[target] = true
		text, _ := fs.ReadFile(tree, name) // a word after @ need not be a file
		return slices.ContainsFunc(imported.FindAllSubmatch(text, -1), func(found [][]byte) bool {
			return reaches(path.Join(path.Dir(name), string(found[1])), seen)
		})
	}
	return collect.Unique(collect.Filter(slices.Concat(touched, tree.Paths()), func(name string) bool {
		return picked(name) && (slices.Contains(touched, name) || reaches(name, map[string]bool{}))
	}))
}
