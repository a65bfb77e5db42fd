package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
)

type runner struct {
	session
	issue               int
	prd, resume, cancel string
	planOnly, openPull  bool
	route               run.Route
	resumption          local.Resumption
	specs               local.SpecBatch
	limits
}

func runCommand() *cobra.Command {
	r := &runner{}
	cmd := newCommand(`run ["PROMPT"]`, r.run(r.do))
	cmd.Args = cobra.ArbitraryArgs
	r.session.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&r.issue, "issue", 0, "")
	flags.StringVar(&r.prd, "from-prd", "", "")
	flags.BoolVar(&r.planOnly, "plan-only", false, "")
	choiceFlag(cmd, &r.resumption.Until, "until", run.Milestones())
	choiceFlag(cmd, &r.route, "route", run.Routes())
	flags.BoolVar(&r.openPull, "pr", false, "")
	flags.StringVar(&r.resume, "resume", "", "")
	flags.StringVar(&r.resumption.Answer, "answer", "", "")
	flags.StringVar(&r.resumption.Waiver, "waive", "", "")
	flags.BoolVar(&r.resumption.Deliver, "deliver", false, "")
	moneyFlag(cmd, &r.resumption.Budget, "budget")
	flags.StringVar(&r.cancel, "cancel", "", "")
	flags.StringVar(&r.specs.Folder, "specs", "", "")
	flags.IntVarP(&r.specs.MaxSpecs, "max-specs", "n", 0, "")
	r.limits.addFlags(cmd, "max-budget")
	flags.Int64Var(&r.specs.MaxTokens, "max-tokens", 0, "")
	flags.DurationVar(&r.specs.Idle, "idle-timeout", 0, "")
	_ = cmd.MarkFlagDirname("specs") // the flag exists
	flags.BoolVar(&r.specs.Approve, "approve", false, "")
	oneOf(cmd, "each says what to work on, so give one of them", "issue", "from-prd", "resume", "cancel", "specs")
	requires(cmd, "resume", "answer", "waive", "deliver", "budget")
	requires(cmd, "specs", "approve", "max-specs", "max-hours", "max-budget", "max-tokens", "idle-timeout")
	oneOf(cmd, "give one now, and the other if the run stops again", "answer", "waive", "deliver", "budget")
	excludes(cmd, "a run goes on as it was first asked for", "resume", "plan-only", "pr", "route")
	excludes(cmd, "a run that is given up does nothing more", "cancel", "plan-only", "pr", "route", "until")
	excludes(cmd, "the file is the plan, so none is made", "from-prd", "plan-only")
	excludes(cmd, "each says where to stop, so give one of them", "plan-only", "until")
	excludes(cmd, "read the plans first, and then approve them", "plan-only", "approve")
	excludes(cmd, "each spec builds on the last, so none can be left half done; --plan-only stops each at its plan",
		"specs", "until")
	cmd.Args = cobra.MatchAll(cmd.Args, r.checkArguments)
	return cmd
}

func (r *runner) checkArguments(_ *cobra.Command, words []string) error {
	prompt, other := strings.Join(words, " "), r.issue != 0 || r.prd != "" || r.resume != "" || r.cancel != "" ||
		r.specs.Folder != ""
	switch {
	case r.issue < 0 || r.specs.MaxSpecs < 0 || r.specs.MaxTokens < 0 || r.specs.Idle < 0:
		return errors.New("a number cannot be below zero")
	case other == (local.TitleOf(prompt) != ""):
		return errors.New("give one of a prompt, --issue, --from-prd, --specs, --resume and --cancel")
	case r.prd != "" && r.route == run.PlannedRoute:
		return errors.New("--from-prd does not go with --route planned: the file is the plan, so none is made")
	case len(prompt) > local.MaxTask:
		return fmt.Errorf("a prompt may have %d KiB", local.MaxTask>>10)
	}
	return nil
}

func (r *runner) do(ctx context.Context, words []string) error {
	switch {
	case r.resume != "":
		return r.resumeRun(ctx)
	case r.cancel != "":
		return r.cancelRun(ctx)
	case r.specs.Folder != "":
		return r.workThroughSpecs(ctx)
	}
	request, err := r.task(ctx, r.issue, strings.Join(words, " "))
	if err == nil && r.prd != "" {
		request.Body, err = local.ReadTask(r.prd)
		request.Title = local.TitleOf(request.Body)
	}
	if err != nil {
		return err
	}
	request.Approval, request.Local.Until = r.planOnly, r.resumption.Until
	request.Local.SkipPlan, request.Local.OpenPull, request.Local.Route = r.prd != "", r.openPull, r.route
	outcome := "a new branch under " + r.policy.BranchPrefix
	if r.openPull {
		if err := r.checkPull(ctx, request.Base, request.Base); err != nil {
			return err
		}
		outcome += ", and a pull request on " + r.options.Origin.Repo.String()
	}
	if r.planOnly {
		outcome = "a plan"
	}
	if err := r.begin(ctx, intent{
		what: "Build: " + request.Title, from: request.Base, result: outcome, onto: r.policy.BranchPrefix,
	}); err != nil {
		return err
	}
	d, err := r.work(ctx, r.checkout.Repo(), run.BuildFlow, request)
	if err != nil {
		return err
	}
	return r.summarise(ctx, d)
}

