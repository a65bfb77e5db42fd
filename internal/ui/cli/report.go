package cli

import (
	"bytes"
	"context"
	"os"

	"github.com/spf13/cobra"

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
		if err := r.writeReport(ctx, r.Reader, month, file); err != nil || file == "-" {
			return err
		}
		r.print("Wrote %s.", file)
		return r.result(written{file})
	})
	monthFlag(cmd, &month)
	cmd.Flags().StringVarP(&file, "output", "o", "colony-report.html", "")
	return cmd
}

func (t *terminal) writeReport(ctx context.Context, reader report.Reader, month report.Month, file string) error {
	if file == "-" {
		return web.WriteReport(ctx, os.Stdout, reader, month, t.secrets)
	}
	var page bytes.Buffer
	if err := web.WriteReport(ctx, &page, reader, month, t.secrets); err != nil {
		return err
	}
	return os.WriteFile(file, page.Bytes(), 0o644)
}
