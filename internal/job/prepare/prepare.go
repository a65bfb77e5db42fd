// Package prepare freezes the settings and the commits that a run stands on, and finds out what would make
// spending pointless before anything is spent. A checkup is its dry run.
package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/job/gates"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/job/push"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/suggest"
	"colony.example/colony/internal/workspace"
)

// preparation fills in a run's policy and base, one step at a time.
type preparation struct {
	*job.Job
	gates    *gates.Runner
	builds   []evidence.Build // to choose from, unless the policy is frozen
	branches map[string]vcs.Commit
	fetched  func() (map[string]vcs.Commit, error)
}

// begin fetches while the settings are read. end stops that if it was not wanted after all.
func begin(ctx context.Context, j *job.Job) (p *preparation, end func()) {
	ctx, stop := context.WithCancel(ctx)
	p = &preparation{Job: j, gates: &gates.Runner{Job: j}}
	p.fetched = sync.OnceValues(func() (branches map[string]vcs.Commit, err error) {
		err = panics.Catch(func() (err error) {
			branches, err = j.Fetch(ctx)
			return err
		})
		return branches, err
	})
	go p.fetched() //nolint:errcheck // trust asks for the result
	return p, func() {
		stop()
		_, _ = p.fetched()
	}
}

// Run fills in the policy and the base of the job's run.
func Run(ctx context.Context, j *job.Job) error {
	work := &j.Run.Work
	work.Base = run.Base{Discussion: work.Discussion, Spec: work.Spec, Description: work.Description}
	p, end := begin(ctx, j)
	defer end()
	steps := []func(context.Context) error{p.readSettings, p.trust, p.findAuthor}
	switch {
	case j.Run.Flow.OpensPull():
		steps = append(steps, p.standOnBase, p.refuseDuplicate, p.lintSpec, p.checkPush, p.findExtras,
			p.measureBase, p.trySpec, p.read, p.takeOver)
	case j.Run.Flow == run.OnboardFlow:
		steps = append(steps, p.refuseDuplicate, p.checkPush, p.findExtras, p.settle, p.findUnready)
	case j.Run.Flow.OnPull():
		steps = append(steps, p.standOnPull, p.read, p.checkPush, p.findExtras, p.measureBase)
	default:
		steps = append(steps, p.standOnBase, p.read, p.takeOver)
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// ForTrials readies a job that is no run's to try gates on the default branch's tip, and on what is laid over it.
func ForTrials(ctx context.Context, j *job.Job) (*gates.Runner, error) {
	p, end := begin(ctx, j)
	defer end()
	for _, step := range []func(context.Context) error{p.readSettings, p.trust, p.findExtras, p.settle} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	j.Run.Work.Head = j.Run.Work.Trusted
	_, err := p.gates.FirstBaseline(ctx, nil)
	return p.gates, err
}

// frozen reports whether the run has been prepared before, and so keeps its policy.
func (p *preparation) frozen() bool { return p.Run.Work.Overtaken > 0 || p.Run.Work.Stale }

func (p *preparation) readSettings(ctx context.Context) error {
	if p.frozen() {
		return nil
	}
	files, err := p.Target.Settings(ctx, p.Repo)
	if err != nil {
		return err
	}
	if p.Run.Policy, err = config.Parse(files...); err != nil {
		return job.Halt(run.NotReady, "The settings have an error.\n%s", markup.Fence(err.Error(), ""))
	}
	p.Run.Policy.Timeouts.Idle = cmp.Or(p.Run.Request.Checkout().Idle, p.Run.Policy.Timeouts.Idle)
	p.Run.Policy.Route = cmp.Or(p.Run.Request.Checkout().Route, p.Run.Policy.Route)
	if !p.Run.Flow.CallsAgents() {
		return nil
	}
	return call.CheckRunners(ctx, p.Job)
}

// trust stands the run on the default branch, and completes its policy from there.
func (p *preparation) trust(ctx context.Context) error {
	name, err := p.Target.DefaultBranch(ctx, p.Repo)
	if err != nil {
		return err
	}
	if p.branches, err = p.fetched(); err != nil {
		return err
	}
	tip, exists := p.branches[name]
	if !exists {
		return job.Halt(run.NotReady, "The repository is empty: `%s` has no commit to build on.", name)
	}
	work := &p.Run.Work
	work.BaseBranch, work.Trusted, work.MergeBase, work.Start = name, tip, tip, tip

	tree, err := p.Mirror.Tree(ctx, tip)
	if err != nil || p.frozen() {
		return err
	}
	if err := instructions.CheckOverrides(tree); err != nil {
		return job.Halt(run.NotReady, "%v.", err)
	}
	subjects, err := p.Mirror.Subjects(ctx, tip)
	p.builds = detect.Candidates(p.Run.Policy.Build, tree)
	p.Run.Policy.Build = p.builds[0]
	p.Run.Policy.Convention = convention.Detect(subjects, tree)
	return err
}

func (p *preparation) findAuthor(ctx context.Context) (err error) {
	p.Run.Work.Author, err = p.Target.Author(ctx, p.Repo)
	return err
}

// standOnBase moves the run from the default branch to the top of its stack,
// or to the one that the request or the settings name.
func (p *preparation) standOnBase(ctx context.Context) (err error) {
	work, top := &p.Run.Work, ""
	if p.Run.Request.Checkout().Stacked {
		if top, err = p.Target.StackTop(ctx, p.Run); err != nil {
			return err
		}
	}
	name := cmp.Or(top, p.Run.Request.Base, p.Run.Policy.Base, work.BaseBranch)
	tip, exists := p.branches[name]
	if !exists {
		nearest := suggest.Nearest(name, slices.Sorted(maps.Keys(p.branches)))
		return job.Halt(run.NotReady, "There is no branch %s to build on. The nearest is %s.",
			p.Text.Code(name, 200), p.Text.Code(nearest, 200))
	}
	work.BaseBranch, work.MergeBase, work.Start, work.SideBranch = name, tip, tip, top == "" && name != work.BaseBranch
	return nil
}

// How much a run is told of the tasks before it.
const maxHandovers, maxHandover = 10, 2000

// takeOver reads what the earlier tasks of the run's batch have left for it.
func (p *preparation) takeOver(ctx context.Context) error {
	if !p.Run.InSeries() {
		return nil
	}
	series, err := p.Store.Series(ctx, p.Repo.ID, p.Run)
	var left []run.Handover
	for _, earlier := range series {
		if h, ok := earlier.Handover(); ok {
			h.Notes = markup.Cut(p.Redact(h.Notes), maxHandover)
			left = append(left, h)
		}
	}
	p.Run.Work.Earlier = left[max(len(left)-maxHandovers, 0):]
	return err
}

func (p *preparation) refuseDuplicate(ctx context.Context) error {
	return push.RefuseDuplicate(ctx, p.Job, p.branches, "")
}

// checkPush finds what would make the run's push impossible, and whether its commits must be signed.
func (p *preparation) checkPush(ctx context.Context) error {
	work := &p.Run.Work
	if !p.Run.MayPush() && !p.Run.Flow.Branches() || work.Fork {
		return nil
	}
	lacking, err := p.Target.LackingPermissions(ctx, p.Repo)
	for _, needed := range []string{"contents: write", "pull_requests: write", "checks: write"} {
		if slices.Contains(lacking, needed) {
			return job.Halt(run.NotReady, "The App's installation lacks the permission `%s`, "+
				"so Colony could not deliver any work. An owner can grant it.", needed)
		}
	}
	if err != nil {
		return err
	}
	planned := pr.PlannedPush{
		Branch: work.Branch, Merges: work.Merging(), Email: work.Author.Email, Message: naming.TitleMessage(p.Job),
	}
	if planned.Creates = p.Run.Flow.Branches(); planned.Creates {
		planned.Branch = naming.Branch(p.Job, p.branches)
	}
	rules, err := p.Target.PushRules(ctx, p.Repo, planned.Branch)
	if err != nil {
		return err
	}
	onBase, err := p.Target.Rules(ctx, p.Repo, work.BaseBranch)
	if err != nil {
		return err
	}
	planned.Signed = onBase.Signatures || rules.Signatures
	if obstacle := rules.Obstacle(planned); obstacle != "" {
		return job.Halt(run.NotReady, "%s", obstacle)
	}
	if work.Signed, work.MessageRules = planned.Signed, rules.Messages; !work.Signed {
		return nil
	}
	return push.TrySigning(ctx, p.Job)
}

// checkGrants decides whether the run gets its repository's. What setup fetches can end up
// in a pull request, so a public repository gets none, and nor does code from a fork.
func (p *preparation) checkGrants(ctx context.Context) (err error) {
	if len(p.RepoGrants()) > 0 && !p.Run.Work.Fork {
		p.Run.Work.Granted, err = p.Target.IsPrivate(ctx, p.Repo)
	}
	return err
}

func (p *preparation) findExtras(ctx context.Context) error {
	if err := p.checkGrants(ctx); err != nil {
		return err
	}
	return checkout.FindExtras(ctx, p.Job)
}

func (p *preparation) lintSpec(ctx context.Context) error {
	if p.Run.Work.Carried != nil { // it is frozen, with what the plan added
		return nil
	}
	written := p.IssueSpec(ctx)
	if err := written.Err(); err != nil {
		return job.Halt(run.BadSpec, "%s", markup.Fence(err.Error(), ""))
	}
	p.Run.Work.Spec = spec.Freeze(written)
	return nil
}

func (p *preparation) trySpec(ctx context.Context) (err error) {
	s := &p.Run.Work.Spec
	if s.OnBase, err = p.gates.CriteriaOnBase(ctx, *s); err == nil && s.AsksNothing() && p.Run.Work.Carried == nil {
		return job.Halt(run.BadSpec, "%s Add one that fails today.", run.HoldsAlready)
	}
	return err
}

func (p *preparation) measureBase(ctx context.Context) error {
	if p.Run.OnlyMerges() {
		return nil
	} else if err := p.settle(ctx); err != nil {
		return err
	}
	return p.gates.Ready(ctx)
}

func (p *preparation) settle(ctx context.Context) error {
	if p.frozen() {
		return nil
	}
	return p.gates.Settle(ctx, p.builds)
}

func (p *preparation) findUnready(ctx context.Context) (err error) {
	p.Run.Work.Unready, err = p.gates.Unready(ctx)
	return err
}

// standOnPull moves the run from the default branch to its pull request.
func (p *preparation) standOnPull(ctx context.Context) error {
	facts, err := p.Target.PullFacts(ctx, p.Repo, p.Number)
	switch {
	case err != nil:
	case !facts.Open:
		err = job.Withdraw("The pull request is no longer open.")
	case p.Run.Flow.Merges():
		_, err = p.CheckMerge(ctx, facts, false)
	}
	if err != nil {
		return err
	}
	work := &p.Run.Work
	fromDefault := !facts.Fork && facts.Branch == work.BaseBranch
	work.BaseBranch, work.Branch, work.Fork = facts.Base, facts.Branch, facts.Fork
	if work.Start = p.branches[facts.Branch]; facts.Fork || work.Start.SHA != facts.Head {
		if work.Start, err = p.FetchPull(ctx); err != nil {
			return err
		}
	}
	tip, exists := p.branches[facts.Base]
	switch {
	case !exists:
		return fmt.Errorf("the base branch %s is gone", facts.Base)
	case work.Start.SHA != facts.Head: // GitHub moves the ref a moment after the branch
		return fmt.Errorf("the head is %.7s, and GitHub served %.7s", facts.Head, work.Start.SHA)
	case fromDefault && p.Run.MayPush() && p.Run.Request.Checkout().Onto == "":
		return job.Conclude(run.Impossible, "This pull request is from the default branch, to which Colony never pushes.")
	}
	if work.MergeBase, err = p.Mirror.MergeBase(ctx, tip, work.Start); err != nil {
		return fmt.Errorf("finding where the branch left %s: %w", facts.Base, err)
	}
	err = p.Mirror.CheckSize(ctx, work.MergeBase, work.Start)
	if reason, ok := errors.AsType[*workspace.UnfitError](err); ok {
		return job.Conclude(run.Impossible, "This pull request is too large for Colony: %v.", reason)
	} else if err == nil {
		err = p.recall(ctx)
	}
	// A sync's merge base comes last, since an earlier GO is about the one that it replaces.
	switch {
	case err != nil || p.Run.Flow != run.SyncFlow:
		return err
	case work.MergeBase == tip:
		return job.Conclude(run.NothingToDo, "The branch is up to date with `%s`.", facts.Base)
	case work.Fork:
		return job.Conclude(run.Impossible,
			"Colony cannot push to a fork, and a merge does not fit in a patch. Its author can merge `%s` in.", facts.Base)
	}
	work.MergeBase, work.Incoming = tip, tip
	return nil
}

// recall carries over what earlier runs have settled about the pull request.
func (p *preparation) recall(ctx context.Context) error {
	work := &p.Run.Work
	pull, err := p.Store.Pull(ctx, p.Repo.ID, p.Number)
	if err != nil || pull == nil {
		return err
	}
	work.StartApproved = pull.Approved == evidence.Subject{Tree: work.Start.Tree, MergeBase: work.MergeBase.SHA}
	if work.AllOwn = pull.Own && !pull.Reworked; p.Run.PostsReview() && pull.Reviewed != nil && !p.Run.OnlyMerges() {
		work.LastReview = pull.Reviewed
	}
	if p.frozen() {
		return nil
	}
	work.Answered, work.Description = pull.Answered, pull.Description
	if pull.Origin == 0 {
		return nil
	}
	build, err := p.Store.Run(ctx, pull.Origin)
	work.Spec = *cmp.Or(pull.Spec, &build.Work.Spec)
	work.Spec.ByAgent = p.IssueSpec(ctx).Unwritten()
	return err
}
