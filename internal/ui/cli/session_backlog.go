package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/server/admin"
	"colony.example/colony/internal/server/settings"
)

// backlogSession is what the commands that work on a backlog have in common. It is the server's if
// they name a repository, or if there is an App; with --local, or with neither, it is the checkout's.
type backlogSession struct {
	session
	server *admin.Client // nil on a checkout
	store  *store.Store
	repo   run.Repo // zero for all

	repoName string
	here     bool
}

func (c *backlogSession) addFlags(cmd *cobra.Command) {
	c.addJSONFlag(cmd)
	cmd.PersistentFlags().StringVar(&c.repoName, "repo", "", "")
	cmd.PersistentFlags().BoolVar(&c.here, "local", false, "")
}

func (c *backlogSession) addWorkFlags(cmd *cobra.Command) {
	c.addSandboxFlag(cmd)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "")
}

// run gives a command the database and the repository.
func (c *backlogSession) run(do action) action {
	return func(ctx context.Context, args []string) error {
		config, err := validSettings(settings.FromEnvironment(os.Getenv))
		if err != nil {
			return err
		}
		if c.here && c.repoName != "" {
			return misuse{errors.New("give --repo or --local, but not both")}
		}
		config.Log, config.Sandbox = os.Stderr, cmp.Or(c.sandbox, config.Sandbox)
		if !c.here {
			c.server, err = admin.Attach(ctx, config)
		}
		switch {
		case c.here || (errors.Is(err, admin.ErrNoApp) && c.repoName == ""):
			return c.onCheckout(ctx, args, do)
		case err != nil:
			return err
		}
		if c.store, c.secrets = c.server.Store, config.Secrets(); c.repoName != "" {
			c.repo, err = c.server.Find(ctx, c.repoName)
		}
		if err == nil {
			err = do(ctx, args)
		}
		return errors.Join(err, c.server.Close())
	}
}

func (c *backlogSession) onCheckout(ctx context.Context, args []string, do action) (err error) {
	if err := c.find(ctx); err != nil {
		return err
	}
	if c.store, err = c.checkout.Config(c.config).OpenStore(ctx); err != nil {
		return err
	}
	c.server, c.repo = nil, c.checkout.Repo()
	if err = c.store.SetPresence(ctx, c.repo, run.Local); err == nil {
		err = do(ctx, args)
	}
	return errors.Join(err, c.close(), c.store.Close())
}

func (c *backlogSession) needRepo() error {
	if c.repo.ID == 0 {
		return misuse{errors.New("--repo must name a repository, or --local choose this checkout")}
	}
	return nil
}

// where is the flag that chooses the same backlog.
func (c *backlogSession) where() string {
	switch {
	case c.server == nil:
		return " --local"
	case c.repo.ID != 0:
		return " --repo " + c.repo.String()
	}
	return ""
}

// ensureWorkers starts some, unless the server has them already.
func (c *backlogSession) ensureWorkers(ctx context.Context, what string, b backlog.Batch) error {
	if c.server != nil {
		return c.server.EnsureServer(ctx)
	}
	head, err := c.checkout.Head(ctx)
	if err != nil {
		return err
	}
	caps := "those that it began with, "
	if b.MaxCost > 0 {
		caps = fmt.Sprintf("%s and %s in all, ", b.MaxCost, message.Duration(time.Until(b.Deadline).Round(time.Minute)))
	}
	return c.begin(ctx, intent{
		what: what, from: head.Name, result: "a new branch for each build", caps: caps, onto: c.policy.BranchPrefix,
	})
}

// limits are a batch's flags. Zero stands for the default.
type limits struct {
	cost money.Amount
	time time.Duration
}

func (l *limits) addFlags(cmd *cobra.Command, costFlag string) {
	moneyFlag(cmd, &l.cost, costFlag)
	cmd.Flags().Func("max-hours", "", func(text string) (err error) {
		l.time, err = backlog.ParseHours(text)
		return err
	})
}

func moneyFlag(cmd *cobra.Command, into *money.Amount, name string) {
	cmd.Flags().Func(name, "", func(text string) (err error) {
		if *into, err = money.Parse(text); err == nil && *into <= 0 {
			return errors.New("expected an amount above zero")
		}
		return err
	})
}

const followInterval = 50 * time.Millisecond

// item is one run, or an external request that has none yet, as the commands show it.
type item struct {
	Repo     string    `json:"repository"`
	Number   int       `json:"number"` // zero while it has no issue
	Run      int64     `json:"run"`    // zero for an external request
	Title    string    `json:"title"`
	Flow     run.Flow  `json:"flow"`
	State    run.State `json:"state"`
	Priority int       `json:"priority"`
	Detail   string    `json:"detail"`

	failed bool
}

