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
	cmd := &cobra.Command{
		Use:  "ledger",
		Args: cobra.NoArgs,
		RunE: r.run(func(ctx context.Context, _ []string) error {
			ledger, err := r.Ledger(ctx, month)
			switch r.json = r.json || format == "json"; {
			case err != nil:
				return err
			case r.json:
				return result(&r.terminal, ledger)
			case format == "csv":
				return report.WriteCSV(os.Stdout, ledger.Tables()...)
			case format == "markdown":
				return report.WriteMarkdown(os.Stdout, ledger.Tables()...)
			}
			r.tables(ledger.Tables()...)
			return nil
		}),
	}
	r.addFlags(cmd)
	r.addJSONFlag(cmd)
	monthFlag(cmd, &month)
	choiceFlag(cmd, &format, "format", "the `kind` of output: table, markdown, csv or json",
		[]string{"table", "markdown", "csv", "json"})
	return cmd
}
