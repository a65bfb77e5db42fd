package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server"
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
