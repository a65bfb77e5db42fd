package workspace_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/workspace"
)

func TestTheFilesCountHoweverAnAgentLeavesGit(t *testing.T) {
	const diverge = "git switch -qc side; echo side >a; git commit -qam side; git switch -q work; echo ours >a; " +
		"git commit -qam ours\n"
	for name, script := range map[string]string{
		"nothing staged":           "",
		"commits of its own":       "echo first >a; git commit -qam first",
		"another branch":           "git switch -qc side; git branch -qD work",
		"a detached head":          "git switch -q --detach",
		"an orphan branch":         "git checkout -q --orphan fresh",
		"a merge half done":        diverge + "! git merge side",
		"a rebase half done":       diverge + "! git rebase side",
		"a cherry-pick half done":  diverge + "! git cherry-pick side",
		"the lock of a killed git": ": >.git/index.lock",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "echo a >a; echo gone >gone; echo '*.log' >.gitignore; echo kept >kept.log; git add -f kept.log")
			f := w.checkout(w.base)
			f.sh(script + "\necho final >a; echo new >new; rm gone; echo noise >noise.log")
			head := w.take(f, w.base).Head

			got := w.inMirror().run("git", "diff", "--name-status", w.base.SHA, head.SHA)
			if want := "M\ta\nD\tgone\nA\tnew"; got != want {
				t.Errorf("the commit holds %q, want %q", got, want)
			}
			f.run(workspace.ResetCommand(head)...)
			got = f.sh("git rev-parse HEAD; git status; cat a")
			if want := head.SHA + "\nOn branch work\nnothing to commit, working tree clean\nfinal"; got != want {
				t.Errorf("the next agent finds %q, want %q", got, want)
			}
		})
	}
}

func TestWhatSetupLeavesStaysOutOfCommits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "echo locked >lock; mkdir src; echo a >src/a")
	f := w.checkout(w.base)
	f.sh("echo changed >lock; mkdir venv; echo tool >venv/tool; echo made >src/made")
	for _, name := range oddNames {
		f.write(name, "made by setup")
	}
	f.run(workspace.AfterSetupCommand(w.base)...)

	// The agent's own files have names that a careless pattern would match too.
	f.sh("echo b >ab; echo b >made; echo b >trailing; echo b >line; echo later >venv/later; mkdir src/__pycache__; " +
		"echo c >src/__pycache__/a.pyc")
	head := w.take(f, w.base).Head
	if diff := cmp.Diff([]string{"ab", "line", "lock", "made", "src/a", "trailing"}, w.tree(head).Paths()); diff != "" {
		t.Error(diff)
	}
	if got := f.sh("cat lock venv/tool"); got != "locked\ntool" {
		t.Errorf("the checkout holds %q", got)
	}
}

func TestOnlyTheFilesThatAnAgentTouchedAreNormalised(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "ln -s nowhere link")
	for _, name := range append([]string{"edited", "executable"}, oddNames...) {
		w.origin.write(name, "a\r\nb\n")
	}
	w.origin.commit()
	w.origin.sh("echo '* text eol=crlf' >.gitattributes; git add .gitattributes; git commit -qm attributes")
	w.fetch()
	branches, err := w.mirror.Branches(t.Context())
	check(t, err)
	w.base = branches["main"]

	head := w.work(w.base, "touch ./*; echo c >>edited; chmod +x executable; rm -f nowhere; ln -sf elsewhere link").Head
	got, want := w.inMirror().run("git", "diff", "--name-only", w.base.SHA, head.SHA), "edited\nexecutable\nlink"
	if got != want {
		t.Errorf("the commit changes %q, want %q", got, want)
	}
}

func TestWhatIsLeftOutOfACommitIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "printf '*.log\\ndist/\\ncache/\\n"+
		"' >.gitignore; mkdir -p kept/node_modules; echo a >kept/node_modules/a")
	f := w.checkout(w.base)
	f.sh("mkdir -p dist/js cache public; touch dist/js/a cache/a public/built made edited")
	f.run(workspace.AfterSetupCommand(w.base)...)

	f.sh(`mkdir -p web/node_modules/.bin fixture/node_modules kept/node_modules/.bin env
		touch web/node_modules/.bin/tool fixture/node_modules/a kept/node_modules/.bin/b
		touch env/pyvenv.cfg public/robots new.log forced.log
		touch -t 209901010000 dist/js/a edited; git add --force forced.log`)
	paths := w.tree(w.take(f, w.base).Head).Paths()
	want := []string{
		".gitignore", "fixture/node_modules/a", "forced.log", "kept/node_modules/.bin/b", "kept/node_modules/a",
		"public/robots",
	}
	if diff := cmp.Diff(want, paths); diff != "" {
		t.Error(diff)
	}
	got := f.sh(`sort "$HOME/` + workspace.LeftOutName + `"`)
	if want := "dist/\nedited\nenv/\nnew.log\nweb/node_modules/"; got != want {
		t.Errorf("%q is named, want %q", got, want)
	}
}

func TestAFormatterChangesOnlyTheFilesThatTheAgentDid(t *testing.T) {
	const formatter = `cat "$COLONY_CHANGED_FILES"; for f in ./*; do echo tidy >>"$f"; done; echo cache >litter`
	for name, c := range map[string]struct{ formatter, want string }{
		"one that ends":       {formatter, "agent\ntidy\nagent\ntidy\nold"},
		"one that is stopped": {formatter + "; kill -9 $PPID", "agent\nagent\nold"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "for f in edited gone other; do echo old >$f; done")
			f := w.checkout(w.base)
			f.sh("echo agent >edited; echo agent >'*'; rm gone")
			f.run(workspace.BeforeFormatCommand(w.base)...)
			listed := f.run(append([]string{"sh", "-c", `"$@" || :`, "sh"}, workspace.FormatCommand(c.formatter)...)...)
			f.run(workspace.AfterFormatCommand()...)
			if got := f.sh("cat '*' edited other"); got != c.want || !strings.HasPrefix(listed, "*\nedited") {
				t.Errorf("the files hold %q, want %q; the formatter was told of %q", got, c.want, listed)
			}
			if diff := cmp.Diff([]string{"*", "edited", "other"}, w.tree(w.take(f, w.base).Head).Paths()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatIsSetAsideComesBackBesideWhatAnAgentPutThere(t *testing.T) {
	for script, want := range map[string]string{
		"git add -A; git stash -q; git reset -q --hard; git clean -qfd": "",
		"mkdir .cursor": "",
		"mkdir -p .cursor/rules; echo new >.cursor/rules/new": "A\t.cursor/rules/new",
		"mkdir -p .cursor/rules; echo new >.cursor/rules/a":   "M\t.cursor/rules/a",
		"rmdir sub; echo file >sub":                           "A\tsub\nD\tsub/AGENTS.md",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "mkdir -p .cursor/rules sub; echo old | tee .cursor/rules/a .cursor/rules/.b sub/AGENTS.md")
			f := w.checkout(w.base)
			f.run(workspace.SetAsideCommand([]string{".cursor", ".absent", "sub/AGENTS.md"})...)
			if got := f.sh("git status --short; find . -name .git -prune -o -type f -print"); got != "" {
				t.Errorf("the agent finds %q", got)
			}
			f.sh(script + "\necho work >work")
			got := w.inMirror().run("git", "diff", "--name-status", w.base.SHA, w.take(f, w.base).Head.SHA)
			if got != strings.TrimSpace(want+"\nA\twork") {
				t.Errorf("the commit holds %q, want %q and the work", got, want)
			}
		})
	}
}
