package store

import (
	"context"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Report sums up a run so far.
func (s *Store) Report(ctx context.Context, r run.Run) (report run.Report, err error) {
	q := s.read(ctx)
	into := func(spend *run.Spend) fields {
		return fields{&spend.Phase, &spend.Cost, &spend.Estimated, &spend.Reported, asDuration(&spend.Time)}
	}
	report.Spend, err = list(q, into, `
		SELECT phase, CAST(sum(cost) AS BIGINT), count(*) FILTER (WHERE estimated) > 0, count(*) FILTER (WHERE reported) > 0,
			CAST(sum(duration_ms) AS BIGINT)
		FROM (
			SELECT phase, at_ms, cost, estimated, reported, 0 AS duration_ms FROM ledger WHERE run_id = $1 AND NOT in_flight
			UNION ALL
			SELECT phase, at_ms, 0, FALSE, FALSE, duration_ms FROM event WHERE run_id = $1 AND duration_ms > 0
		) AS entries
		GROUP BY phase ORDER BY min(at_ms)`, r.ID)
	if err != nil {
		return report, err
	}
	if report.Spent, err = q.spent(r); err != nil {
		return report, err
	}
	if report.Epic, err = q.epicOf(r.Request.Account); err != nil {
		return report, err
	}
	report.RefusedHosts, err = column[string](q, `SELECT host FROM refused_host WHERE run_id = $1 ORDER BY host LIMIT 20`,
		r.ID)
	return report, err
}

func (q reader) spent(r run.Run) (money.Amount, error) {
	return one[money.Amount](q, `SELECT `+totalCost+` FROM ledger WHERE account_id = $1 AND NOT in_flight`, r.Account())
}
