package workspace_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/workspace"
)

func shownLines(patch workspace.Patch, path string) (lines []int) {
	for line := range 40 {
		if patch.Shows(path, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestPatch(t *testing.T) {
	// A file on either side shows that the one between them does not derail the parser.
	const neighbours = "echo 1 >>a; echo 1 >>z\n"
	for _, c := range []struct {
		name, before, change string
		lines                int
		shown                []int // of the file f
	}{
		{
			"an edit shows three lines around it", "seq 20 >f", "seq 20 | sed s/^10$/ten/ >f", 2, []int{7, 8, 9, 10, 11, 12, 13},
		},
		{"two hunks leave a gap", "seq 20 >f", "seq 0 21 >f", 2, []int{1, 2, 3, 4, 19, 20, 21, 22}},
		{"a new file of one line", "", "echo x >f", 1, []int{1}},
		{"a deleted file", "seq 3 >f", "rm f", 3, nil},
		{"a new empty file", "", ": >f", 0, nil},
		{"a deleted empty file", ": >f", "rm f", 0, nil},
		{"an emptied file", "seq 2 >f", ": >f", 2, nil},
		{"a binary file", `printf '\0a' >f`, `printf '\0b' >f`, 0, nil},
		{"a new mode", "seq 3 >f", "chmod +x f", 0, nil},
		{"a rename", "seq 20 >'e e'", "mv 'e e' f", 0, nil},
		{"a rename with an edit", "seq 20 >e", "rm e; seq 21 >f", 1, []int{18, 19, 20, 21}},
		{"a file that becomes a link", "seq 2 >f", "rm f; ln -s a f", 3, []int{1}},
		{"CRLF", `printf 'a\r\n\r\nb\r\n' >f`, `printf 'a\r\n\r\nc\r\n' >f`, 2, []int{1, 2, 3}},
		{"no final newline", "printf a >f", "printf b >f", 2, []int{1}},
		{
			"lines that look like a diff", `printf -- '-- a/x\n' >f`, `printf '++ b/x\n@@ -1 +30 @@\ndiff --git a/x b/x\n' >f`,
			4, []int{1, 2, 3},
		},
		{"a very long line", "", "seq 50000 | tr -d '\\n' >f", 1, []int{1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, c.before)
			w.origin.sh(neighbours + c.change)
			patch, err := w.mirror.Patch(t.Context(), w.base.Tree, w.advance().Tree)
			check(t, err)
			lines, shown := workspace.Lines(patch.Files)-2, shownLines(patch, "f")
			if lines != c.lines || !slices.Equal(shown, c.shown) {
				t.Errorf("counts %d lines and shows %v; want %d and %v", lines, shown, c.lines, c.shown)
			}
			if !patch.Shows("a", 1) || !patch.Shows("z", 1) || patch.Shows("x", 30) {
				t.Errorf("misreads the other files of\n%s", patch.Text)
			}
		})
	}
}

func TestOddFileNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	f := w.checkout(w.base)
	for _, name := range oddNames {
		f.write(name, "one\ntwo\n")
	}
	head := w.take(f, w.base).Head

	changes, err := w.mirror.Changes(t.Context(), w.base, head)
	check(t, err)
	var changed []string
	for _, change := range changes {
		changed = append(changed, change.Path)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(oddNames)), changed); diff != "" {
		t.Error(diff)
	}
	whole, err := w.mirror.Patch(t.Context(), w.base.Tree, head.Tree)
	check(t, err)
	for _, name := range oddNames {
		alone, err := w.mirror.Patch(t.Context(), w.base.Tree, head.Tree, name)
		check(t, err)
		if !slices.Equal(shownLines(whole, name), []int{1, 2}) || workspace.Lines(alone.Files) != 2 {
			t.Errorf("%q shows lines %v, and alone is\n%s", name, shownLines(whole, name), alone.Text)
		}
	}
}

func TestChanges(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "echo same >same; echo gone >gone; echo run >run")
	w.origin.sh("mv gone moved; chmod +x run; ln -s same link")
	changes, err := w.mirror.Changes(t.Context(), w.base, w.advance())
	check(t, err)

	var got []string
	for _, c := range changes {
		content, err := w.mirror.Blob(t.Context(), c.New)
		check(t, err)
		if c.Size != int64(len(content)) {
			t.Errorf("%s has %d bytes, not %d", c.Path, len(content), c.Size)
		}
		got = append(got, strings.Join([]string{c.Path, string(c.Old.Mode), string(c.New.Mode), string(content)}, " "))
	}
	want := []string{
		"gone 100644 000000 ", "link 000000 120000 same", "moved 000000 100644 gone\n", "run 100644 100755 run\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
