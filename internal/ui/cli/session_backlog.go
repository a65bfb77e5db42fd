package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/config"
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

	repoName              string
	here                  bool
	openPull, independent bool
	began                 time.Time
}

func (c *backlogSession) addFlags(cmd *cobra.Command) {
	c.addJSONFlag(cmd)
	cmd.PersistentFlags().StringVar(&c.repoName, "repo", "", "")
	cmd.PersistentFlags().BoolVar(&c.here, "local", false, "")
}

func (c *backlogSession) addWorkFlags(cmd *cobra.Command) {
	c.addSandboxFlag(cmd)
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "")
	cmd.Flags().BoolVar(&c.openPull, "pr", false, "")
	cmd.Flags().BoolVar(&c.independent, "independent", false, "")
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
		if c.began = time.Now(); !c.here {
			c.server, err = admin.Attach(ctx, config)
		}
		switch {
		case c.here || (errors.Is(err, admin.ErrNoApp) && c.repoName == ""):
			return c.onCheckout(ctx, args, do)
		case err != nil:
			return err
		case c.openPull || c.independent:
			const why = "--pr and --independent are for a checkout, so add --local: a server always does both"
			return errors.Join(misuse{errors.New(why)}, c.server.Close())
		}
		if c.store, c.config, c.secrets = c.server.Store, config, config.Secrets(); c.repoName != "" {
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

// newBatch has the limits that the flags give, or else the repository's settings.
func (c *backlogSession) newBatch(ctx context.Context, l limits) (b backlog.Batch, err error) {
	if c.server == nil {
		var request run.Request
		if request, err = c.checkout.Request(ctx); err != nil {
			return b, err
		}
		b.Local = request.Local
		b.Local.Stacked, b.Local.OpenPull = !c.independent, c.openPull
	} else {
		var files []config.File
		if c.repo.ID != 0 {
			if files, err = c.server.GitHub.Settings(ctx, c.repo); err != nil {
				return b, err
			}
		}
		if c.policy, err = config.Parse(files...); err != nil {
			return b, fmt.Errorf("the repository's settings have an error\n%w", err)
		}
	}
	b.RepoID, b.MaxCost = c.repo.ID, cmp.Or(l.cost, c.policy.Budget.LoopCost)
	b.Deadline = time.Now().Add(cmp.Or(l.time, c.policy.Budget.LoopTime))
	return b, nil
}

// ensureWorkers starts some, unless the server has them already.
func (c *backlogSession) ensureWorkers(ctx context.Context, what string, b backlog.Batch) (err error) {
	if c.server != nil {
		return c.server.EnsureServer(ctx)
	}
	here, left := *b.Local, max(time.Until(b.Deadline).Round(time.Minute), 0)
	i := intent{what: what, result: "a new branch for each build", onto: c.policy.BranchPrefix}
	if here.OpenPull {
		if err := c.checkPull(ctx, here.Home, here.Home); err != nil {
			return err
		}
		i.result = "a new branch and a pull request on " + c.options.Origin.Repo.String() + " for each build"
	}
	if here.Stacked {
		i.result += ", on top of the one before"
	}
	top, err := local.Runs{Checkout: c.checkout, Store: c.store, GitHub: c.options.Origin}.StackTop(ctx, here)
	if err != nil {
		return err
	}
	if i.from = here.Home; top != "" {
		i.from = top + " (the last build, until you merge it, delete it or commit something)"
	} else if !here.Stacked && b.MaxRounds == 0 {
		i.from = "the commit that you were on when you added each"
	}
	i.caps = fmt.Sprintf("%s and %s in all, ", b.MaxCost, message.Duration(left))
	return c.begin(ctx, i)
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
