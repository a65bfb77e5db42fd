package store

import (
	"context"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Report sums up a run so far.
func (s *Store) Report(ctx context.Context, r run.Run) (report run.Report, err error) {
	scan := func(row scanner) (spend run.Spend, err error) {
		var took int64
		err = row.Scan(&spend.Phase, &spend.Cost, &spend.Estimated, &spend.Reported, &took)
		spend.Time = millis(took)
		return spend, err
	}
	report.Spend, err = list(ctx, s.reads, scan, `
		SELECT phase, CAST(sum(cost) AS BIGINT), count(*) FILTER (WHERE estimated) > 0, count(*) FILTER (WHERE reported) > 0, CAST(sum(duration_ms) AS BIGINT)
		FROM (
			SELECT phase, at_ms, cost, estimated, reported, 0 AS duration_ms FROM ledger WHERE run_id = $1 AND NOT in_flight
			UNION ALL
			SELECT phase, at_ms, 0, FALSE, FALSE, duration_ms FROM event WHERE run_id = $1 AND duration_ms > 0
		) AS entries
		GROUP BY phase ORDER BY min(at_ms)`, r.ID)
	if err != nil {
		return run.Report{}, err
	}
	if report.Spent, err = spent(ctx, s.reads, r); err != nil {
		return run.Report{}, err
	}
	if report.Epic, err = epicOf(ctx, s.reads, r.Request.Account); err != nil {
		return run.Report{}, err
	}
	report.RefusedHosts, err = list(ctx, s.reads, scanOne[string],
		`SELECT host FROM refused_host WHERE run_id = $1 ORDER BY host LIMIT 20`, r.ID)
	return report, err
}

func spent(ctx context.Context, q querier, r run.Run) (money.Amount, error) {
	return scanOne[money.Amount](q.QueryRowContext(ctx,
		`SELECT CAST(coalesce(sum(cost), 0) AS BIGINT) FROM ledger WHERE account_id = $1 AND NOT in_flight`, r.Account()))
}

// RecordRefusals notes hosts that a run's processes were not allowed to reach.
func (s *Store) RecordRefusals(ctx context.Context, runID int64, hosts []string) error {
	for _, host := range hosts {
		if err := s.exec(ctx, `INSERT INTO refused_host (run_id, host) VALUES ($1, $2) ON CONFLICT DO NOTHING`, runID, host); err != nil {
			return err
		}
	}
	return nil
}
