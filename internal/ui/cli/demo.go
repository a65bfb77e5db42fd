package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/cli/demo"
)

func demoCommand() *cobra.Command {
	var options demo.Options
	cmd := &cobra.Command{
		Use:  "demo",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := machine()
			if err != nil {
				return err
			}
			config.Listen = cmp.Or(os.Getenv("COLONY_LISTEN"), "127.0.0.1:0")
			return failed(demo.Run(cmd.Context(), config, options, cmd.OutOrStdout()))
		},
	}
	choiceFlag(cmd, &options.Runner, "runner", "use a real `agent`: "+words.Or(agent.Names()...), agent.Names())
	cmd.Flags().BoolVar(&options.Serve, "serve", false, "then stay up, with the dashboard and a few runs to look at")
	return cmd
}
