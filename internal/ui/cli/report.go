package cli

import (
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/ui/report"
	"colony.example/colony/internal/ui/web"
)

type written struct {
	File string `json:"file"`
}

func reportCommand() *cobra.Command {
	var r records
	var month report.Month
	var file string
	cmd := r.command("report", func(ctx context.Context, _ []string) error {
		if file == "-" && r.json {
			return misuse{errors.New("--json does not go with -o -: both would write to standard output")}
		}
		if err := r.writeReport(ctx, month, file); err != nil || file == "-" {
			return err
		}
		r.print("Wrote %s.", file)
		return r.result(written{file})
	})
	monthFlag(cmd, &month)
	cmd.Flags().StringVarP(&file, "output", "o", "colony-report.html", "")
	return cmd
}

func (r *records) writeReport(ctx context.Context, month report.Month, file string) error {
	if file == "-" {
		return web.WriteReport(ctx, os.Stdout, r.Reader, month, r.secrets)
	}
	var page bytes.Buffer
	if err := web.WriteReport(ctx, &page, r.Reader, month, r.secrets); err != nil {
		return err
	}
	return os.WriteFile(file, page.Bytes(), 0o644)
}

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
	excludes(cmd, "each says what to print, so give one of them", "json", "format")
	return cmd
}
