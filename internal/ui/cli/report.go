package cli

import (
	"bytes"
	"context"
	"os"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/text/secret"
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
	cmd := &cobra.Command{
		Use:  "report",
		Args: cobra.NoArgs,
		RunE: r.run(func(ctx context.Context, _ []string) error {
			if err := writeReport(ctx, r.Reader, month, r.secrets, file); err != nil || file == "-" {
				return err
			}
			r.print("Wrote %s.", file)
			return result(&r.terminal, written{file})
		}),
	}
	r.addFlags(cmd)
	r.addJSONFlag(cmd)
	monthFlag(cmd, &month)
	cmd.Flags().StringVarP(&file, "output", "o", "colony-report.html", "the `file` to write, or - for standard output")
	return cmd
}

func writeReport(
	ctx context.Context, reader report.Reader, month report.Month, secrets secret.Scanner, file string,
) error {
	if file == "-" {
		return web.WriteReport(ctx, os.Stdout, reader, month, secrets)
	}
	var page bytes.Buffer
	if err := web.WriteReport(ctx, &page, reader, month, secrets); err != nil {
		return err
	}
	return os.WriteFile(file, page.Bytes(), 0o644)
}
