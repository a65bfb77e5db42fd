package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/demo"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/server"
)

func demoCommand() *cobra.Command {
	var runner string
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch an issue become a pull request, on a simulated GitHub",
		Long: `Run the real server and pipeline against a simulated GitHub and a small Go
repository with a real bug. It needs Go and git, and leaves nothing behind.

The agent is a script. With --runner it is a real one, which needs bubblewrap,
that program on PATH, and ANTHROPIC_API_KEY or OPENAI_API_KEY, and costs money.`,
		Example: "  colony demo\n  colony demo --serve\n  colony demo --runner claude",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if chosen := run.Runner(runner); chosen != "" && chosen != run.Claude && chosen != run.Codex {
				return fmt.Errorf("--runner is claude or codex, not %q", runner)
			}
			machine, err := server.MachineFromEnvironment(os.Getenv)
			if err != nil {
				return err
			}
			machine.Listen = cmp.Or(os.Getenv("COLONY_LISTEN"), "127.0.0.1:0")
			return failed(demo.Run(cmd.Context(), machine, demo.Options{Runner: run.Runner(runner), Serve: serve}, cmd.OutOrStdout()))
		},
	}
	cmd.Flags().StringVar(&runner, "runner", "", "use a real agent: claude or codex")
	cmd.Flags().BoolVar(&serve, "serve", false, "then stay up, with the dashboard and a few runs to look at")
	return cmd
}
