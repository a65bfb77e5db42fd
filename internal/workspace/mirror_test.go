package workspace_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestTheOperatorsGitSettingsHaveNoEffect(t *testing.T) {
	operator := folder{t, t.TempDir(), t.TempDir()}
	operator.sh(`mkdir hooks git
for hook in post-checkout pre-push reference-transaction; do printf '#!/bin/sh\nexit 1\n' >hooks/$hook; done
chmod +x hooks/*
printf '[core]\nhooksPath = %s/hooks\nautocrlf = true\n[commit]\ngpgSign = true\n[diff]\nnoprefix = true\n' "$PWD" |
tee .gitconfig >git/config
echo '* eol=crlf' >git/attributes`)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "GIT_TEMPLATE_DIR", "GIT_DIR", "GIT_OBJECT_DIRECTORY"} {
		t.Setenv(name, operator.dir)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(operator.dir, ".gitconfig"))
	t.Setenv("GIT_CONFIG_PARAMETERS", "'core.autocrlf=true'")

	w := newWorld(t, "echo a >a")
	if got := w.checkout(w.base).sh("cat a"); got != "a" {
		t.Errorf("the checkout holds %q", got)
	}
	check(t, w.mirror.Push(t.Context(), w.remote(), w.work(w.base, "echo b >a").Head, "colony/1"))
}

func TestAnAgentsHooksAndFiltersNeverRunOnTheHost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "echo a >a")
	f := w.checkout(w.base)
	f.sh("echo '* filter=planted diff=planted' >.gitattributes; echo b >a")
	head := w.take(f, w.base).Head
	f.sh(`mkdir .git/hooks
printf '#!/bin/sh\ntouch %s/ran\n' "$HOME" |
tee .git/hooks/pre-push .git/hooks/reference-transaction >.git/hooks/post-checkout
chmod +x .git/hooks/*
for setting in core.fsmonitor filter.planted.smudge diff.planted.textconv; do
git config $setting "$PWD/.git/hooks/pre-push"; done`)

	bundle, err := os.ReadFile(filepath.Join(f.home, "work.bundle"))
	check(t, err)
	_, err = w.mirror.Accept(t.Context(), bundle, w.draft(w.base))
	check(t, err)
	_, err = w.mirror.Patch(t.Context(), w.base.Tree, head.Tree)
	check(t, err)
	w.checkout(head)
	check(t, w.mirror.Push(t.Context(), w.remote(), head, "colony/1"))
	if _, err := os.Stat(filepath.Join(f.home, "ran")); err == nil {
		t.Error("the agent's program ran")
	}
}

func TestTheSandboxsUserCanReadObjectsUnderAStrictUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	w := newWorld(t, "echo a >a")
	head := w.work(w.base, "echo b >b").Head
	_, err := w.mirror.Squash(t.Context(), w.work(head, "echo c >c").Head, w.draft(w.base))
	check(t, err)

	check(t, filepath.Walk(w.mirror.Objects(), func(path string, info fs.FileInfo, err error) error {
		if err == nil && (info.Mode()&0o006 != 0o004 || (info.IsDir() && info.Mode()&0o001 == 0)) {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
	info, err := os.Stat(w.mirrors.Dir)
	check(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the folder of mirrors has mode %s", info.Mode())
	}
}

func TestManyCanOpenANewMirrorAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	const workers = 4
	results := make(chan error)
	for range workers {
		go func() {
			mirror, err := w.mirrors.Open(t.Context(), 2)
			if err == nil {
				err = mirror.Fetch(t.Context(), w.remote())
			}
			results <- err
		}()
	}
	for range workers {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
}
