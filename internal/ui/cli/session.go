package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/ui/live"
	"colony.example/colony/internal/ui/report"
)

// session is what the commands that work on a checkout have in common.
type session struct {
	terminal
	yes     bool
	sandbox sandbox.Kind

	config   server.Config
	checkout local.Checkout
	policy   run.Policy
	options  local.Options
	open     *local.Session // nil until start
}

func (b *session) addSandboxFlag(cmd *cobra.Command) {
	choiceFlag(cmd, &b.sandbox, "sandbox", []sandbox.Kind{sandbox.Bubblewrap, sandbox.Container, sandbox.None})
}

func (b *session) addFlags(cmd *cobra.Command) {
	b.addJSONFlag(cmd)
	b.addSandboxFlag(cmd)
	cmd.Flags().BoolVarP(&b.yes, "yes", "y", false, "")
}

// run finds the checkout and its settings, and afterwards closes the session if the command has started it.
func (b *session) run(do action) action {
	return func(ctx context.Context, args []string) error {
		err := b.find(ctx)
		if err == nil {
			err = do(ctx, args)
		}
		return errors.Join(err, b.close())
	}
}

func (b *session) find(ctx context.Context) (err error) {
	if b.config, err = machine(); err != nil {
		return err
	}
	b.config.Sandbox, b.secrets = cmp.Or(b.sandbox, b.config.Sandbox), b.config.Secrets()
	if b.checkout, err = local.Find(ctx, "."); err != nil {
		return err
	}
	b.policy, err = b.checkout.Policy()
	return err
}

func (b *session) start(ctx context.Context) (err error) {
	if b.open, err = local.Open(ctx, b.checkout, b.config, b.options); err == nil {
		b.secrets = b.open.Secrets
	}
	return err
}

func (b *session) close() error {
	if open := b.open; open != nil {
		b.open = nil
		return open.Close()
	}
	return nil
}

func (b *session) needGitHub(ctx context.Context) (err error) {
	if b.options.Origin == nil {
		b.options.Origin, err = b.checkout.Origin(ctx, b.config)
	}
	return err
}

// again is a command as this one would give it: in the same sandbox.
func (b *session) again(command string) string {
	if b.sandbox == "" {
		return command
	}
	return command + " --sandbox " + string(b.sandbox)
}

// follow shows a run until it stops, or returns an error when a person or the context stops the command first.
func (b *session) follow(ctx context.Context, id int64) error {
	if b.interactive() {
		return live.Follow(ctx, live.Source{Reader: b.open.Reader(), Secrets: b.secrets}, id)
	}
	trail, err := b.open.Store.Events(ctx, id)
	if err != nil {
		return err
	}
	said := len(trail) - 1
	return await(ctx, func() (bool, error) {
		events, err := b.open.Store.Events(ctx, id)
		if err != nil {
			return false, err
		}
		for _, e := range events[said:] {
			if e.State.Scheduled() {
				b.say("%s  %s", e.At.Local().Format(time.TimeOnly), e.Reason)
			}
		}
		said = len(events)
		return !events[said-1].State.Scheduled(), nil
	})
}

// await is follow for one run, which Ctrl-C pauses.
// It passes on an agent's questions, and returns how the run has stopped.
func (b *session) await(ctx context.Context, id int64) (report.Detail, error) {
	lasting := context.WithoutCancel(ctx)
	for {
		if err := b.follow(ctx, id); errors.Is(err, context.Canceled) {
			if err := b.open.Store.PauseAll(lasting, local.You); err != nil {
				return report.Detail{}, err
			}
		} else if err != nil {
			return report.Detail{}, err
		}
		d, err := b.open.Reader().Run(lasting, id)
		if err != nil || d.Cause != run.Question || !b.interactive() {
			return d, err
		}
		b.print("\nThe agent asks:")
		b.quote(d.Reason)
		answer, _ := b.ask(ctx, "Your answer, or nothing to stop here:", "")
		if answer == "" {
			return d, nil
		}
		if err := b.open.Resume(ctx, id, local.Resumption{Answer: answer}); err != nil {
			return d, err
		}
	}
}

// work begins a run and sees it through.
func (b *session) work(ctx context.Context, repo run.Repo, flow run.Flow, request run.Request) (report.Detail, error) {
	id, err := b.open.Begin(ctx, repo, flow, request)
	if err != nil {
		return report.Detail{}, err
	}
	return b.await(ctx, id)
}
