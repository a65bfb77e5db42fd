package web

import (
	"context"
	"html/template"
	"io"
	"io/fs"
	"time"

	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/ui/report"
)

// standalone is a page that needs no server, and loads nothing else.
type standalone[T any] struct {
	Title string
	Style template.CSS
	Made  time.Time
	Data  T
}

func writeStandalone[T any](to io.Writer, secrets secret.Scanner, name, title string, data T) error {
	style, err := fs.ReadFile(files, "static/style.css")
	if err != nil {
		return err
	}
	p := standalone[T]{title, template.CSS(style), time.Now(), data}
	return newPages(secrets, "")(name).ExecuteTemplate(to, "standalone", p)
}

type monthReport struct {
	ledgerPage
	Runs []report.Row
}

// WriteReport writes a month's ledger, the statistics and the latest runs.
func WriteReport(
	ctx context.Context, to io.Writer, r report.Reader, month report.Month, secrets secret.Scanner,
) (err error) {
	var p monthReport
	if p.ledgerPage, err = readLedger(ctx, r, month, 0); err != nil {
		return err
	}
	if p.Runs, err = r.Find(ctx, report.Query{}, statsRuns); err != nil {
		return err
	}
	return writeStandalone(to, secrets, "report", "Colony, "+month.Name(), p)
}

// fateGroup is a section of a batch's page.
type fateGroup struct {
	Fate        report.Fate
	Title, Tone string
}

func fateGroups() []fateGroup {
	return []fateGroup{
		{report.Built, "Built", "good"},
		{report.Stuck, "Stuck", "bad"},
		{report.Waiting, "Waiting for you", "warn"},
		{report.Planned, "Planned", "good"},
		{report.HeldUp, "Held up by another", "warn"},
		{report.Begun, "Half done", "warn"},
		{report.NotReached, "Not reached", "idle"},
		{report.TurnedDown, "Turned down", "idle"},
		{report.DoneBefore, "Done before", "idle"},
	}
}

// WriteBacktest writes one, with each change beside the real one.
func WriteBacktest(to io.Writer, b report.Backtest, secrets secret.Scanner) error {
	return writeStandalone(to, secrets, "backtest", "Backtest of "+b.Began.Format("2 January 2006"),
		report.RepoBacktest{Backtest: b})
}

// WriteBatch writes what came of a batch.
func WriteBatch(to io.Writer, b report.Batch, secrets secret.Scanner) error {
	return writeStandalone(to, secrets, "batch", b.Title, b)
}
