package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
)

type runner struct {
	session
	issue               int
	prd, resume, cancel string
	planOnly, openPull  bool
	resumption          local.Resumption
	specs               local.SpecBatch
	limits
}

func runCommand() *cobra.Command {
	r := &runner{}
	cmd := newCommand(`run ["PROMPT"]`, r.run(r.do))
	cmd.Args = r.checkArguments
	r.session.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&r.issue, "issue", 0, "")
	flags.StringVar(&r.prd, "from-prd", "", "")
	flags.BoolVar(&r.planOnly, "plan-only", false, "")
	choiceFlag(cmd, &r.resumption.Until, "until", run.Milestones())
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
	cmd.MarkFlagsMutuallyExclusive("issue", "from-prd", "resume", "cancel", "specs")
	cmd.MarkFlagsMutuallyExclusive("answer", "waive", "deliver", "budget")
	cmd.MarkFlagsMutuallyExclusive("plan-only", "until", "specs")
	cmd.MarkFlagsMutuallyExclusive("plan-only", "from-prd", "resume")
	cmd.MarkFlagsMutuallyExclusive("pr", "resume", "specs")
	return cmd
}

func (r *runner) checkArguments(cmd *cobra.Command, words []string) error {
	for needed, flags := range map[string][]string{
		"resume": {"answer", "waive", "deliver", "budget"},
		"specs":  {"max-specs", "max-hours", "max-budget", "max-tokens", "idle-timeout"},
	} {
		if i := slices.IndexFunc(flags, cmd.Flags().Changed); i >= 0 && !cmd.Flags().Changed(needed) {
			return fmt.Errorf("--%s goes with --%s", flags[i], needed)
		}
	}
	prompt, other := strings.Join(words, " "), r.issue != 0 || r.prd != "" || r.resume != "" || r.cancel != "" ||
		r.specs.Folder != ""
	switch {
	case r.issue < 0 || r.specs.MaxSpecs < 0 || r.specs.MaxTokens < 0 || r.specs.Idle < 0:
		return errors.New("a number cannot be below zero")
	case other == (local.TitleOf(prompt) != ""):
		return errors.New("give one of a prompt, --issue, --from-prd, --specs, --resume and --cancel")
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
	request.Local.SkipPlan, request.Local.OpenPull = r.prd != "", r.openPull
	outcome := "a new branch under " + r.policy.BranchPrefix
	if r.openPull {
		if err := r.checkPull(ctx, request); err != nil {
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
	return r.summarise(d)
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
	return request, err
}

// checkPull finds out before any spending whether a pull request could be opened, and would hold only Colony's work.
func (r *runner) checkPull(ctx context.Context, request run.Request) error {
	if err := r.needGitHub(ctx); err != nil {
		return err
	}
	return r.checkout.CheckPushed(ctx, r.options.Origin, request.Local.Pins[0])
}
