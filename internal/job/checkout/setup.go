package checkout

import (
	"context"
	"errors"
	"net/url"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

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
