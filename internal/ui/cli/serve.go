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
		Use:  "serve",
		Args: cobra.NoArgs,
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
				fmt.Fprintf(cmd.OutOrStdout(),
					"Colony has no GitHub App yet. Open this link to create one. It works once, "+
						"and only for this server:\n\n  %s\n\n", running.SetupURL)
			}
			<-cmd.Context().Done()
			return failed(running.Stop())
		},
	}
}
