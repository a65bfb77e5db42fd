package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/cli/demo"
)

func demoCommand() *cobra.Command {
	var options demo.Options
	cmd := newCommand("demo", withMachine(func(ctx context.Context, config server.Config, _ []string) error {
		config.Listen = cmp.Or(os.Getenv("COLONY_LISTEN"), "127.0.0.1:0")
		return demo.Run(ctx, config, options, os.Stdout)
	}))
	choiceFlag(cmd, &options.Runner, "runner", agent.Names())
	cmd.Flag("runner").Usage = "use a real `agent`: " + words.Or(agent.Names()...)
	cmd.Flags().BoolVar(&options.Serve, "serve", false, "")
	return cmd
}
