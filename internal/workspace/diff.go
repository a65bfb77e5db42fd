package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	return m.objects.read(ctx, e.Object)
}

// Patch is a unified diff.
type Patch struct {
	Text  string
	Files []FilePatch
}

// FilePatch is one file's part of it.
type FilePatch struct {
	Path           string // the old one, if the file was deleted
	Text           string
	Added, Removed int // lines

	hunks []*diff.Hunk
}

// Patch compares two trees as GitHub shows them, over all paths or only some.
func (m *Mirror) Patch(ctx context.Context, fromTree, toTree string, paths ...string) (Patch, error) {
	return m.patch(ctx, append([]string{fromTree, toTree, "--"}, paths...))
}

// PatchInContext is Patch with the whole of each function that has changed.
func (m *Mirror) PatchInContext(ctx context.Context, fromTree, toTree string, paths ...string) (Patch, error) {
	return m.patch(ctx, append([]string{"--function-context", "--unified=10", fromTree, toTree, "--"}, paths...))
}

var patchFlags = []string{"diff-tree", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv"}

func (m *Mirror) patch(ctx context.Context, args []string) (Patch, error) {
	out, err := m.git.output(ctx, slices.Concat(patchFlags, args)...)
	patch := Patch{Text: string(out)}
	for rest := patch.Text; rest != "" && err == nil; {
		end := cmp.Or(strings.Index(rest, "\ndiff --git ")+1, len(rest)) // a file's own lines have a prefix
		var file FilePatch
		file, err = parseFile(rest[:end])
		patch.Files, rest = append(patch.Files, file), rest[end:]
	}
	return patch, err
}

func parseFile(text string) (FilePatch, error) {
	parsed, err := diff.ParseMultiFileDiff([]byte(text))
	if err != nil || len(parsed) == 0 {
		return FilePatch{Text: text}, err
	}
	name, stat := parsed[0].NewName, parsed[0].Stat()
	if name == "/dev/null" {
		name = parsed[0].OrigName
	}
	_, name, _ = strings.Cut(name, "/")
	return FilePatch{name, text, int(stat.Added + stat.Changed), int(stat.Deleted + stat.Changed), parsed[0].Hunks}, nil
}

// Applicable is a patch that `git apply` takes, with binary files too.
func (m *Mirror) Applicable(ctx context.Context, from, to vcs.Commit) ([]byte, error) {
	return m.git.output(ctx, "diff-tree", "--patch", "--binary", from.Tree, to.Tree)
}

// Binary reports whether the patch leaves out some file's content.
func (p Patch) Binary() bool { return strings.Contains(p.Text, "\nBinary files ") }

// Lines counts the lines that some files add and remove.
func Lines(files []FilePatch) (n int) {
	for _, file := range files {
		n += file.Added + file.Removed
	}
	return n
}

// Shows reports whether a line of a file's new version is in the patch, which
// is where GitHub allows an inline comment.
func (p Patch) Shows(path string, line int) bool {
	for _, file := range p.Files {
		if strings.TrimSpace(file.Path) != strings.TrimSpace(path) { // the parser trims some names
			continue
		}
		for _, hunk := range file.hunks {
			if first := int(hunk.NewStartLine); first <= line && line < first+int(hunk.NewLines) {
				return true
			}
		}
	}
	return false
}
