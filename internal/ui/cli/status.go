package cli

import (
	"context"
	"reflect"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/ui/live"
	"colony.example/colony/internal/ui/report"
)

const statusRows = 20

func statusCommand() *cobra.Command {
	var r records
	var watch bool
	cmd := &cobra.Command{
		Use:  "status",
		Args: cobra.NoArgs,
		RunE: r.run(func(ctx context.Context, _ []string) error {
			if watch && r.interactive() {
				return live.Browse(ctx, live.Source{Reader: r.Reader, Secrets: r.secrets})
			}
			var shown report.Status
			first := true
			err := await(ctx, func() (bool, error) {
				status, err := r.Status(ctx, statusRows)
				if err != nil || (!first && reflect.DeepEqual(status, shown)) {
					return false, err
				}
				if !first {
					r.print("")
				}
				if shown, first = status, false; status.IsEmpty() {
					r.print("There are no runs yet.")
				}
				r.tables(status.Tables()...)
				return !watch, result(&r.terminal, status)
			})
			if watch && ctx.Err() != nil {
				return nil //nolint:nilerr // that is how watching ends
			}
			return err
		}),
	}
	r.addFlags(cmd)
	r.addJSONFlag(cmd)
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "keep it current; in a terminal, open any run and its logs")
	return cmd
}
