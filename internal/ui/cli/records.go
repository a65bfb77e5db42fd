package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/settings"
	"colony.example/colony/internal/ui/report"
)

// records is what the commands that only read the database have in common.
type records struct {
	terminal
	report.Reader
	repoName string
	onServer bool
	// startsWork has a checkout's runs chosen before it has any, on a machine with no server.
	startsWork bool
	checkout   *local.Checkout // whose runs they are; nil for the server's
}

// command gives an action the database, narrowed as the flags ask.
func (r *records) command(use string, do action) *cobra.Command {
	cmd := newCommand(use, withMachine(func(ctx context.Context, config server.Config, args []string) (err error) {
		if checkout, err := local.Find(ctx, "."); err == nil && !r.onServer && r.repoName == "" {
			noServer := config.DatabaseURL == "" && !exists(config.Database())
			if exists(checkout.Config(config).Database()) || (r.startsWork && noServer) {
				config, r.checkout = checkout.Config(config), &checkout
			}
		}
		r.Scope, r.secrets = store.Everything, config.Secrets()
		if r.Store, err = config.OpenStore(ctx); err != nil {
			return err
		}
		if err = r.narrow(ctx); err == nil {
			err = do(ctx, args)
		}
		return errors.Join(err, r.Store.Close())
	}))
	cmd.Flags().StringVar(&r.repoName, "repo", "", "")
	cmd.Flags().BoolVar(&r.onServer, "server", false, "")
	r.addJSONFlag(cmd)
	return cmd
}

// machine reads the settings that every command shares.
func machine() (server.Config, error) {
	return validSettings(settings.MachineFromEnvironment(os.Getenv))
}

func validSettings(config server.Config, err error) (server.Config, error) {
	if err != nil {
		return config, misuse{fmt.Errorf("the settings have an error\n%w", err)}
	}
	return config, nil
}

func (r *records) narrow(ctx context.Context) error {
	if r.repoName == "" {
		return nil
	}
	repos, err := r.Store.Repositories(ctx, store.Everything)
	repos = slices.DeleteFunc(repos,
		func(repo store.Repository) bool { return !strings.EqualFold(repo.String(), r.repoName) })
	if len(repos) == 0 {
		return cmp.Or(err, fmt.Errorf("the server knows no repository %q", r.repoName))
	}
	r.Scope = store.Only(repos[len(repos)-1].ID)
	return nil
}

func runID(text string) (int64, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
	if err != nil || id <= 0 {
		return 0, misuse{fmt.Errorf("%q is not a run's number: `colony status` lists them", text)}
	}
	return id, nil
}
