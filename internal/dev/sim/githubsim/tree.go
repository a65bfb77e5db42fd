package githubsim

import (
	"bytes"
	"fmt"
	"strings"
)

type treeEntry struct {
	mode, kind, sha, path string
	size                  int
}

// listTree returns the entry at path, or those below it if it ends in a slash.
// A path that git refuses has none.
func (r *Repo) listTree(commit, path string) []treeEntry {
	out, _ := r.gitAbout(commit, "--literal-pathspecs", "ls-tree", "-z", "--long", commit, "--", path)
	var entries []treeEntry
	for line := range strings.SplitSeq(out, "\x00") {
		if info, path, ok := strings.Cut(line, "\t"); ok {
			e := treeEntry{path: path}
			_, _ = fmt.Sscan(info, &e.mode, &e.kind, &e.sha, &e.size) // A tree's size is "-", which leaves zero.
			entries = append(entries, e)
		}
	}
	return entries
}

// A treeEdit sets a path to an object or to new content. With neither, it deletes the path.
type treeEdit struct {
	Path    string  `json:"path"`
	Mode    string  `json:"mode"`
	SHA     string  `json:"sha"`
	Content *string `json:"content"`
}

func (e treeEdit) deletes() bool { return e.SHA == "" && e.Content == nil }

// editTree writes the tree that edits make of base, or of nothing if base is
// empty. It uses fast-import, which needs neither an index nor a work tree.
func (r *Repo) editTree(base string, edits []treeEdit) (tree string, err error) {
	var script, additions bytes.Buffer
	fmt.Fprintf(&script, "commit refs/scratch\nmark :1\ncommitter %s\ndata 0\n", r.server.serverStamp())
	if base != "" {
		if base, err = r.peel(base, "tree"); err != nil {
			return "", err
		}
		fmt.Fprintf(&script, "M 040000 %s \"\"\n", base)
	}
	for _, e := range edits {
		path := `"` + pathEscaper.Replace(e.Path) + `"`
		switch {
		case e.deletes():
			fmt.Fprintf(&script, "D %s\n", path)
		case e.Content != nil:
			fmt.Fprintf(&additions, "M %s inline %s\ndata %d\n%s\n", e.Mode, path, len(*e.Content), *e.Content)
		default:
			fmt.Fprintf(&additions, "M %s %s %s\n", e.Mode, e.SHA, path)
		}
	}
	// Additions come last, so that a folder can take the place of a file.
	fmt.Fprintf(&script, "%s\nget-mark :1\nreset refs/scratch\n", &additions)

	scratch, err := runGit(r.GitDir, script.Bytes(), "fast-import", "--quiet")
	if err != nil {
		return "", err
	}
	return r.peel(strings.TrimSpace(scratch), "tree")
}

var pathEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
