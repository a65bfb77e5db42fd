package web

import (
	"context"
	"time"

	"colony.example/colony/internal/ui/report"
)

// statsRuns is how many of the latest runs the pages' statistics are about.
const statsRuns = 100

type ledgerPage struct {
	Ledger report.Ledger
	Stats  report.Stats
}

// HasNext reports whether the next month has begun.
func (p ledgerPage) HasNext() bool {
	return p.Ledger.Month.String() < report.MonthOf(time.Now()).String()
}

func readLedger(ctx context.Context, r report.Reader, month report.Month) (p ledgerPage, err error) {
	if p.Ledger, err = r.Ledger(ctx, month); err == nil {
		p.Stats, err = r.Stats(ctx, statsRuns, "")
	}
	return p, err
}

func (v visit) month() (report.Month, error) {
	month, err := report.ParseMonth(v.r.FormValue("month"))
	if err != nil {
		return month, notices().NoSuchMonth.with(err.Error(), "")
	}
	return month, nil
}

func (v visit) ledger() error {
	month, err := v.month()
	if err != nil {
		return err
	}
	p, err := readLedger(v.ctx, v.Reader, month)
	if err != nil {
		return err
	}
	return show(v, "ledger", frame{Title: "Ledger", Section: "ledger"}, p)
}

func (v visit) ledgerCSV() error {
	month, err := v.month()
	if err != nil {
		return err
	}
	ledger, err := v.Ledger(v.ctx, month)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	v.w.Header().Set("Content-Disposition", `attachment; filename="colony-`+month.String()+`.csv"`)
	return report.WriteCSV(v.w, ledger.Tables()...)
}
