package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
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

const whichBacklog = `
With --repo, or wherever the GitHub App is set up, this works on the server's
backlog, and is the server while none is running. Otherwise, or with --local,
it works on this checkout, and each result is a branch.`

func (c *backlogSession) addFlags(cmd *cobra.Command) {
	cmd.Long += "\n" + whichBacklog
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
