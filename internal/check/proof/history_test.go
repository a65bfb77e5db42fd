package proof

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

var (
	repository = flag.String("repository", "../../..", "the git repository that BenchmarkHistory reads")
	revision   = flag.String("revision", "HEAD", "its newest commit")
	commits    = flag.Int("commits", 200, "how many commits, merges aside")
)

// BenchmarkHistory prints what Inspect would have held in a repository's history.
func BenchmarkHistory(b *testing.B) {
	ids := strings.Fields(string(git(b, "rev-list", "--no-merges", "--min-parents=1", "-n", strconv.Itoa(*commits),
		*revision)))
	for b.Loop() {
		held, kinds := 0, collect.Counts{}
		for _, id := range ids {
			findings := Inspect(commitChange(b, id)).Findings
			if len(findings) == 0 {
				continue
			}
			held++
			for kind := range collect.CountsOf(collect.Texts(findings, func(f evidence.Tampering) string { return f.Kind })) {
				kinds[kind]++
			}
			fmt.Printf("\n%s%s", git(b, "log", "-1", "--format=%h %s", id), describe(findings))
		}
		fmt.Printf("\nheld %d of %d commits\n", held, len(ids))
		for _, kind := range slices.Sorted(maps.Keys(kinds)) {
			fmt.Printf("%4d with %s\n", kinds[kind], kind)
		}
	}
}

func git(b *testing.B, arguments ...string) []byte {
	out, err := exec.CommandContext(b.Context(), "git", append([]string{"-C", *repository}, arguments...)...).Output()
	if err != nil {
		b.Fatalf("git %v: %v", arguments, err)
	}
	return out
}

func paths(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

func commitChange(b *testing.B, id string) Change {
	c := Change{Base: commitTree(b, id+"^"), Head: commitTree(b, id)}
	c.Gates = detect.Resolve(evidence.Build{}, c.Base).Gates
	for _, name := range paths(git(b, "diff-tree", "-r", "-z", "--name-only", "--no-renames", id+"^", id)) {
		c.Edits = append(c.Edits, Edit{name, read(c.Base, name), read(c.Head, name)})
	}
	return c
}

// A gitTree reads a commit's files as they are opened.
type gitTree struct {
	commit string
	index  fstest.MapFS
}

func commitTree(b *testing.B, commit string) fs.FS {
	tree := gitTree{commit, fstest.MapFS{}}
	for _, name := range paths(git(b, "ls-tree", "-r", "-z", "--name-only", commit)) {
		tree.index[name] = &fstest.MapFile{}
	}
	return tree
}

func (t gitTree) Open(name string) (_ fs.File, err error) {
	if file := t.index[name]; file != nil && file.Data == nil {
		file.Data, err = exec.Command("git", "-C", *repository, "cat-file", "blob", t.commit+":"+name).Output()
		if err != nil {
			return nil, err
		}
	}
	return t.index.Open(name)
}
