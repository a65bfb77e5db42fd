package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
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
	excludes(cmd, "the one builds nothing, and the other everything", "propose-only", "no-confirm")
	excludes(cmd, "a loop goes on as it began, and only its limits can be raised", "resume-loop",
		"propose-only", "no-confirm", "pr", "independent")
	return cmd
}

func (a *auto) checkRounds(cmd *cobra.Command, _ []string) error {
	if a.rounds < 1 {
		return errors.New("--loop must be at least 1")
	}
	if a.resume && !cmd.Flags().Changed("loop") {
		a.rounds = 0
	}
	return nil
}

func (a *auto) loop(ctx context.Context, _ []string) error {
	if err := a.needRepo(); err != nil {
		return err
	}
	start := a.startLoop
	if a.resume {
		start = a.resumeLoop
	}
	id, err := start(ctx)
	if err != nil {
		return err
	}
	ended, err := a.followBatch(ctx, id)
	if err != nil {
		return err
	}
	a.say("The loop %s after %d of %s, and has spent %s of %s.", ended.Ended, ended.Rounds,
		words.Count(ended.MaxRounds, "round"), ended.Spent, ended.MaxCost)
	if a.server == nil {
		if err := a.showProposals(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	err = a.sumUp(ctx, "Colony's own proposals", ended, a.adviceOnLoop(ended.Batch))
	stuck := func(it item) bool { return it.Flow == run.ProposeFlow && it.State == run.Blocked }
	if err == nil && ended.Ended != backlog.OutOfMoney && slices.ContainsFunc(ended.Runs, stuck) {
		return errors.New("a proposal could not be made")
	}
	return err
}

func (a *auto) adviceOnLoop(loop backlog.Batch) []report.Advice {
	to, command := "To carry on", "colony auto --resume-loop"+a.where()
	hours := fmt.Sprint(" --max-hours ", math.Ceil(cmp.Or(a.time, a.policy.Budget.LoopTime, 8*time.Hour).Hours()))
	switch loop.Ended {
	case backlog.OutOfMoney:
		to += ", with a higher total and more time"
		command += fmt.Sprint(" --max-budget ", int(2*loop.Spent/money.Dollar+1), hours)
	case backlog.OutOfTime:
		to, command = to+", with more time", command+hours
	case backlog.Interrupted:
	default:
		return nil
	}
	return []report.Advice{{To: to, Command: a.again(command)}}
}

// showProposals prints those that wait for the person's word, since a checkout has no issues to show them on.
func (a *auto) showProposals(ctx context.Context) error {
	unfinished, err := a.store.Unfinished(ctx, a.repo.ID)
	for _, e := range unfinished {
		if e.Run.Cause == run.AwaitingApproval {
			a.print("\nProposed, as run %d: %s", e.Run.ID, markup.OneLine(e.Run.Request.Title))
			a.quote(e.Run.Request.Body)
		}
	}
	return err
}

func (a *auto) startLoop(ctx context.Context) (int64, error) {
	loop, err := a.newBatch(ctx, a.limits)
	if err != nil {
		return 0, err
	}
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
	loop, err := a.store.LatestLoop(ctx, a.repo)
	if err != nil {
		return 0, err
	}
	raised := backlog.Batch{MaxCost: a.cost, MaxRounds: a.rounds}
	if a.time > 0 {
		raised.Deadline = time.Now().Add(a.time)
	}
	if a.server == nil { // the person may have merged or committed since
		began := cmp.Or(loop.Local, &run.OnCheckout{})
		a.openPull, a.independent = began.OpenPull, !began.Stacked
		now, err := a.newBatch(ctx, a.limits)
		if raised.Local = now.Local; err != nil {
			return 0, err
		}
	}
	if loop, err = loop.Extended(raised, time.Now()); err != nil {
		return 0, err
	}
	const what = "Carry on with the last loop"
	if a.server != nil { // first, or the server could end a loop that is past its old deadline
		return loop.ID, cmp.Or(a.store.ReopenLoop(ctx, loop, ""), a.ensureWorkers(ctx, what, loop))
	}
	if err := a.ensureWorkers(ctx, what, loop); err != nil {
		return 0, err
	}
	return loop.ID, a.store.ReopenLoop(ctx, loop, local.You)
}
