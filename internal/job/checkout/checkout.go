// Package checkout makes a job's working trees, and runs commands in them, in the sandbox.
package checkout

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path/filepath"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

// Checkout is a working tree with the package cache that goes with it.
type Checkout struct {
	Dir       string
	Cache     sandbox.Cache
	Untouched bool // nothing has run in it

	job      *job.Job
	readOnly bool
}

// At is the checkout in a folder, with a private layer over the repository's package cache.
func At(j *job.Job, dir string) Checkout {
	cache := sandbox.Cache{Shared: SharedCache(j), Private: filepath.Join(dir, "cache")}
	return Checkout{Dir: filepath.Join(dir, "files"), Cache: cache, job: j}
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
func New(j *job.Job) (Checkout, error) {
	dir, err := j.Folder("checkout")
	return At(j, dir), err
}

// Empty is a folder with no repository and no cache.
func Empty(j *job.Job) (Checkout, error) {
	dir, err := j.Folder("empty")
	return Checkout{Dir: dir, job: j}, err
}

// Fresh is a checkout that no agent has touched.
func Fresh(ctx context.Context, j *job.Job, commit vcs.Commit) (Checkout, error) {
	c, err := New(j)
	if err != nil {
		return c, err
	}
	return c, c.fill(ctx, commit)
}

// ReadOnly shows the run's head to agents that must not change it.
// It is fresh, so that they read the commit and not what its author left lying about.
func ReadOnly(ctx context.Context, j *job.Job) (Checkout, error) {
	c, err := New(j)
	if err != nil {
		return c, err
	}
	c.Cache, c.readOnly = sandbox.Cache{}, true
	return c, c.fill(ctx, j.Run.Work.Head)
}

// fill checks out a commit with its submodules and LFS objects. For agents that only read, LFS files stay pointers.
func (c Checkout) fill(ctx context.Context, commit vcs.Commit) error {
	j := c.job
	if err := j.Mirror.Checkout(ctx, commit, c.Dir); err != nil {
		return err
	}
	for _, s := range j.Run.Work.FetchedSubmodules() {
		if err := c.fillSubmodule(ctx, commit, s); err != nil {
			return err
		}
	}
	if !j.Run.Work.LFS || c.readOnly {
		return nil
	}
	for _, base := range bases(j) {
		if err := j.Mirror.FetchLFS(ctx, func() (workspace.Remote, error) { return j.Origin(ctx) }, base); err != nil {
			return err
		}
	}
	return cmp.Or(j.Mirror.EnableLFS(c.Dir), c.Git(ctx, workspace.ResetCommand(commit)))
}

// Git runs one of Colony's own git commands, in a box of its own.
func (c Checkout) Git(ctx context.Context, command []string) error {
	return c.Open(ctx, c.job.PackageAccess(), nil,
		func(b Box) error { return b.Git(ctx, "tidying the checkout", command) })
}

// SetUp checks a commit out, and runs setup on it. Credentials go only to the default branch's own
// setup, which then runs first: any other commit's scripts may be an agent's.
func (c Checkout) SetUp(ctx context.Context, commit vcs.Commit) (result evidence.GateResult, err error) {
	j := c.job
	first, granted := commit, j.Run.Work.Granted && j.Run.Policy.Build.Setup != ""
	if granted {
		first = j.Run.Work.Trusted
	}
	if err := c.fill(ctx, first); err != nil {
		return result, err
	}
	if result, _, err = c.RunSetup(ctx, j.PackageAccess(), granted); err != nil || first == commit {
		return result, err
	}
	if err := c.Git(ctx, workspace.ResetCommand(commit)); err != nil {
		return result, err
	}
	result, _, err = c.RunSetup(ctx, j.PackageAccess(), false)
	return result, err
}

// RunSetup returns setup's result with the hosts that it reached.
func (c Checkout) RunSetup(
	ctx context.Context, access gateway.Access, withCredentials bool,
) (result evidence.GateResult, hosts []string, err error) {
	setup := evidence.Gate{Name: "setup", Command: c.job.Run.Policy.Build.Setup}
	if setup.Command == "" {
		return evidence.GateResult{Gate: setup, Status: evidence.Passed}, nil, nil
	}
	command := sandbox.Command{Args: []string{"sh", "-c", setup.Command}}
	if withCredentials {
		var revoke func() error
		if command.Env, revoke, err = credentials(ctx, c.job); err != nil {
			return result, nil, err
		}
		defer func() { err = errors.Join(err, revoke()) }()
	}
	err = c.Open(ctx, access, nil, func(b Box) error {
		result, err = b.logged(ctx, setup, command, nil)
		hosts = b.Session.Used()
		return err
	})
	return result, hosts, err
}

// credentials are variables, so that none of them is written to a disk.
func credentials(ctx context.Context, j *job.Job) (env []string, revoke func() error, err error) {
	for _, g := range j.RepoGrants() {
		if g.Name != "" {
			env = append(env, g.Name+"="+g.Value)
		}
	}
	if len(j.Siblings()) == 0 {
		return env, func() error { return nil }, nil
	}
	site, revoke, err := j.Target.SiblingToken(ctx, j.Repo, j.Siblings())
	if refusal, ok := errors.AsType[fault.Refusal](err); ok {
		return nil, nil, job.Halt(run.NotReady, "%v", refusal)
	}
	address, failed := url.Parse(site.URL)
	if err = errors.Join(err, failed); err != nil {
		return nil, nil, err
	}
	overHTTP := "url." + site.URL + ".insteadOf"
	return append(env, workspace.Settings(append(workspace.SignedIn(site),
		workspace.Setting{Key: overHTTP, Value: "git@" + address.Hostname() + ":"},
		workspace.Setting{Key: overHTTP, Value: "ssh://git@" + address.Hostname() + "/"})...)...), revoke, nil
}
