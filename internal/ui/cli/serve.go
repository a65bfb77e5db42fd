package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/settings"
)

func serveCommand() *cobra.Command {
	return newCommand("serve", func(ctx context.Context, _ []string) error {
		config, err := validSettings(settings.FromEnvironment(os.Getenv))
		if err != nil {
			return err
		}
		config.Log = os.Stderr
		running, err := server.Start(ctx, config)
		if err != nil {
			return err
		}
		if running.SetupURL != "" {
			fmt.Printf("Colony has no GitHub App yet. Open this link to create one. It works once, "+
				"and only for this server:\n\n  %s\n\n", running.SetupURL)
		}
		<-ctx.Done()
		return running.Stop()
	})
}
