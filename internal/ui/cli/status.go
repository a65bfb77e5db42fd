package cli

import (
	"context"
	"reflect"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/ui/report"
)

const statusRows = 20

func statusCommand() *cobra.Command {
	var r records
	var w watcher
	cmd := r.command("status", func(ctx context.Context, _ []string) error {
		watch := r.startsWork
		if watch && r.interactive() {
			return w.browse(ctx, &r)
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
			return !watch, r.result(status)
		})
		if watch && ctx.Err() != nil {
			return nil //nolint:nilerr // that is how watching ends
		}
		return err
	})
	cmd.Flags().BoolVarP(&r.startsWork, "watch", "w", false, "")
	w.addSandboxFlag(cmd)
	requires(cmd, "watch", "sandbox")
	return cmd
}
