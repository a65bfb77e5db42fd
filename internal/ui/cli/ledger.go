package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/ui/report"
)

func ledgerCommand() *cobra.Command {
	var r records
	var month report.Month
	format := "table"
	cmd := r.command("ledger", func(ctx context.Context, _ []string) error {
		ledger, err := r.Ledger(ctx, month)
		switch r.json = r.json || format == "json"; {
		case err != nil:
			return err
		case r.json:
			return r.result(ledger)
		case format == "csv":
			return report.WriteCSV(os.Stdout, ledger.Tables()...)
		case format == "markdown":
			return report.WriteMarkdown(os.Stdout, ledger.Tables()...)
		}
		r.tables(ledger.Tables()...)
		return nil
	})
	monthFlag(cmd, &month)
	choiceFlag(cmd, &format, "format", []string{"table", "markdown", "csv", "json"})
	return cmd
}
