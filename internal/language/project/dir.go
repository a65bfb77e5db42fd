package project

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"colony.example/colony/internal/text/collect"
)

// MaxReads bounds detection, since each read of a commit's tree starts a git process.
const MaxReads = 1000

// An index is a tree, listed once. A file that cannot be read counts as empty.
type index struct {
	tree  fs.FS
	paths []string // sorted
	texts map[string]string
}

// Dir is a folder of a tree. Names are relative to it.
type Dir struct {
	*index
	Path string // "." for the repository's own
}

// Open lists a tree, and returns its root.
func Open(tree fs.FS) Dir {
	x := &index{tree: tree, texts: map[string]string{}}
	if listed, ok := tree.(interface{ Paths() []string }); ok {
		x.paths = listed.Paths()
		return Dir{x, "."}
	}
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			x.paths = append(x.paths, name)
		} else if err == nil && slices.Contains([]string{".git", ".venv", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(x.paths)
	return Dir{x, "."}
}

// At takes a folder's path from the repository's root.
func (d Dir) At(dir string) Dir { return Dir{d.index, dir} }

// Join gives a name's path from the repository's root.
func (d Dir) Join(name string) string { return path.Join(d.Path, name) }

// Existing keeps the names of the files that exist.
func (d Dir) Existing(names ...string) []string {
	return collect.Filter(names, func(name string) bool {
		_, found := slices.BinarySearch(d.paths, d.Join(name))
		return found
	})
}

// HasAny reports whether one of the files exists.
func (d Dir) HasAny(names ...string) bool { return len(d.Existing(names...)) > 0 }

// Read joins the text of the files that exist.
func (d Dir) Read(names ...string) string {
	var texts []string
	for _, name := range d.Existing(names...) {
		name = d.Join(name)
		if _, known := d.texts[name]; !known && !d.Exhausted() {
			content, _ := fs.ReadFile(d.tree, name)
			d.texts[name] = strings.TrimPrefix(string(content), "\ufeff")
		}
		texts = append(texts, d.texts[name])
	}
	return strings.Join(texts, "\n")
}

// Exhausted reports whether no more files are read.
func (d Dir) Exhausted() bool { return len(d.texts) >= MaxReads }

// Files lists all that is in the folder, at any depth.
func (d Dir) Files() []string {
	if d.Path == "." {
		return d.paths
	}
	from, _ := slices.BinarySearch(d.paths, d.Path+"/")
	to, _ := slices.BinarySearch(d.paths, d.Path+"0") // the character after "/"
	names := make([]string, to-from)
	for i, name := range d.paths[from:to] {
		names[i] = name[len(d.Path)+1:]
	}
	return names
}

// Glob lists the files that match each pattern in turn.
func (d Dir) Glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		names = append(names, collect.Filter(d.Files(), func(name string) bool {
			return doublestar.MatchUnvalidated(pattern, name)
		})...)
	}
	return names
}

// Members lists the folders below a workspace that have a manifest and match its globs, but no exclusion.
// A glob that starts with "!" is an exclusion too.
func (d Dir) Members(manifest string, globs []string, exclusions ...string) (dirs []string) {
	for _, glob := range exclusions {
		globs = append(slices.Clip(globs), "!"+glob)
	}
	for _, file := range d.Files() {
		dir := path.Dir(file)
		if path.Base(file) != manifest || dir == "." || !SafeName.MatchString(dir) || strings.Contains(dir, "node_modules") {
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
			dirs = append(dirs, d.Join(dir))
		}
	}
	return dirs
}

// Within reports whether a path is a folder or lies in it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Relative is the way from one folder of the repository to another.
func Relative(from, to string) string {
	up := "."
	for ; !Within(to, from); from = path.Dir(from) {
		up = path.Join(up, "..")
	}
	if from == "." {
		return path.Join(up, to)
	}
	return path.Join(up, strings.TrimPrefix(to, from))
}

func folders(names string) *regexp.Regexp { return regexp.MustCompile(`(?i)(^|/)(` + names + `)(/|$)`) }

// Folders whose manifests may not be projects.
var (
	// ThirdParty folders never hold one.
	ThirdParty = folders(`node_modules|vendor|vendored|third[_-]?party|testdata|test[_-]data|([\w-]*[_-])?fixtures?_*`)
	// Examples are projects only in a repository that has no other.
	Examples = folders(`([\w-]*[_-])?(examples?|samples?|playground)|examples?[_-][\w-]*|demos?|docs?|documentation`)
	// Tooling is left alone too, unless a workspace names it.
	Tooling = folders(`[._][^/]*|tools|scripts|hack|templates?|fuzz|bench(es|marks?)?|e2e|external|deps|` +
		`dist|build|target|venv`)
	// Tests usually have a manifest for their own use.
	Tests = folders(`tests?`)
	// A Site beside a project at the root is about that project.
	Site = folders(`site|website|www`)
)

// IsAuxiliary reports whether a folder only shows or documents the real projects.
func (d Dir) IsAuxiliary() bool {
	for dir := d.Path; dir != "."; dir = path.Dir(dir) {
		if d.At(dir).HasAny("docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs") ||
			len(d.At(dir+"/.vitepress").Files()) > 0 {
			return true
		}
	}
	return ThirdParty.MatchString(d.Path) || Examples.MatchString(d.Path)
}
