package detect

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// maxReads bounds detection, since each read of a commit's tree starts a git process.
const maxReads = 1000

// An index is a tree, listed once. A file that cannot be read counts as empty.
type index struct {
	tree  fs.FS
	paths []string // sorted
	texts map[string]string
}

// root is a folder of a tree. Names are relative to it.
type root struct {
	*index
	dir string // "." for the repository's own
}

func open(tree fs.FS) root {
	x := &index{tree: tree, texts: map[string]string{}}
	if listed, ok := tree.(interface{ Paths() []string }); ok {
		x.paths = listed.Paths()
		return root{x, "."}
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
	return root{x, "."}
}

// at takes a folder's path from the repository's root.
func (r root) at(dir string) root { return root{r.index, dir} }

// join gives a name's path from the repository's root.
func (r root) join(name string) string { return path.Join(r.dir, name) }

// existing keeps the names of the files that exist.
func (r root) existing(names ...string) []string {
	return where(names, func(name string) bool {
		_, found := slices.BinarySearch(r.paths, r.join(name))
		return found
	})
}

func (r root) hasAny(names ...string) bool { return len(r.existing(names...)) > 0 }

// read joins the text of the files that exist.
func (r root) read(names ...string) string {
	var texts []string
	for _, name := range r.existing(names...) {
		name = r.join(name)
		if _, known := r.texts[name]; !known && !r.exhausted() {
			content, _ := fs.ReadFile(r.tree, name)
			r.texts[name] = strings.TrimPrefix(string(content), "\ufeff")
		}
		texts = append(texts, r.texts[name])
	}
	return strings.Join(texts, "\n")
}

func (r root) exhausted() bool { return len(r.texts) >= maxReads }

// files lists all that is in the folder, at any depth.
func (r root) files() []string {
	if r.dir == "." {
		return r.paths
	}
	from, _ := slices.BinarySearch(r.paths, r.dir+"/")
	to, _ := slices.BinarySearch(r.paths, r.dir+"0") // the character after "/"
	names := make([]string, to-from)
	for i, name := range r.paths[from:to] {
		names[i] = name[len(r.dir)+1:]
	}
	return names
}

func (r root) glob(patterns ...string) []string {
	var names []string
	for _, pattern := range patterns {
		names = append(names, where(r.files(), func(name string) bool {
			matches, _ := path.Match(pattern, name) // fails only for a malformed pattern
			return matches
		})...)
	}
	return names
}

// within reports whether a path is a folder or lies in it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// relative is the way from one folder of the repository to another.
func relative(from, to string) string {
	up := "."
	for ; !within(to, from); from = path.Dir(from) {
		up = path.Join(up, "..")
	}
	if from == "." {
		return path.Join(up, to)
	}
	return path.Join(up, strings.TrimPrefix(to, from))
}

func where[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
