// Package local runs Colony's flows on a person's own checkout. It supplies a target in the
// place of GitHub; the phases, the store, the sandbox and the gateway are the same.
//
// Unless a person accepts a proposal for AGENTS.md, all that it does to the checkout is to read it and to add branches.
package local

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/ui/report"
)

// SettingsFile is where a checkout has its settings.
const SettingsFile = config.Path

// ErrNoTrunk means that nothing says which branch the others are merged into.
var ErrNoTrunk = errors.New("there is no main or master branch to compare with: name one with --base")

// Checkout is a person's working tree.
type Checkout struct {
	Dir    string
	gitDir string // that all of the repository's working trees share
}

// Find returns the checkout that a folder is in.
func Find(ctx context.Context, dir string) (Checkout, error) {
	out, err := Checkout{Dir: dir}.git(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	switch complaint := fmt.Sprint(err); {
	case errors.Is(err, exec.ErrNotFound):
		return Checkout{}, errors.New("git is not on PATH: install it")
	case strings.Contains(complaint, "not a git repository"):
		return Checkout{}, errors.New("this is not a git repository: change to one, or run `git init`")
	case strings.Contains(complaint, "dubious ownership"):
		return Checkout{}, errors.New("another user owns this repository: `git status` says how to trust it")
	case strings.Contains(complaint, "in a work tree"):
		return Checkout{}, errors.New("this is a git folder with no working tree: change to a checkout of it")
	}
	top, common, _ := strings.Cut(out, "\n")
	return Checkout{Dir: top, gitDir: common}, err
}

// git only reads: without the option, even `git status` would write the index.
func (c Checkout) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", c.Dir}, args...)...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		first, _, _ := strings.Cut(string(failure.Stderr), "\n")
		err = errors.New("git: " + strings.TrimPrefix(first, "fatal: "))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// DataDir is where, under Colony's data folder, the repository's runs are kept.
func (c Checkout) DataDir(under string) string {
	return filepath.Join(under, "local", fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.gitDir))))
}

// BacktestDir is where its backtests are kept.
func (c Checkout) BacktestDir(under string) string { return c.DataDir(under) + "-backtests" }

// Repo is the checkout as the store knows it. No repository on GitHub has such an ID.
func (c Checkout) Repo() run.Repo {
	if filepath.Base(c.gitDir) == ".git" { // so that all of its working trees agree
		return run.Repo{ID: repoID, Name: filepath.Base(filepath.Dir(c.gitDir))}
	}
	return run.Repo{ID: repoID, Name: filepath.Base(c.Dir)}
}

const repoID = math.MaxInt64

// Head pins the current branch or, on a detached head, the commit.
func (c Checkout) Head(ctx context.Context) (run.Pin, error) {
	sha, err := c.git(ctx, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	if err != nil {
		return run.Pin{}, errors.New("this repository has no commit yet: make one, so that there is something to build on")
	}
	name, err := c.git(ctx, "branch", "--show-current")
	return run.Pin{Name: cmp.Or(name, sha[:12]), SHA: sha}, err
}

// Pin finds a branch, a tag or a commit.
func (c Checkout) Pin(ctx context.Context, name string) (run.Pin, error) {
	for _, candidate := range []string{"refs/heads/" + name, name, "refs/remotes/origin/" + name} {
		if sha, err := c.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", candidate+"^{commit}"); err == nil {
			return run.Pin{Name: name, SHA: sha}, nil
		}
	}
	return run.Pin{}, fmt.Errorf("there is no branch %q: `git branch` lists them", name)
}

// Branches lists the local ones.
func (c Checkout) Branches(ctx context.Context) []string {
	names, _ := c.git(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/")
	return strings.Fields(names)
}

func (c Checkout) hasBranch(ctx context.Context, name string) bool {
	_, err := c.git(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+name)
	return err == nil
}

// contains reports whether a commit is in another's history.
func (c Checkout) contains(ctx context.Context, tip, commit string) bool {
	_, err := c.git(ctx, "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

// Commits lists those that follow one commit up to another, oldest first. Any that git has dropped are left out.
func (c Checkout) Commits(ctx context.Context, after, last string) (commits []report.Commit) {
	log, _ := c.git(ctx, "log", "--reverse", "--format=%H %s", "--end-of-options", after+".."+last, "--")
	for line := range strings.Lines(log) {
		sha, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits = append(commits, report.Commit{SHA: sha, Subject: subject})
	}
	return commits
}

// Trunk pins the branch that others are merged into:
// the one that the settings name, or the remote's default, or a usual one.
func (c Checkout) Trunk(ctx context.Context, configured string) (run.Pin, error) {
	if configured != "" {
		return c.Pin(ctx, configured)
	}
	remote, _ := c.git(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
	for _, name := range []string{strings.TrimPrefix(remote, "origin/"), "main", "master", "trunk", "develop"} {
		if pin, err := c.Pin(ctx, name); name != "" && err == nil {
			return pin, nil
		}
	}
	return run.Pin{}, ErrNoTrunk
}

// Uncommitted counts the files that differ from the last commit,
// but for Colony's settings and what is at one absolute path.
func (c Checkout) Uncommitted(ctx context.Context, except string) int {
	args := []string{"status", "--porcelain", "--untracked-files=all", "--", ":(top,exclude)" + SettingsFile}
	except, _ = filepath.EvalSymlinks(except)
	if inside, _ := filepath.Rel(c.Dir, except); filepath.IsLocal(inside) && inside != "." {
		args = append(args, ":(top,exclude,literal)"+inside)
	}
	changes, _ := c.git(ctx, args...)
	return len(slices.Collect(strings.Lines(changes)))
}

// Settings are the working tree's, committed or not.
func (c Checkout) Settings() ([]config.File, error) {
	content, err := os.ReadFile(filepath.Join(c.Dir, SettingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return []config.File{{Name: SettingsFile, Content: content}}, err
}

// Policy reads them.
func (c Checkout) Policy() (run.Policy, error) {
	files, err := c.Settings()
	if err != nil {
		return run.Policy{}, err
	}
	return config.Parse(files...)
}

// Files are the working tree's that git does not ignore.
func (c Checkout) Files(ctx context.Context) (fs.FS, error) {
	names, err := c.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	listed := listedFiles{FS: os.DirFS(c.Dir), index: fstest.MapFS{}}
	for name := range strings.SplitSeq(names, "\x00") {
		if name != "" {
			listed.index[strings.TrimSuffix(name, "/")] = &fstest.MapFile{}
		}
	}
	return listed, err
}

type listedFiles struct {
	fs.FS
	index fstest.MapFS // names only; it supplies the folders
}

func (l listedFiles) Open(name string) (fs.File, error) {
	if l.index[name] != nil {
		return l.FS.Open(name)
	}
	return l.index.Open(name)
}
