package workspace_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

func TestAcceptTakesOnlyTheFinalTree(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "echo a >a")
	f := w.checkout(w.base)
	leak := f.sh("echo private >leak; git add leak; git commit --quiet -m 'Fixes #1'; git rev-parse HEAD:leak")
	f.sh("rm leak; echo b >b")
	theirs := f.commit()

	saved, err := w.mirror.Accept(t.Context(), f.bundle("sh", "-c", "git bundle create ~/work.bundle origin/main..work"),
		w.draft(w.base))
	check(t, err)
	if w.mirror.Has(t.Context(), saved.Head) {
		t.Error("the mirror has the commit before it was restored")
	}
	check(t, w.mirror.Restore(t.Context(), 1, saved))

	got := w.inMirror().run("git", "log", "--format=%T %P %an <%ae> %cn %B", w.base.SHA+".."+saved.Head.SHA)
	want := theirs.Tree + " " + w.base.SHA + " colony[bot] <bot@colony.invalid> colony[bot] Do the task\n"
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	objects := w.inMirror().sh("git cat-file --batch-all-objects --batch-check")
	if strings.Contains(objects, leak) || strings.Contains(objects, theirs.SHA) {
		t.Error("the agent's history is in the mirror")
	}
}

func TestNoChangeMakesNoCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "echo a >a")
	saved := w.work(w.base, "git commit --quiet --allow-empty -m nothing")
	if saved.Head != w.base || saved.Bundle != nil {
		t.Errorf("got %+v", saved)
	}
}

func TestFoldersDoNotCountAsFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "echo a >a")
	saved := w.work(w.base, "seq 2600 | xargs mkdir; for i in $(seq 2600); do echo >$i/f; done")
	if saved.Head == w.base {
		t.Error("nothing was committed")
	}
}

func TestAcceptRefuses(t *testing.T) {
	// pack bundles a tree without asking git what it thinks of it.
	const tools = `blob=$(echo x | git hash-object -w --stdin)
entries() { seq "$1" | sed "s/^/$2 $3	/" | git mktree; }
header() { printf '# v2 git bundle\n%s refs/heads/work\n\n' "$1"; }
pack() { header "$1"; git cat-file --batch-all-objects --batch-check='%(objectname)' |
git pack-objects --quiet --stdout; }
exec >~/work.bundle
`
	for _, c := range []struct{ name, script, reason string }{
		{"nothing", "", "not a git bundle"},
		{"garbage", "seq 100", "not a git bundle"},
		{"garbage after a header", "header $blob; seq 100", "pack signature"},
		{"half a pack", "pack $(entries 1 '100644 blob' $blob) | head -c 120", "index-pack"},
		{"a tip that is no tree", "pack $blob", "holds no tree"},
		{"a tip that is not there", "pack $(echo y | git hash-object --stdin)", "holds no tree"},
		{
			"a file that is not there", `pack $(printf '100644 blob %s\ta\n' $(echo y | git hash-object --stdin) | git ` +
				`mktree --missing)`, "did not receive",
		},
		{"a .git entry", `pack $(printf '100644 blob %s\t.git\n' $blob | git mktree)`, "hasDotgit"},
		{"a .git entry in disguise", `pack $(printf '100644 blob %s\t.GIT \n' $blob | git mktree)`, "hasDotgit"},
		{"a .. entry", `pack $(printf '100644 blob %s\t..\n' $blob | git mktree)`, "hasDotdot"},
		{"one name twice", `pack $(printf '100644 blob %s\ta\n' $blob $blob | git mktree)`, "duplicateEntries"},
		{"too many paths", "pack $(entries 5001 '100644 blob' $blob)", "more than 5000 files"},
		{
			"a bomb of empty folders", "t=$(git mktree </dev/null); for i in $(seq 12); " +
				"do t=$(entries 10 '040000 tree' $t); done; pack $t", "more than 5000 files",
		},
		{
			"one file many times over", "pack $(entries 200 '100644 blob' $(head -c 1000000 /dev/zero | git hash-object -w " +
				"--stdin))", "more than 128 MiB",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "")
			_, err := w.mirror.Accept(t.Context(), w.checkout(w.base).bundle("sh", "-ec", tools+c.script), w.draft(w.base))
			if unfit, ok := errors.AsType[*workspace.UnfitError](err); !ok || !strings.Contains(unfit.Reason, c.reason) {
				t.Errorf("got %v, want unfit work: %s", err, c.reason)
			}
			if left, _ := os.ReadDir(w.mirrors.Scratch); len(left) > 0 {
				t.Errorf("the quarantine is still there: %v", left)
			}
		})
	}
}

func TestTheLatestBundleRestoresARunOnAnotherMachine(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "seq 1000 >a")
	first := w.work(w.base, "echo more >>a")
	second := w.work(first.Head, "echo b >b")

	w.replaceMirror()
	for range 2 {
		check(t, w.mirror.Restore(t.Context(), 1, second))
	}
	w.fetch()
	w.inMirror().sh("git gc --quiet --prune=now")

	commits, err := w.mirror.Commits(t.Context(), w.base, second.Head)
	check(t, err)
	if want := []vcs.Commit{first.Head, second.Head}; !slices.Equal(commits, want) {
		t.Errorf("got %v, want %v", commits, want)
	}
	if got := w.checkout(second.Head).sh("tail -n 1 a; cat b"); got != "more\nb" {
		t.Errorf("the files hold %q", got)
	}
}

func TestSquashDependsOnlyOnItsInput(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.origin.sh("git commit --quiet --allow-empty -m first; echo a >a; git add a; " +
		"GIT_COMMITTER_DATE='1000000000 +0200' git commit --quiet -m second")
	w.fetch()
	branches, err := w.mirror.Branches(t.Context())
	check(t, err)

	squashed, err := w.mirror.Squash(t.Context(), branches["main"], w.draft(w.base))
	check(t, err)
	got := w.inMirror().run("git", "log", "-1", "--format=%T %P %at %ct", squashed.SHA)
	if want := branches["main"].Tree + " " + w.base.SHA + " 1000000000 1000000000"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
