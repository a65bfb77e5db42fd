// Package gates runs a repository's gates and a spec's commands on a commit, and reuses the results that still stand.
package gates

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// What a gate is told.
const (
	baseVariable, changedVariable = "COLONY_BASE", "COLONY_CHANGED_FILES"
	changedFile                   = "changed-files"
)

// Runner runs one job's gates.
type Runner struct {
	*job.Job
	setUpAlready *checkout.Checkout // at the default branch's tip, for one more use
	onHead       *checkout.Checkout // for trials
	trying       bool               // there is another build to fall back on
}

// For lists the gates that a commit's change calls for. With no change to go by, that is all of them.
func (r *Runner) For(ctx context.Context, commit vcs.Commit) ([]evidence.Gate, error) {
	changed, err := r.ChangedBy(ctx, commit)
	if err != nil {
		return nil, err
	}
	return r.where(ctx, commit, func(g evidence.Gate) bool { return len(changed) == 0 || g.Concerns(changed) })
}

// where picks among the gates that Colony runs.
// They are the default branch's, so an older one may lack a gate's folder.
func (r *Runner) where(
	ctx context.Context, commit vcs.Commit, wanted func(evidence.Gate) bool,
) (_ []evidence.Gate, err error) {
	has := func(commit vcs.Commit, dir string) bool {
		tree, failed := r.Mirror.Tree(ctx, commit)
		if err = cmp.Or(err, failed); failed != nil {
			return false
		}
		_, missing := fs.Stat(tree, path.Clean(dir))
		return missing == nil
	}
	gates := collect.Filter(r.Run.Policy.Build.Gates, func(g evidence.Gate) bool {
		return !g.CI && wanted(g) &&
			(g.Dir == "" || has(commit, g.Dir) || has(r.Run.Work.MergeBase, g.Dir) || !has(r.Run.Work.Trusted, g.Dir))
	})
	return gates, err
}

// Measure returns the results of gates and criteria on a commit, or only setup's if that fails there.
// It runs every gate that has no stored result, also after a red one, so that one fix sees all that is wrong.
func (r *Runner) Measure(
	ctx context.Context, commit vcs.Commit, gates []evidence.Gate, criteria []evidence.Criterion,
) (evidence.Gates, evidence.Criteria, error) {
	return r.measure(ctx, commit, gates, criteria, false)
}

// measure lets trusted gates, which are the default branch's own on its own tip, leave their build caches for all runs.
func (r *Runner) measure(
	ctx context.Context, commit vcs.Commit, gates []evidence.Gate, criteria []evidence.Criterion, trusted bool,
) (evidence.Gates, evidence.Criteria, error) {
	results := make(evidence.Gates, len(gates))
	var toRun []int
	for i, g := range slices.Backward(gates) {
		known, err := r.known(ctx, commit, g)
		if err != nil {
			return nil, nil, err
		}
		// A build is run again for what follows it, which may need its files.
		serves := slices.ContainsFunc(toRun, func(later int) bool { return g.Serves(gates[later]) })
		if known == nil || serves || len(criteria) > 0 && g.MayLeaveFiles() {
			toRun = slices.Insert(toRun, 0, i)
		} else {
			results[i] = *known
			r.Logf("%s: %s, in an earlier run on the files of %.7s\n\n", g.Name, known.Describe(), commit.SHA)
		}
	}
	if len(toRun)+len(criteria) == 0 {
		return results, nil, nil
	}
	if trusted {
		if err := r.warmCache(ctx); err != nil {
			return nil, nil, err
		}
	}
	r.Logf("# On %.7s\n\n", commit.SHA)
	c, setup, err := r.setUp(ctx, commit)
	if err != nil || setup.Status != evidence.Passed {
		return evidence.Gates{setup}, nil, err
	}
	if commit == r.Run.Work.Head {
		r.onHead = c
	}
	if r.onHead == c || slices.ContainsFunc(gates, func(g evidence.Gate) bool { return g.Job != "" }) {
		if err := r.noteSetup(ctx, c, commit); err != nil {
			return nil, nil, err
		}
	}
	var turn jobTurn
	err = inTurn(ctx, r.Job, c, commit, toRun, func(b checkout.Box, command sandbox.Command, i int) (err error) {
		if results[i], err = turn.gate(ctx, b, gates[i], command); err != nil || !r.stands(commit, results[i]) {
			return err
		}
		return r.Store.SaveGateResult(ctx, r.key(commit, gates[i]), results[i])
	})
	if err != nil {
		return nil, nil, err
	}
	if trusted {
		if err := sandbox.ShareBuilds(c.Cache); err != nil { // which is only a saving
			r.Logf("keeping the build caches: %v\n\n", err)
		}
	}
	met, err := r.criteria(ctx, c, commit, criteria)
	return results, met, err
}

