package guard

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"colony.example/colony/internal/workspace"
)

// protection is every path that decides what is read under a protected name in
// one tree: the names themselves, the links on the way, and where those lead.
// It ignores letter case, as some file systems do.
type protection struct {
	areas []area
	links map[string]bool
}

// area is the paths that match a glob from a folder.
type area struct{ folder, glob string }

func protect(globs []string, tree *workspace.Tree) *protection {
	p := &protection{links: map[string]bool{}}
	for _, glob := range globs {
		p.areas = append(p.areas, area{".", strings.ToLower(glob)})
		folder, rest := doublestar.SplitPattern(glob)
		p.follow(tree, folder, rest)
	}
	// A link within one area opens another, so the list grows as it is read.
	links := tree.Links()
	for i := 0; i < len(p.areas) && len(links) > 0; i++ {
		links = slices.DeleteFunc(links, func(link string) bool {
			covered := p.areas[i].covers(strings.ToLower(link))
			if covered {
				p.follow(tree, link, "**")
			}
			return covered
		})
	}
	return p
}

// follow protects the links on the way to name, and what matches glob at their end.
func (p *protection) follow(tree *workspace.Tree, name, glob string) {
	target, followed, inside := tree.Trace(name)
	for _, link := range followed {
		p.links[link] = true
	}
	if inside && len(followed) > 0 {
		p.areas = append(p.areas, area{strings.ToLower(target), strings.ToLower(glob)})
	}
}

func (p *protection) covers(path string) bool {
	lower := strings.ToLower(path)
	return p.links[path] || slices.ContainsFunc(p.areas, func(a area) bool { return a.covers(lower) })
}

func (a area) covers(path string) bool {
	if a.folder == "." {
		return doublestar.MatchUnvalidated(a.glob, path)
	}
	rest, within := strings.CutPrefix(path, a.folder+"/")
	return path == a.folder || (within && doublestar.MatchUnvalidated(a.glob, rest))
}
