package workspace

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/sourcegraph/go-diff/diff"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// Mode is the kind of an entry in a git tree.
type Mode string

// The modes, other than that of an executable file.
const (
	Absent    Mode = "000000"
	Regular   Mode = "100644"
	Folder    Mode = "040000"
	Symlink   Mode = "120000"
	Submodule Mode = "160000"
)

// Entry is one path's content in a tree.
type Entry struct {
	Mode   Mode
	Object string
}

// HasBlob reports whether the entry has content to read.
func (e Entry) HasBlob() bool { return e.Mode != Absent && e.Mode != Folder && e.Mode != Submodule }

// FileChange is one path that differs between two trees. A renamed file is two.
type FileChange struct {
	Path     string
	Old, New Entry
	Size     int64 // of the new content
}

// Paths lists those of some changes.
func Paths(changes []FileChange) []string {
	return collect.Texts(changes, func(change FileChange) string { return change.Path })
}

// Changes lists the files that differ between two commits.
func (m *Mirror) Changes(ctx context.Context, from, to vcs.Commit) ([]FileChange, error) {
	if from.Tree == to.Tree {
		return nil, nil
	}
	return cached(m.changes, [2]string{from.Tree, to.Tree}, func() ([]FileChange, error) {
		return diffTree(ctx, m.git, from.Tree, to.Tree)
	})
}

func diffTree(ctx context.Context, g git, args ...string) ([]FileChange, error) {
	records, err := g.records(ctx, append([]string{"diff-tree", "-r", "-z", "--no-renames"}, args...)...)
	if err != nil {
		return nil, err
	}
	var changes []FileChange
	var objects strings.Builder
	for i := 0; i+1 < len(records); i += 2 {
		fields := strings.Fields(strings.TrimPrefix(records[i], ":"))
		change := FileChange{
			Path: records[i+1], Old: Entry{Mode(fields[0]), fields[2]}, New: Entry{Mode(fields[1]), fields[3]},
		}
		changes = append(changes, change)
		objects.WriteString(change.New.Object + "\n")
	}
	sizes, err := g.feed([]byte(objects.String())).line(ctx, "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for i, size := range strings.SplitN(sizes, "\n", len(changes)) {
		if changes[i].New.HasBlob() {
			if changes[i].Size, err = strconv.ParseInt(size, 10, 64); err != nil {
				return nil, fmt.Errorf("reading the size of %q: %w", changes[i].Path, err)
			}
		}
	}
	return changes, nil
}

// Blob reads an entry's content. An entry without any reads as empty.
func (m *Mirror) Blob(ctx context.Context, e Entry) ([]byte, error) {
	if !e.HasBlob() {
		return nil, nil
	}
	return m.blob(ctx, e.Object)
}

// Patch is a unified diff.
type Patch struct {
	Text  string
	files []*diff.FileDiff
}

// Patch compares two trees as GitHub shows them, over all paths or only some.
func (m *Mirror) Patch(ctx context.Context, fromTree, toTree string, paths ...string) (Patch, error) {
	args := []string{"diff-tree", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv", fromTree, toTree, "--"}
	out, err := m.git.output(ctx, append(args, paths...)...)
	if err != nil {
		return Patch{}, err
	}
	files, err := diff.ParseMultiFileDiff(out)
	return Patch{Text: string(out), files: files}, err
}

// Applicable is a patch that `git apply` takes, with binary files too.
func (m *Mirror) Applicable(ctx context.Context, from, to vcs.Commit) ([]byte, error) {
	return m.git.output(ctx, "diff-tree", "--patch", "--binary", from.Tree, to.Tree)
}

// Binary reports whether the patch leaves out some file's content.
func (p Patch) Binary() bool { return strings.Contains(p.Text, "\nBinary files ") }

// Lines counts the lines added and removed.
func (p Patch) Lines() (n int) {
	for _, file := range p.files {
		stat := file.Stat()
		n += int(stat.Added + stat.Deleted + 2*stat.Changed)
	}
	return n
}

// Shows reports whether a line of a file's new version is in the patch, which
// is where GitHub allows an inline comment.
func (p Patch) Shows(path string, line int) bool {
	for _, file := range p.files {
		if strings.TrimSpace(file.NewName) != strings.TrimSpace("b/"+path) { // the parser trims some names
			continue
		}
		for _, hunk := range file.Hunks {
			if first := int(hunk.NewStartLine); first <= line && line < first+int(hunk.NewLines) {
				return true
			}
		}
	}
	return false
}
