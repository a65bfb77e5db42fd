package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
)

type auto struct {
	backlogSession
	limits
	rounds                         int
	proposeOnly, noConfirm, resume bool
}

func autoCommand() *cobra.Command {
	a := &auto{}
	cmd := newCommand("auto", a.run(a.loop))
	cmd.Args = cobra.MatchAll(cmd.Args, a.checkRounds)
	a.backlogSession.addFlags(cmd)
	a.addWorkFlags(cmd)
	a.limits.addFlags(cmd, "max-budget")
	cmd.Flags().IntVar(&a.rounds, "loop", 1, "")
	cmd.Flags().BoolVar(&a.proposeOnly, "propose-only", false, "")
	cmd.Flags().BoolVar(&a.noConfirm, "no-confirm", false, "")
	cmd.Flags().BoolVar(&a.resume, "resume-loop", false, "")
	cmd.MarkFlagsMutuallyExclusive("propose-only", "no-confirm", "resume-loop")
	for _, limit := range []string{"loop", "max-budget", "max-hours"} {
		cmd.MarkFlagsMutuallyExclusive("resume-loop", limit)
	}
	return cmd
}

func (a *auto) checkRounds(*cobra.Command, []string) error {
	if a.rounds < 1 {
		return errors.New("--loop must be at least 1")
	}
	return nil
}

func (a *auto) loop(ctx context.Context, _ []string) error {
	id, err := a.startLoop(ctx)
	if err != nil {
		return err
	}
	report, err := a.followBatch(ctx, id)
	if err != nil {
		return err
	}
	a.say("The loop %s after %d of %s, and has spent %s of %s.", report.Ended, report.Rounds,
		words.Count(report.MaxRounds, "round"), report.Spent, report.MaxCost)
	if a.server == nil {
		if err := a.listProposals(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	stuck := func(it item) bool { return it.Flow == run.ProposeFlow && it.State == run.Blocked }
	switch {
	case report.Ended == backlog.Interrupted:
		a.print("To carry on:\n  %s", a.again("colony auto --resume-loop"+a.where()))
	case report.Ended != backlog.OutOfMoney && slices.ContainsFunc(report.Runs, stuck):
		return errors.New("a proposal could not be made")
	}
	return a.verdict(report)
}

// listProposals names those that wait for the person's word, since a checkout has no issues to show them on.
func (a *auto) listProposals(ctx context.Context) error {
	unfinished, err := a.store.Unfinished(ctx, a.repo.ID)
	for _, e := range unfinished {
		if e.Run.Cause == run.AwaitingApproval {
			a.print("\nProposed: %s", markup.OneLine(e.Run.Request.Title))
			a.quote(e.Run.Request.Body)
			a.print("To build it:\n  %s", a.again(fmt.Sprint("colony run --resume ", e.Run.ID)))
		}
	}
	return err
}

func (a *auto) startLoop(ctx context.Context) (int64, error) {
	if err := a.needRepo(); err != nil {
		return 0, err
	}
	if a.resume {
		return a.resumeLoop(ctx)
	}
	if a.server != nil {
		files, err := a.server.GitHub.Settings(ctx, a.repo)
		if err != nil {
			return 0, err
		}
		if a.policy, err = config.Parse(files...); err != nil {
			return 0, fmt.Errorf("the repository's settings have an error\n%w", err)
		}
	}
	loop := a.batch(a.policy.Budget)
	switch loop.MaxRounds = a.rounds; {
	case a.noConfirm:
		loop.Consent = run.Unasked
	case a.proposeOnly || (a.server == nil && !a.interactive() && !a.policy.AutoApprove): // nobody is there to ask
		loop.Consent = run.ProposeOnly
	}
	what := "Propose the next piece of work, in up to " + words.Count(a.rounds, "round")
	if err := a.ensureWorkers(ctx, what, loop); err != nil {
		return 0, err
	}
	return a.store.StartLoop(ctx, a.repo, loop)
}

func (a *auto) resumeLoop(ctx context.Context) (int64, error) {
	if a.server != nil { // first, or the server could end a loop that is past its deadline before it is found
		id, err := a.store.ResumeLoop(ctx, a.repo)
		if err != nil {
			return 0, err
		}
		return id, a.server.EnsureServer(ctx)
	}
	if err := a.ensureWorkers(ctx, "Carry on with the last loop", backlog.Batch{}); err != nil {
		return 0, err
	}
	id, err := a.store.LatestLoop(ctx, a.repo)
	if err == nil { // first, or the loop would take its round for over
		err = a.open.ResumeBatch(ctx, id)
	}
	if err != nil {
		return 0, err
	}
	return a.store.ResumeLoop(ctx, a.repo)
}
