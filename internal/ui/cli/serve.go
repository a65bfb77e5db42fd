package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/settings"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `Take GitHub's webhooks and work on what they ask for, until SIGTERM or Ctrl-C.
The first time, it prints a link to a page that creates the App.

Settings are environment variables; docs/operating.md lists them all. A secret
may instead be in a file that the same variable with _FILE appended names.`,
		Example: "  ANTHROPIC_API_KEY_FILE=anthropic-key colony serve\n  COLONY_PUBLIC_URL=https://colony.example.com colony serve",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := validSettings(settings.FromEnvironment(os.Getenv))
			if err != nil {
				return err
			}
			config.Log = cmd.ErrOrStderr()
			running, err := server.Start(cmd.Context(), config)
			if err != nil {
				return failed(err)
			}
			if running.SetupURL != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "Colony has no GitHub App yet. Open this link to create one. It works once, and only for this server:\n\n  %s\n\n", running.SetupURL)
			}
			<-cmd.Context().Done()
			return failed(running.Stop())
		},
	}
}
