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

type running struct {
	workbench
	issue               int
	prd, resume, cancel string
	planOnly, openPull  bool
	word                local.Word
	night               local.SpecBatch
	limits
}

func runCommand() *cobra.Command {
	r := &running{}
	cmd := &cobra.Command{
		Use:   `run ["PROMPT"]`,
		Short: "Plan, build, test and review something, onto a new branch",
		Long: `Build something on top of your last commit, in a copy of the repository. Your
files, index and current branch are never touched. Ctrl-C pauses the run.`,
		Example: `  colony run "Add a --json flag to the list command"
  colony run --issue 12 --pr
  colony run --plan-only "Replace the cache with an LRU"
  colony run --resume 7
  colony run --specs specs/ --max-hours 6 --max-budget 40`,
		Args: r.checkArguments,
		RunE: r.run(r.do),
	}
	r.workbench.addFlags(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&r.issue, "issue", 0, "build the issue with this `number` on GitHub")
	flags.StringVar(&r.prd, "from-prd", "", "build what this `file` describes, with no planning")
	flags.BoolVar(&r.planOnly, "plan-only", false, "stop at the plan")
	choiceFlag(cmd, &r.word.Until, "until", "pause once this `phase` is over", run.Milestones())
	flags.BoolVar(&r.openPull, "pr", false, "also open a pull request, with GH_TOKEN or gh's login")
	flags.StringVar(&r.resume, "resume", "", "carry on with the `run` of this number")
	flags.StringVar(&r.word.Answer, "answer", "", "with --resume: tell the agent this `text`")
	flags.StringVar(&r.word.Waiver, "waive", "", "with --resume: let the held changes through, for this `reason`")
	flags.BoolVar(&r.word.Deliver, "deliver", false, "with --resume: take the work as it is")
	moneyFlag(cmd, &r.word.Budget, "budget", "with --resume: the run's new cap in `dollars`")
	flags.StringVar(&r.cancel, "cancel", "", "give up the stopped `run` of this number")
	r.addSpecFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("issue", "from-prd", "resume", "cancel", "specs")
	cmd.MarkFlagsMutuallyExclusive("answer", "waive", "deliver", "budget")
	cmd.MarkFlagsMutuallyExclusive("plan-only", "until", "specs")
	cmd.MarkFlagsMutuallyExclusive("plan-only", "from-prd", "resume")
	cmd.MarkFlagsMutuallyExclusive("pr", "resume", "specs")
	return cmd
}

func (r *running) checkArguments(cmd *cobra.Command, words []string) error {
	for needed, flags := range map[string][]string{
		"resume": {"answer", "waive", "deliver", "budget"},
		"specs":  {"max-specs", "max-hours", "max-budget", "max-tokens", "idle-timeout"},
	} {
		if i := slices.IndexFunc(flags, cmd.Flags().Changed); i >= 0 && !cmd.Flags().Changed(needed) {
			return fmt.Errorf("--%s goes with --%s", flags[i], needed)
		}
	}
	prompt, other := strings.Join(words, " "), r.issue != 0 || r.prd != "" || r.resume != "" || r.cancel != "" || r.night.Folder != ""
	switch {
	case r.issue < 0 || r.night.MaxSpecs < 0 || r.night.MaxTokens < 0 || r.night.Idle < 0:
		return errors.New("a number cannot be below zero")
	case other == (local.TitleOf(prompt) != ""):
		return errors.New("give one of a prompt, --issue, --from-prd, --specs, --resume and --cancel")
	case len(prompt) > local.MaxTask:
		return fmt.Errorf("a prompt may have %d KiB", local.MaxTask>>10)
	}
	return nil
}

func (r *running) do(ctx context.Context, words []string) error {
	switch {
	case r.resume != "":
		return r.carryOn(ctx)
	case r.cancel != "":
		return r.giveUp(ctx)
	case r.night.Folder != "":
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
	request.Approval, request.Local.Until, request.Local.SkipPlan, request.Local.OpenPull = r.planOnly, r.word.Until, r.prd != "", r.openPull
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
	if err := r.begin(ctx, intent{what: "Build: " + request.Title, from: request.Base, result: outcome, onto: r.policy.BranchPrefix}); err != nil {
		return err
	}
	d, err := r.work(ctx, r.checkout.Repo(), run.BuildFlow, request)
	if err != nil {
		return err
	}
	return r.summarise(d)
}

// task is a request on the current commit, for an issue or else for a prompt.
func (b *workbench) task(ctx context.Context, issue int, prompt string) (run.Request, error) {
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
func (r *running) checkPull(ctx context.Context, request run.Request) error {
	if err := r.needGitHub(ctx); err != nil {
		return err
	}
	return r.checkout.CheckPushed(ctx, r.options.Origin, request.Local.Pins[0])
}
