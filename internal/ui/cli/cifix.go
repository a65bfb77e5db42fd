package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
)

type ciFix struct {
	session
	wait    bool
	retries int
	number  int
}

var pullArgument = regexp.MustCompile(`^(?:#|https?://[^/]+/([^/]+/[^/]+)/pull/)?([1-9]\d{0,8})(?:[/?#].*)?$`)

func ciFixCommand() *cobra.Command {
	c := &ciFix{}
	cmd := newCommand("ci-fix PR", c.run(c.fix))
	cmd.Args = cobra.MatchAll(cmd.Args, func(_ *cobra.Command, args []string) error {
		if !pullArgument.MatchString(args[0]) || c.retries < 0 {
			return errors.New("give a pull request's number or its address, and no number below zero")
		}
		return nil
	})
	c.addFlags(cmd)
	cmd.Flags().BoolVar(&c.wait, "wait", false, "")
	cmd.Flags().IntVar(&c.retries, "max-retries", 0, "")
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if !cmd.Flags().Changed("max-retries") {
			c.retries = -1
		}
	}
	requires(cmd, "wait", "max-retries")
	return cmd
}

func (c *ciFix) fix(ctx context.Context, args []string) error {
	if err := c.needGitHub(ctx); err != nil {
		return err
	}
	origin, named := c.options.Origin, pullArgument.FindStringSubmatch(args[0])
	if named[1] != "" && !strings.EqualFold(named[1], origin.Repo.String()) {
		return fmt.Errorf("that pull request is on %s, and this checkout is of %s", named[1], origin.Repo)
	}
	if c.number, _ = strconv.Atoi(named[2]); c.retries < 0 {
		c.retries = c.policy.CI.MaxRetries
	}
	var last report.Detail
	for attempt := 0; ; attempt++ {
		facts, red, err := c.awaitCI(ctx, last)
		switch {
		case err != nil:
			return err
		case len(red) == 0:
			c.print("CI is green on %.7s.", facts.Head)
			return c.result(last)
		case attempt > c.retries:
			return fmt.Errorf("CI is still red (%s) after %s", red.Names(), words.Count(attempt, "attempt"))
		case attempt == 0:
			what := fmt.Sprintf("Fix CI on %s#%d: %s", origin.Repo, c.number, red.Names())
			if err := c.begin(ctx, intent{
				what: what, from: facts.Branch + " from GitHub", result: "commits pushed to the pull request",
			}); err != nil {
				return err
			}
		}
		request := run.Request{
			Number: c.number, Title: markup.VisibleCharacters(facts.Title), Body: markup.Visible(facts.Body),
			Local: &run.OnCheckout{}, Account: last.Entry.Run.Account(),
		}
		if last, err = c.work(ctx, origin.Repo, run.FixCIFlow, request); err != nil {
			return err
		}
		if goesOn := c.wait && (last.Cause == run.Pushed || last.Cause == run.Rerun); !goesOn {
			return c.summarise(ctx, last)
		}
		c.say("%s", last.Reason)
	}
}

// awaitCI returns the failed checks. With --wait, that is once CI has finished on what the last run left.
func (c *ciFix) awaitCI(ctx context.Context, last report.Detail) (pr.Facts, ci.Checks, error) {
	origin, began := c.options.Origin, time.Now()
	for pause := 250 * time.Millisecond; ; pause = min(2*pause, 15*time.Second) {
		facts, err := origin.PullFacts(ctx, origin.Repo, c.number)
		if err == nil && !facts.Open {
			err = fmt.Errorf("%s#%d is not open", origin.Repo, c.number)
		}
		if err != nil {
			return facts, nil, err
		}
		checks, err := origin.CI(ctx, origin.Repo, facts.Head)
		code := checks.AboutCode(c.policy.CI)
		red, pending := code.Culprits(), len(code.In(ci.Pending)) > 0
		// GitHub can take a moment to show a push, or the jobs that are run again.
		unseen := len(code.Unskipped()) == 0 || (last.Cause == run.Pushed && facts.Head == last.Work.Start.SHA) ||
			(last.Cause == run.Rerun && !pending && len(red) > 0 && red[0].Attempt < 2)
		switch {
		case err != nil:
			return facts, nil, err
		case len(code.In(ci.Unapproved)) > 0:
			return facts, nil, errors.New("CI waits for a maintainer to approve it: do that on GitHub")
		case !c.wait && len(red) == 0 && pending:
			return facts, nil, errors.New("CI is still running: add --wait")
		case unseen && (!c.wait || time.Since(began) > c.config.CIPatience):
			return facts, nil, fmt.Errorf("no CI has reported on %.7s: check that its workflows run for this branch", facts.Head)
		case !c.wait || (!pending && !unseen):
			return facts, red, nil
		case pause < 500*time.Millisecond:
			c.print("Waiting for CI.")
		}
		select {
		case <-ctx.Done():
			return facts, nil, fmt.Errorf("interrupted: `colony ci-fix %d --wait` carries on", c.number)
		case <-time.After(pause):
		}
	}
}
