package web

import (
	"cmp"
	"context"
	"time"

	"colony.example/colony/internal/ui/report"
)

// statsRuns is how many of the latest runs the pages' statistics are about.
const statsRuns = 100

type ledgerPage struct {
	Ledger report.Ledger
	Stats  report.Stats
	Trend  []report.MonthTotal
	Pulls  []report.MergedPull
	Skip   int // of the month's pull requests, before those
}

// pullsShown is how many merged pull requests a page lists.
const pullsShown = 25

// Next is how many pull requests the next page of them skips, or zero if there are no more.
func (p ledgerPage) Next() int {
	if next := p.Skip + pullsShown; next < p.Ledger.Merged {
		return next
	}
	return 0
}

// HasNext reports whether the next month has begun.
func (p ledgerPage) HasNext() bool {
	return p.Ledger.Month.String() < report.MonthOf(time.Now()).String()
}

func readLedger(ctx context.Context, r report.Reader, month report.Month, skip int) (p ledgerPage, err error) {
	if p.Ledger, err = r.Ledger(ctx, month); err != nil {
		return p, err
	}
	var failed [3]error
	p.Stats, failed[0] = r.Stats(ctx, statsRuns, "")
	p.Trend, failed[1] = r.Trend(ctx, p.Ledger)
	p.Skip = min(max(skip, 0), p.Ledger.Merged)
	p.Pulls, failed[2] = r.MergedPulls(ctx, month, p.Skip, pullsShown)
	err = cmp.Or(failed[:]...)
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
	p, err := readLedger(v.ctx, v.Reader, month, int(number(v.r.FormValue("skip"))))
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
