package phase

import (
	"context"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

// SetupGrant is something that the operator gives some repositories' setup: a secret, or a sibling to read.
type SetupGrant struct {
	To          string // owner/name, or owner/*
	Name, Value string
	Sibling     string // owner/name
}

func (a *attempt) grants() []SetupGrant {
	return slices.DeleteFunc(slices.Clone(a.Grants), func(g SetupGrant) bool {
		matches, _ := path.Match(strings.ToLower(g.To), strings.ToLower(a.change.Repo.String()))
		return !matches
	})
}

// checkGrants decides whether the run gets its repository's. What setup fetches can end up
// in a pull request, so a public repository gets none, and nor does code from a fork.
func (a *attempt) checkGrants(ctx context.Context) (err error) {
	if work := &a.run.Work; len(a.grants()) > 0 && !work.Fork {
		work.Granted, err = a.Neighbours.IsPrivate(ctx, a.change.Repo)
	}
	return err
}

// confirmGrants stops a run whose caches and submodules hold private code, if its repository has been made public since.
func (a *attempt) confirmGrants(ctx context.Context) error {
	if !a.run.Work.Granted || a.run.Phase == run.PreparePhase {
		return nil
	}
	private, err := a.Neighbours.IsPrivate(ctx, a.change.Repo)
	if err == nil && !private {
		return earlyError{run.Withdrawn{Unusable: true, Reason: "The repository was made public during a run that had private dependencies. Ask again for one without them."}}
	}
	return err
}

// siblings lists the repositories that the run may read.
func (a *attempt) siblings() (names []string) {
	for _, g := range a.grants() {
		if g.Sibling != "" && a.run.Work.Granted {
			names = append(names, g.Sibling)
		}
	}
	return names
}

// setUpFresh readies a commit for checks, in a checkout that no agent has touched.
func (a *attempt) setUpFresh(ctx context.Context, commit run.Commit) (checkout, evidence.GateResult, error) {
	if c := a.setUpAlready; c != nil && commit == a.run.Work.Trusted {
		a.setUpAlready = nil
		return *c, evidence.GateResult{Status: evidence.Passed}, nil
	}
	c, err := a.emptyCheckout()
	if err != nil {
		return c, evidence.GateResult{}, err
	}
	result, err := a.setUp(ctx, c, commit)
	return c, result, err
}

// setUp checks a commit out, and runs setup on it. Credentials go only to the default branch's own
// setup, which then runs first: any other commit's scripts may be an agent's.
func (a *attempt) setUp(ctx context.Context, c checkout, commit run.Commit) (result evidence.GateResult, err error) {
	first, granted := commit, a.run.Work.Granted && a.run.Policy.Build.Setup != ""
	if granted {
		first = a.run.Work.Trusted
	}
	if err := a.checkOut(ctx, c, first); err != nil {
		return result, err
	}
	if result, _, err = a.runSetup(ctx, c, a.packageAccess(), granted); err != nil || first == commit {
		return result, err
	}
	if err := a.tidy(ctx, c, workspace.ResetCommand(commit)); err != nil {
		return result, err
	}
	result, _, err = a.runSetup(ctx, c, a.packageAccess(), false)
	return result, err
}

// runSetup returns setup's result with the hosts that it reached.
func (a *attempt) runSetup(ctx context.Context, c checkout, access gateway.Access, trusted bool) (result evidence.GateResult, hosts []string, err error) {
	setup := evidence.Gate{Name: "setup", Command: a.run.Policy.Build.Setup}
	if setup.Command == "" {
		return evidence.GateResult{Gate: setup, Status: evidence.Passed}, nil, nil
	}
	var command sandbox.Command
	if trusted && a.run.Work.Granted {
		var revoke func() error
		if command.Env, revoke, err = a.credentials(ctx); err != nil {
			return result, nil, err
		}
		defer func() { err = errors.Join(err, revoke()) }()
	}
	err = a.inBox(ctx, c, access, nil, func(b box) error {
		result, err = a.runGate(ctx, b, setup, command, false)
		hosts = b.session.Used()
		return err
	})
	return result, hosts, err
}

// credentials are variables, so that none of them is written to a disk.
func (a *attempt) credentials(ctx context.Context) (env []string, revoke func() error, err error) {
	revoke = func() error { return nil }
	for _, g := range a.grants() {
		if g.Name != "" {
			env = append(env, g.Name+"="+g.Value)
		}
	}
	if len(a.siblings()) == 0 {
		return env, revoke, nil
	}
	site, revoke, err := a.Neighbours.Lend(ctx, a.change.Repo, a.siblings())
	if refusal, ok := errors.AsType[run.Refusal](err); ok {
		return nil, nil, halt(run.NotReady, "%v", refusal)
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
