package workspace

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"colony.example/colony/internal/run/vcs"
)

// Tree reads a commit's files without checking them out. As an fs.FS it follows
// the symbolic links that stay inside it.
type Tree struct {
	entries map[string]Entry
	links   map[string]string // path → target
	index   fstest.MapFS      // names only; it supplies the folders
	read    func(name string) ([]byte, error)
}

// Tree lists a commit. Its files can be read until ctx ends.
func (m *Mirror) Tree(ctx context.Context, commit vcs.Commit) (*Tree, error) {
	return cached(m.trees, commit.Tree, func() (*Tree, error) { return m.list(ctx, commit) })
}

func (m *Mirror) list(ctx context.Context, commit vcs.Commit) (*Tree, error) {
	records, err := m.git.records(ctx, "ls-tree", "-r", "-z", commit.Tree)
	if err != nil {
		return nil, err
	}
	t := &Tree{
		entries: make(map[string]Entry, len(records)),
		links:   map[string]string{},
		index:   make(fstest.MapFS, len(records)),
	}
	t.read = func(name string) ([]byte, error) {
		content, err := m.Blob(ctx, t.entries[name])
		if err != nil {
			err = &fs.PathError{Op: "read", Path: name, Err: err}
			m.unread.CompareAndSwap(nil, &err)
		}
		return content, err
	}
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		entry := Entry{Mode: Mode(fields[0]), Object: fields[2]}
		t.entries[name], t.index[name] = entry, &fstest.MapFile{}
		if entry.Mode == Symlink {
			target, err := t.read(name)
			if err != nil {
				return nil, err
			}
			t.links[name] = string(target)
		}
	}
	return t, nil
}

// Paths lists every file, sorted.
func (t *Tree) Paths() []string { return slices.Sorted(maps.Keys(t.entries)) }

// Files yields the path of each regular file, in no order.
func (t *Tree) Files(yield func(string) bool) {
	for name, entry := range t.entries {
		if entry.HasBlob() && entry.Mode != Symlink && !yield(name) {
			return
		}
	}
}

// Len counts the files.
func (t *Tree) Len() int { return len(t.entries) }

// Links lists every symbolic link, sorted.
func (t *Tree) Links() []string { return slices.Sorted(maps.Keys(t.links)) }

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) {
	resolved, inside := t.Resolve(name)
	if !fs.ValidPath(name) || !inside {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if _, isFile := t.entries[resolved]; !isFile {
		return t.index.Open(resolved)
	}
	content, err := t.read(resolved)
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{name: {Data: content}}.Open(name)
}

// Resolve follows the symbolic links in a path as the kernel would. It reports
// false if they lead out of the tree, into .git, or round in a circle.
func (t *Tree) Resolve(name string) (resolved string, inside bool) {
	resolved, _, inside = t.Trace(name)
	return resolved, inside
}

// Trace is Resolve, and also lists the links that it followed.
func (t *Tree) Trace(name string) (resolved string, followed []string, inside bool) {
	const maxLinks, maxPath = 40, 4096 // Linux's own limits
	resolved = "."
	for pending := strings.Split(name, "/"); len(pending) > 0; {
		next := path.Join(resolved, pending[0])
		pending = pending[1:]
		target, isLink := t.links[next]
		switch {
		case next == ".." || strings.EqualFold(next, ".git"), path.IsAbs(target):
			return "", followed, false
		case max(len(next), len(target)) >= maxPath, isLink && len(followed) == maxLinks:
			return "", followed, false
		case isLink:
			followed = append(followed, next)
			pending = append(strings.Split(target, "/"), pending...)
		default:
			resolved = next
		}
	}
	return resolved, followed, true
}
