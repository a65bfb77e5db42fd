package proof

import (
	"io/fs"
	"slices"

	"colony.example/colony/internal/text/collect"
)

// read returns a file of a tree, or nil if it cannot be read.
func read(tree fs.FS, name string) []byte {
	content, _ := fs.ReadFile(tree, name)
	return content
}

// A cachedTree reads each file once, however many packages' gates lead to it.
type cachedTree struct {
	fs.FS
	files map[string][]byte
}

func cache(tree fs.FS) fs.FS { return cachedTree{tree, map[string][]byte{}} }

// ReadFile implements fs.ReadFileFS.
func (r cachedTree) ReadFile(name string) ([]byte, error) {
	if _, known := r.files[name]; !known {
		r.files[name] = read(r.FS, name)
	}
	if r.files[name] == nil {
		return nil, fs.ErrNotExist
	}
	return slices.Clone(r.files[name]), nil
}

// list returns the names in a folder of a tree.
func list(tree fs.FS, dir string) []string {
	entries, _ := fs.ReadDir(tree, dir)
	return collect.Texts(entries, fs.DirEntry.Name)
}
