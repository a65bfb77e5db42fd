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
	cmd := r.command("stats", func(ctx context.Context, _ []string) error {
		if last < 1 {
			return misuse{errors.New("--last must be at least 1")}
		}
		stats, err := r.Stats(ctx, last, phase)
		if err != nil {
			return err
		}
		r.tables(stats.Tables()...)
		return r.result(stats)
	})
	choiceFlag(cmd, &phase, "phase", run.Phases())
	cmd.Flags().IntVar(&last, "last", 100, "")
	return cmd
}
