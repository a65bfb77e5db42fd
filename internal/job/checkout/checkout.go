// Package checkout makes a job's working trees, and runs commands in them, in the sandbox.
package checkout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

// Checkout is a working tree with the package cache that goes with it.
type Checkout struct {
	Dir   string
	Cache sandbox.Cache

	job       *job.Job
	root      string // the folder that holds all of it
	base      string // the template's files that Dir is laid over, if any
	readOnly  bool
	untouched bool // its tracked files are the commit's
	bare      bool // it is read-only, and has had files set aside for good
	finished  bool // it is ready for an agent to edit

	// These are for one that is to be a template.
	inputs   *inputs
	backdate bool
}

// At is the checkout in a folder, with a private layer over the repository's package cache.
func At(j *job.Job, dir string) *Checkout {
	cache := sandbox.Cache{Shared: SharedCache(j), Private: filepath.Join(dir, "cache")}
	c := &Checkout{Dir: filepath.Join(dir, "files"), Cache: cache, job: j, root: dir}
	if template, err := os.Readlink(filepath.Join(dir, baseLink)); err == nil {
		c.base = filepath.Join(template, "files")
	}
	return c
}

// Whole reports whether a checkout from an earlier job still has all that it stood on.
func (c *Checkout) Whole() bool {
	_, err := os.Stat(c.base)
	return c.base == "" || (err == nil && c.job.Sandbox.Layers(c.job.Run.Policy.Build.Image))
}

// Clear leaves an empty place for a checkout.
func (c *Checkout) Clear() (err error) {
	for _, name := range []string{c.Dir, c.Cache.Private, filepath.Join(c.root, baseLink)} {
		err = errors.Join(err, sandbox.RemoveAll(name))
	}
	c.base = ""
	return errors.Join(err, os.MkdirAll(c.root, 0o700))
}

// SharedCache is the repository's. What the operator's credentials fetched is kept from the runs that get none.
func SharedCache(j *job.Job) string {
	dir := job.Subfolder(j.Folders.Caches, j.Repo.ID)
	if j.Run.Work.Granted {
		return dir + ".granted"
	}
	return dir
}

// New is the place for a checkout that ends with the job.
func New(j *job.Job) (*Checkout, error) {
	dir, err := j.Folder("checkout")
	return At(j, dir), err
}

// Empty is a folder with no repository and no cache.
func Empty(j *job.Job) (*Checkout, error) {
	dir, err := j.Folder("empty")
	return &Checkout{Dir: dir, job: j}, err
}

// Fresh is a checkout that no agent has touched.
func Fresh(ctx context.Context, j *job.Job, commit vcs.Commit) (*Checkout, error) {
	c, err := New(j)
	if err != nil {
		return c, err
	}
	return c, c.fill(ctx, commit)
}

// ReadOnly shows the run's head to agents that must not change it.
// It is fresh, so that they read the commit and not what its author left lying about.
func ReadOnly(ctx context.Context, j *job.Job) (*Checkout, error) {
	c, err := New(j)
	if err != nil {
		return c, err
	}
	c.Cache, c.readOnly = sandbox.Cache{}, true
	return c, c.plain(ctx, j.Run.Work.Head)
}

// plain checks a commit out without setup.
func (c *Checkout) plain(ctx context.Context, commit vcs.Commit) error {
	key := plainKey(ctx, c.job)
	if key == "" {
		return c.fill(ctx, commit)
	}
	t, err := c.claim(ctx, key, commit, sharedTemplates(c.job))
	if t == nil && err == nil {
		t, err = c.plainTemplate(ctx, key, func(template) bool { return true })
	}
	if err != nil {
		return err
	}
	if !t.serves(ctx, c.job, key, commit) {
		return errors.Join(c.Clear(), c.fill(ctx, commit))
	}
	return c.from(ctx, t, commit)
}

// plainTemplate claims the default branch's, and makes a new one if there is none that will do.
func (c *Checkout) plainTemplate(ctx context.Context, key string, willDo func(template) bool) (*template, error) {
	j, trusted := c.job, c.job.Run.Work.Trusted
	unlock, err := j.Locks.Plain.Lock(ctx, j.Repo.ID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if t, err := c.claim(ctx, key, trusted, sharedTemplates(j)); err != nil || (t != nil && willDo(*t)) {
		return t, err
	}
	return c.makeTemplate(ctx, sharedTemplates(j), key, trusted, func(original *Checkout) (bool, error) {
		return true, original.fill(ctx, trusted)
	})
}

// Refresh makes the template without setup anew if the default branch has moved, so that no run waits for that.
func Refresh(ctx context.Context, j *job.Job) error {
	c, err := New(j)
	if key := plainKey(ctx, j); key != "" && err == nil {
		_, err = c.plainTemplate(ctx, key, func(t template) bool { return t.Commit == j.Run.Work.Trusted })
	}
	return err
}

// fill checks out a commit with its submodules and LFS objects. For agents that only read, LFS files stay pointers.
func (c *Checkout) fill(ctx context.Context, commit vcs.Commit) error {
	j := c.job
	if err := j.Mirror.Checkout(ctx, commit, c.Dir); err != nil {
		return err
	}
	if err := workspace.NameOrigin(c.Dir, j.Target.Address(ctx, j.Repo)); err != nil {
		return err
	}
	if c.untouched = true; c.backdate {
		if err := c.setTimesBack(ctx, commit); err != nil {
			return err
		}
	}
	for _, s := range j.Run.Work.FetchedSubmodules() {
		if err := c.fillSubmodule(ctx, commit, s); err != nil {
			return err
		}
	}
	if !j.Run.Work.LFS || c.readOnly {
		return nil
	}
	if err := errors.Join(fetchExtras(ctx, j), j.Mirror.EnableLFS(c.Dir)); err != nil {
		return err
	}
	return c.Git(ctx, workspace.ResetCommand(commit))
}

// setTimesBack spares every copy from reading its files again: git distrusts one that is as new as its index.
func (c *Checkout) setTimesBack(ctx context.Context, commit vcs.Commit) error {
	tree, err := c.job.Mirror.Tree(ctx, commit)
	if err != nil {
		return err
	}
	earlier := time.Now().Add(-time.Minute)
	for name := range tree.Files {
		_ = os.Chtimes(filepath.Join(c.Dir, name), time.Time{}, earlier) // failing that, git is only slower
	}
	return nil
}

// SetAside hides files and folders from the agent that is about to start. They are back before its work is taken.
func (c *Checkout) SetAside(ctx context.Context, names []string) error {
	if len(names) == 0 || c.bare {
		return nil
	}
	err := c.Git(ctx, workspace.SetAsideCommand(names))
	c.bare, c.untouched = c.readOnly && err == nil, false
	return err
}

// Git runs one of Colony's own git commands, in a box of its own.
func (c *Checkout) Git(ctx context.Context, command []string) error {
	writable := *c
	writable.readOnly, writable.Cache = false, sandbox.Cache{}
	return writable.Open(ctx, c.job.PackageAccess(), nil,
		func(b Box) error { return b.Git(ctx, "tidying the checkout", command) })
}
