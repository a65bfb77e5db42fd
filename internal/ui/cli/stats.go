package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/run"
)

func statsCommand() *cobra.Command {
	var r records
	var last int
	var phase run.Phase
	cmd := &cobra.Command{
		Use:  "stats",
		Args: cobra.NoArgs,
		RunE: r.run(func(ctx context.Context, _ []string) error {
			if last < 1 {
				return misuse{errors.New("--last must be at least 1")}
			}
			stats, err := r.Stats(ctx, last, phase)
			if err != nil {
				return err
			}
			r.tables(stats.Tables()...)
			return result(&r.terminal, stats)
		}),
	}
	r.addFlags(cmd)
	r.addJSONFlag(cmd)
	phaseFlag(cmd, &phase)
	cmd.Flags().IntVar(&last, "last", 100, "look at the last `N` runs")
	return cmd
}
