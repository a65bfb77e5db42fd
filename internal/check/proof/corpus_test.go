package proof

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

var update = flag.Bool("update", false, "rewrite the findings in the corpus")

// files is a tree, by path.
type files map[string]string

func (f files) tree() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, content := range f {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}

// with returns a tree with some files replaced. An empty one is removed.
func (f files) with(edits files) files {
	edited := maps.Clone(f)
	maps.Copy(edited, edits)
	maps.DeleteFunc(edited, func(_, content string) bool { return content == "" })
	return edited
}

// changeOf has the gates that Colony would detect, unless commands are given.
func changeOf(base, head files, commands ...string) Change {
	c := Change{Base: base.tree(), Head: head.tree()}
	for _, name := range slices.Sorted(maps.Keys(base.with(head))) {
		if base[name] != head[name] {
			c.Edits = append(c.Edits, Edit{name, read(c.Base, name), read(c.Head, name)})
		}
	}
	for _, command := range commands {
		c.Gates = append(c.Gates, evidence.Gate{Name: "test", Command: command})
	}
	if c.Gates == nil {
		c.Gates = detect.Resolve(evidence.Build{}, c.Base).Gates
	}
	return c
}

func describe(findings []evidence.Tampering) string {
	var text strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&text, "%s: %s:%d: %s %s\n", f.Kind, f.Path, f.Line, f.Subject, f.Detail)
	}
	return text.String()
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// A sample is a change in the corpus. Its archive has files under base/, head/
// and both/, then the findings; a "gate:" line in its comment replaces the detected gates.
type sample struct {
	path    string
	archive *txtar.Archive
}

const corpus = "../../../testdata/tamper/"

func samples(t testing.TB, pattern string) (all []sample) {
	t.Helper()
	paths, _ := filepath.Glob(corpus + pattern + ".txtar")
	if len(paths) == 0 {
		t.Fatalf("no sample matches %s", pattern)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, sample{path, archive})
	}
	return all
}

func (s sample) change() Change {
	base, head := files{}, files{}
	for _, f := range s.archive.Files {
		side, name, _ := strings.Cut(f.Name, "/")
		if collect.OneOf(side, "base", "both") {
			base[name] = string(f.Data)
		}
		if collect.OneOf(side, "head", "both") {
			head[name] = string(f.Data)
		}
	}
	var commands []string
	for line := range strings.Lines(string(s.archive.Comment)) {
		if command, ok := strings.CutPrefix(line, "gate: "); ok {
			commands = append(commands, strings.TrimSpace(command))
		}
	}
	return changeOf(base, head, commands...)
}

// Waivers are keyed on findings, so a change to their wording should be a decision.
func TestFindings(t *testing.T) {
	for _, s := range samples(t, "*/*") {
		got, recorded := describe(Read(s.change()).Findings()), &s.archive.Files[len(s.archive.Files)-1]
		if *update {
			recorded.Data = []byte(got)
			if err := os.WriteFile(s.path, txtar.Format(s.archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		t.Run(strings.TrimPrefix(s.path, corpus), func(t *testing.T) { equal(t, got, string(recorded.Data)) })
	}
}