// A jobTurn is the workflow's job whose gates are running in a box.
type jobTurn string

// gate runs one. On GitHub each job has a machine of its own, so here it finds nothing that another has left.
func (t *jobTurn) gate(
	ctx context.Context, b checkout.Box, g evidence.Gate, command sandbox.Command,
) (evidence.GateResult, error) {
	if *t != "" && g.Job != "" && string(*t) != g.Job {
		if err := b.Clean(ctx); err != nil {
			return evidence.GateResult{}, err
		}
	}
	*t = cmp.Or(jobTurn(g.Job), *t)
	return b.Gate(ctx, g, command)
}

// noteSetup notes what setup has left in a checkout, which cleaning will not remove.
func (r *Runner) noteSetup(ctx context.Context, c *checkout.Checkout, commit vcs.Commit) error {
	if r.Run.Policy.Build.Setup == "" {
		return nil
	}
	return c.ForEditing(ctx, commit)
}

// setUp readies a commit for checks, in a checkout that no agent has touched.
func (r *Runner) setUp(ctx context.Context, commit vcs.Commit) (*checkout.Checkout, evidence.GateResult, error) {
	if c := r.setUpAlready; c != nil && commit == r.Run.Work.Trusted {
		r.setUpAlready = nil
		return c, evidence.GateResult{Status: evidence.Passed}, nil
	}
	c, err := checkout.New(r.Job)
	if err != nil {
		return c, evidence.GateResult{}, err
	}
	result, err := c.SetUp(ctx, commit)
	return c, result, err
}

// inTurn runs commands in one box. Each sees the commit, and not what setup or another made of it.
func inTurn[T any](
	ctx context.Context, j *job.Job, c *checkout.Checkout, commit vcs.Commit,
	items []T, do func(checkout.Box, sandbox.Command, T) error,
) error {
	if len(items) == 0 {
		return nil
	}
	return inBox(ctx, j, c, commit, func(b checkout.Box, command sandbox.Command) error {
		for _, item := range items {
			if err := b.Reset(ctx, commit); err != nil {
				return err
			}
			if err := do(b, command, item); err != nil {
				return err
			}
		}
		return nil
	})
}

// inBox opens one for a commit's gates, and gives the variables and services that each is to have.
func inBox(
	ctx context.Context, j *job.Job, c *checkout.Checkout, commit vcs.Commit, do func(checkout.Box, sandbox.Command) error,
) error {
	changed, err := j.ChangedBy(ctx, commit)
	if err != nil {
		return err
	}
	list := job.File{Name: changedFile, Content: []byte(strings.Join(append(changed, ""), "\n"))}
	return c.Open(ctx, j.PackageAccess(), []job.File{list}, func(b checkout.Box) error {
		env := []string{baseVariable + "=" + j.Run.Work.MergeBase.SHA, changedVariable + "=" + path.Join(b.Home, changedFile)}
		return do(b, sandbox.Command{Env: env, Services: b.Services()})
	})
}

// stands reports whether a result can be used again. Red on a change cannot: a second run is how a flaky gate shows.
func (r *Runner) stands(commit vcs.Commit, result evidence.GateResult) bool {
	return result.Status == evidence.Passed || (commit.Tree == r.Run.Work.MergeBase.Tree && !CouldNotRun(result))
}