// task is a request on the current commit, for an issue or else for a prompt.
func (b *session) task(ctx context.Context, issue int, prompt string) (run.Request, error) {
	request, err := b.checkout.Request(ctx)
	if request.Title, request.Body = local.TitleOf(prompt), prompt; err != nil || issue == 0 {
		return request, err
	}
	if err := b.needGitHub(ctx); err != nil {
		return request, err
	}
	read, err := b.options.Origin.Task(ctx, issue)
	request.Number, request.Title, request.Body = read.Number, read.Title, read.Body
	request.Comments, request.Withheld = read.Comments, read.Withheld
	return request, err
}

// checkPull finds out before any spending whether a pull request could be opened, and would hold only Colony's work.
// start is the local branch that the work will go on top of, and home the person's own.
func (b *session) checkPull(ctx context.Context, home, start string) error {
	if err := b.needGitHub(ctx); err != nil {
		return err
	}
	return b.readRuns(ctx, func(runs local.Runs) error { return runs.CheckPull(ctx, home, start) })
}

func (b *session) isOnGitHub(e store.Entry) bool {
	return e.Run.Request.Checkout().OpenPull || e.Change.Repo.ID != b.checkout.Repo().ID
}

// findRun finds one of the checkout's runs.
func (b *session) findRun(ctx context.Context, number string) (store.Entry, error) {
	id, err := runID(number)
	if err != nil {
		return store.Entry{}, err
	}
	var found store.Listed
	err = b.readRuns(ctx, func(runs local.Runs) (err error) {
		found, err = runs.Store.Listed(ctx, id)
		return err
	})
	if errors.Is(err, store.ErrNoRun) {
		err = fmt.Errorf("this checkout has no run %d: `colony status` lists them", id)
	}
	return found.Entry, err
}

// stopped finds one that has not ended.
func (r *runner) stopped(ctx context.Context, number string) (store.Entry, error) {
	found, err := r.findRun(ctx, number)
	if err == nil && found.Run.State.Ended() {
		err = fmt.Errorf("run %d has ended: `colony show %[1]d` says how", found.Run.ID)
	}
	return found, err
}

func (r *runner) cancelRun(ctx context.Context) error {
	earlier, err := r.stopped(ctx, r.cancel)
	if err == nil {
		err = r.start(ctx)
	}
	if err == nil {
		err = r.open.Cancel(ctx, earlier.Run.ID, "You gave it up.")
	}
	if err != nil {
		return err
	}
	r.print("Run %d is cancelled.", earlier.Run.ID)
	d, err := r.open.Reader().Run(ctx, earlier.Run.ID)
	if err != nil {
		return err
	}
	return r.result(d)
}

func (r *runner) resumeRun(ctx context.Context) error {
	earlier, err := r.stopped(ctx, r.resume)
	id, asked := earlier.Run.ID, earlier.Run.Request.Checkout()
	if err == nil && r.isOnGitHub(earlier) {
		err = r.needGitHub(ctx)
	}
	if err != nil {
		return err
	}
	if earlier.Run.Prepared() { // a run keeps the settings that it began with
		r.policy = earlier.Run.Policy
		r.policy.Budget = earlier.Run.Budget()
	}
	r.policy.Budget.PerRun = cmp.Or(r.resumption.Budget, r.policy.Budget.PerRun)
	what := fmt.Sprintf("Carry on with run %d, at %s: %s", id, earlier.Run.Phase, earlier.Run.Request.Title)
	if err := r.begin(ctx, intent{
		what: what, from: cmp.Or(earlier.Run.Request.Base, "the repository"), result: "as first asked", onto: asked.Onto,
	}); err != nil {
		return err
	}
	if err := r.open.Resume(ctx, id, r.resumption); err != nil {
		return fmt.Errorf("%w `colony show %d` says what can be done", err, id)
	}
	d, err := r.await(ctx, id)
	switch {
	case err != nil:
		return err
	case d.Flow == run.SpecFlow && d.Work.Proposal != nil:
		return r.saveSpec(d, cmp.Or(asked.Folder, specsFolder(r.checkout)))
	case d.Flow == run.OnboardFlow:
		return r.offerSettings(ctx, d)
	}
	return r.summarise(ctx, d)
}
