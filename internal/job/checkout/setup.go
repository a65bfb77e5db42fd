package checkout

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/workspace"
)

// SetUp checks a commit out, with what setup makes of it. Setup runs only if it has not run on the same inputs.
func (c *Checkout) SetUp(ctx context.Context, commit vcs.Commit) (result evidence.GateResult, err error) {
	j, key := c.job, setUpKey(c.job)
	if result.Status = evidence.Passed; j.Run.Policy.Build.Setup == "" {
		return result, c.plain(ctx, commit)
	} else if key == "" {
		return c.install(ctx, commit)
	}
	t, err := c.claim(ctx, key, commit, sharedTemplates(j), ownTemplates(j))
	if t != nil {
		j.Logf("setup: not run again, since nothing that it read on %.7s has changed\n\n", t.Commit.SHA)
	} else if err == nil {
		t, err = c.makeTemplate(ctx, ownTemplates(j), key, commit, func(original *Checkout) (_ bool, err error) {
			result, err = original.install(ctx, commit)
			return result.Status == evidence.Passed, err
		})
	}
	if err != nil {
		return result, err
	}
	return result, c.from(ctx, t, commit)
}

// install runs setup. Credentials go only to the default branch's own, which then runs first:
// any other commit's scripts may be an agent's.
func (c *Checkout) install(ctx context.Context, commit vcs.Commit) (result evidence.GateResult, err error) {
	j := c.job
	first, granted := commit, j.Run.Work.Granted && j.Run.Flow != run.OnboardFlow // where the command is an agent's too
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

// HasTrusted reports whether the default branch has been set up for all runs, as it now is.
func HasTrusted(ctx context.Context, j *job.Job) bool {
	key := setUpKey(j)
	return key != "" && slices.ContainsFunc(templatesIn(sharedTemplates(j)),
		func(t template) bool { return t.serves(ctx, j, key, j.Run.Work.Trusted) })
}

// SetupReads reports whether what setup makes may depend on some edits, as when it also compiles.
func SetupReads(j *job.Job, edits []workspace.FileChange) bool {
	setup := j.Run.Policy.Build.Setup
	if setup == "" || len(edits) == 0 {
		return false
	}
	for _, t := range templatesIn(sharedTemplates(j)) {
		if t.Inputs != nil && t.Key == setUpKey(j) {
			return slices.ContainsFunc(edits, func(edit workspace.FileChange) bool { return t.Inputs.include(edit, setup) })
		}
	}
	return true
}

// Templated reports whether what setup makes can be used again.
func Templated(j *job.Job) bool { return setUpKey(j) != "" }

// SetUpTrusted has setup run on the default branch, for all runs to use. Where they cannot, it returns the checkout.
func SetUpTrusted(ctx context.Context, j *job.Job, setup func(*Checkout) error) (*Checkout, error) {
	install := func(c *Checkout) (bool, error) {
		if err := c.fill(ctx, j.Run.Work.Trusted); err != nil {
			return false, err
		}
		return true, setup(c)
	}
	c, err := New(j)
	if err != nil {
		return nil, err
	} else if !Templated(j) {
		_, err = install(c)
		return c, err
	}
	_, err = c.makeTemplate(ctx, sharedTemplates(j), setUpKey(j), j.Run.Work.Trusted, install)
	return nil, err
}

// ForEditing readies a checkout that has been set up for an agent: what setup left is kept out of its commits.
func (c *Checkout) ForEditing(ctx context.Context, commit vcs.Commit) error {
	if c.finished {
		return nil
	}
	return c.Git(ctx, workspace.AfterSetupCommand(commit))
}

// Reset returns the tracked files to a commit before a command, unless nothing can have touched them.
func (b Box) Reset(ctx context.Context, commit vcs.Commit) error {
	if b.checkout.untouched {
		b.checkout.untouched = false
		return nil
	}
	return b.Git(ctx, "resetting the checkout", workspace.ResetCommand(commit))
}

// RunSetup returns setup's result with the hosts that it reached.
func (c *Checkout) RunSetup(
	ctx context.Context, access gateway.Access, withCredentials bool,
) (result evidence.GateResult, hosts []string, err error) {
	setup := evidence.Gate{Name: "setup", Command: c.job.Run.Policy.Build.Setup}
	if setup.Command == "" {
		return evidence.GateResult{Gate: setup, Status: evidence.Passed}, nil, nil
	}
	c.untouched = false
	command := sandbox.Command{Args: []string{"sh", "-c", setup.Command}}
	if withCredentials {
		var revoke func() error
		if command.Env, revoke, err = credentials(ctx, c.job); err != nil {
			return result, nil, err
		}
		defer func() { err = errors.Join(err, revoke()) }()
		names := collect.Texts(command.Env, func(variable string) string { return strings.Split(variable, "=")[0] })
		command.Env = append(command.Env, sandbox.CredentialNames+"="+strings.Join(names, " "))
	}
	err = c.Open(ctx, access, nil, func(b Box) error {
		do := func() (err error) {
			result, err = b.logged(ctx, setup, command, nil)
			hosts = b.Session.Used()
			return err
		}
		if c.inputs == nil {
			return do()
		}
		return c.inputs.trace(ctx, b, c.Dir, do)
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