// reach names all that a gate can use besides its commit and its build.
func (r *Runner) reach() []string {
	reach := append([]string{string(r.Sandbox.Kind()), r.Sandbox.Installed()}, r.Run.Policy.AllowedHosts...)
	for _, s := range r.Run.Work.FetchedSubmodules() {
		reach = append(reach, "submodule "+s.Path)
	}
	for _, grant := range r.RepoGrants() {
		if r.Run.Work.Granted {
			reach = append(reach, "grant "+grant.Name+grant.Sibling)
		}
	}
	return reach
}

func (r *Runner) key(commit vcs.Commit, g evidence.Gate) record.GateKey {
	return record.GateKey{
		RepoID: r.Repo.ID, Tree: commit.Tree, Gate: g, Checks: r.Run.Policy.Build, Reach: r.reach(),
		Base: r.Run.Work.MergeBase.SHA,
	}
}

// known returns a gate's stored result, or nil if it must run.
func (r *Runner) known(ctx context.Context, commit vcs.Commit, g evidence.Gate) (*evidence.GateResult, error) {
	result, sameBase, err := r.Store.GateResult(ctx, r.key(commit, g))
	firstAsked := r.Run.Phase == run.PreparePhase || (len(g.Paths) > 0 && r.Run.Work.Verification == nil)
	switch {
	case result == nil || !r.stands(commit, *result):
		return nil, err
	case firstAsked && result.Against(evidence.Gates{*result}).Status == evidence.Unverified:
		return nil, nil // a red gate that no test explains may be this machine's fault, and fixed by now
	case sameBase:
	case strings.Contains(g.Command, "COLONY_") || r.Mirror.Mentions(ctx, commit, baseVariable, changedVariable):
		return nil, nil // it may have checked only what differed from that other base
	}
	return result, nil
}

// Forget has setup and the gates run again, here and in the next build.
func (r *Runner) Forget(ctx context.Context) error {
	err := errors.Join(checkout.Forget(ctx, r.Job), r.Store.ForgetGateResults(ctx, r.Repo.ID))
	for _, name := range []string{"warm", "ready", "settled", "settled-aside"} {
		err = errors.Join(err, os.RemoveAll(r.mark(name)))
	}
	return err
}

// CriteriaOnBase runs a spec's commands on the base commit.
func (r *Runner) CriteriaOnBase(ctx context.Context, s run.Spec) (evidence.Criteria, error) {
	if len(s.Commands()) == 0 {
		return nil, nil
	}
	c, setup, err := r.setUp(ctx, r.Run.Work.MergeBase)
	if err != nil {
		return nil, err
	}
	if setup.Status != evidence.Passed {
		return nil, r.setupFailure(setup)
	}
	return r.criteria(ctx, c, r.Run.Work.MergeBase, s.Commands())
}

func (r *Runner) criteria(
	ctx context.Context, c *checkout.Checkout, commit vcs.Commit, criteria []evidence.Criterion,
) (results evidence.Criteria, err error) {
	err = inTurn(ctx, r.Job, c, commit, criteria, func(b checkout.Box, cmd sandbox.Command, c evidence.Criterion) error {
		var stdout, stderr checkout.Output
		cmd.Args, cmd.Stdout, cmd.Stderr = []string{"sh", "-c", c.Command}, &stdout, &stderr
		code, stopped, err := b.Shell(ctx, cmd, 0)
		printed := stdout.String() + stderr.String()
		result := evidence.CriterionResult{Criterion: c, Output: markup.Cut(r.Redact(printed), 3000)}
		switch {
		case stopped != nil:
			result.Got = stopped.Error()
		case stdout.Overflowed && c.Expectation != "":
			result.Got = "it printed too much to be judged"
		case code == 0 && testoutput.RanNoTest(printed):
			result.Got = "it ran no test"
		default:
			result.Holds, result.Got = spec.Holds(c, code, stdout.String(), stderr.String())
		}
		results = append(results, result)
		return err
	})
	return results, err
}