func itemOf(e store.Entry) item {
	r := e.Run
	it := item{
		Repo: e.Change.Repo.String(), Run: r.ID, Number: max(e.Change.Number, 0), Title: r.Request.Title,
		Flow: r.Flow, State: r.State, Priority: r.Request.Priority,
	}
	it.failed = r.Flow.OpensPull() && r.Failed() && r.Cause != run.OverBudget && r.State != run.Cancelled
	switch it.Detail = message.Headline(r) + "."; {
	case r.State == run.Backlogged:
		it.Detail = message.WaitsFor(e.Change, r, e.Wait)
	case r.Cause == run.Branched:
		it.Detail = r.Reason
	case r.Cause == run.AwaitingApproval && r.Request.Local != nil:
	// These have no comment in which to say why.
	case (r.Flow == run.ProposeFlow || r.Request.Local != nil) && !r.State.Scheduled():
		it.Detail += " " + r.Reason
	}
	if r.Work.Proposal != nil {
		it.Title = cmp.Or(r.Work.Proposal.Title, it.Title)
	}
	return it
}

func (it item) name() string {
	if it.Number == 0 && !strings.Contains(it.Repo, "/") && it.Run != 0 {
		return fmt.Sprint("run ", it.Run)
	}
	if it.Number == 0 {
		return it.Repo
	}
	return fmt.Sprintf("%s#%d", it.Repo, it.Number)
}

func (l limits) batch(defaults money.Budget) backlog.Batch {
	return backlog.Batch{
		MaxCost: cmp.Or(l.cost, defaults.LoopCost), Deadline: time.Now().Add(cmp.Or(l.time, defaults.LoopTime)),
	}
}

// await polls, since the work may be another process's.
func await(ctx context.Context, done func() (bool, error)) error {
	for ticks := time.Tick(followInterval); ; {
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
		}
	}
}

// batchReport is how a batch stands.
type batchReport struct {
	backlog.Batch
	Runs []item `json:"runs"`
}

// followBatch reports on a batch until it is over. After Ctrl-C the batch starts nothing more.
func (c *backlogSession) followBatch(ctx context.Context, id int64) (report batchReport, err error) {
	said, lasting, watched := map[int64]string{}, context.WithoutCancel(ctx), map[int64]bool{}
	poll := func() (over bool, err error) {
		if over, err = c.store.BatchOver(lasting, id); err != nil {
			return false, err
		}
		if report.Batch, err = c.store.Batch(lasting, id); err != nil {
			return false, err
		}
		entries, err := c.store.BatchRuns(lasting, id)
		report.Runs = make([]item, len(entries))
		for i, e := range entries {
			it := itemOf(e)
			if report.Runs[i] = it; said[e.Run.ID] != it.Detail && (!c.attended() || e.Run.State != run.Running) {
				said[e.Run.ID] = it.Detail
				c.say("%s: %s", it.name(), it.Detail)
			}
		}
		if err == nil && c.attended() && ctx.Err() == nil {
			err = c.attend(ctx, entries, watched)
		}
		return over, err
	}
	if err = await(ctx, poll); errors.Is(err, context.Canceled) {
		if c.open != nil { // nothing would be left to finish its runs
			err = c.store.PauseAll(lasting, local.You)
		} else {
			err = c.store.InterruptBatch(lasting, id)
		}
		if err == nil {
			_, err = poll()
		}
	}
	if err != nil {
		return report, err
	}
	return report, c.result(report)
}

// verdict fails a checkout's batch as `colony run` would fail one of its builds.
// A server's builds speak for themselves on GitHub.
func (c *backlogSession) verdict(report batchReport) (err error) {
	if c.server != nil {
		return nil
	}
	if report.Ended == backlog.Interrupted {
		err = errSaid
	}
	for _, it := range report.Runs {
		if it.failed {
			c.print("Run %d came to nothing. To see why, and how to go on:\n  colony show %[1]d", it.Run)
			err = errSaid
		}
	}
	return err
}

func (c *backlogSession) attended() bool { return c.open != nil && c.interactive() }

// attend shows one of a checkout's running builds in the live view, or asks about a proposal.
func (c *backlogSession) attend(ctx context.Context, entries []store.Entry, asked map[int64]bool) error {
	for _, e := range entries {
		switch r := e.Run; {
		case r.State == run.Running:
			return c.follow(ctx, r.ID)
		case r.Cause == run.AwaitingApproval && !asked[r.ID]:
			asked[r.ID] = true
			c.print("\n%s\n", r.Request.Title)
			c.quote(r.Request.Body)
			c.print("")
			switch agreed, err := c.confirm(ctx, "Build it?", true); {
			case err != nil:
				return context.Canceled
			case agreed:
				return c.open.Resume(ctx, r.ID, local.Resumption{})
			}
			return c.open.Cancel(ctx, r.ID, "It was turned down.")
		}
	}
	return nil
}
