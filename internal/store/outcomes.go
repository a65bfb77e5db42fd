package store

import (
	"context"
	"database/sql"
	"time"

	"colony.example/colony/internal/run"
)

// recordOutcome keeps a pull request's row in the ledger's reports current.
func recordOutcome(ctx context.Context, tx *sql.Tx, current Current, next Next) error {
	repoID, pull := current.Change.Repo.ID, next.Pull
	if r := current.Run; pull == nil && r != nil && r.Phase == run.Learn && r.Work.PullRequest != nil { // a lesson can outlast its pull request
		var err error
		if pull, err = loadPull(ctx, tx, repoID, r.Work.PullRequest.Number); err != nil {
			return err
		}
	}
	if pull == nil || (pull.Outcome == run.StillOpen && (current.Pull == nil || current.Pull.Outcome == run.StillOpen)) {
		return nil
	}
	return saveOutcome(ctx, tx, repoID, *pull)
}

func saveOutcome(ctx context.Context, tx *sql.Tx, repoID int64, p run.Pull) error {
	if p.Outcome == run.StillOpen || p.Origin == 0 {
		_, err := tx.ExecContext(ctx, `DELETE FROM outcome WHERE origin_id = $1`, p.Origin)
		return err
	}
	const runs = `(SELECT CAST($1 AS BIGINT) UNION ALL SELECT id FROM run WHERE change_id = (SELECT id FROM change WHERE repository_id = $2 AND number = $3))`
	closed := nowMillis()
	if !p.Closed.IsZero() {
		closed = p.Closed.UnixMilli()
	}
	_, err := tx.ExecContext(ctx, `
		INSERT INTO outcome (origin_id, repository_id, number, closed_ms, fate, reworked, cost, active_ms, elapsed_ms)
		VALUES ($1, $2, $3, $4, $5, $6,
			(SELECT coalesce(sum(cost), 0) FROM ledger WHERE NOT in_flight AND run_id IN `+runs+`),
			(SELECT coalesce(sum(duration_ms), 0) FROM event WHERE run_id IN `+runs+`),
			$4 - (SELECT created_ms FROM run WHERE id = $1))
		ON CONFLICT (origin_id) DO UPDATE SET fate = $5, reworked = $6, cost = excluded.cost, active_ms = excluded.active_ms`,
		p.Origin, repoID, p.Number, closed, p.Outcome, p.Reworked)
	return err
}

// Outcome is what became of one of Colony's pull requests, and what it took.
type Outcome struct {
	Fate     run.Fate
	Reworked bool
	Cost     run.Money
	Active   time.Duration // in phases
	Elapsed  time.Duration // from the request to the end
}

// Outcomes lists the pull requests that were merged or closed in a period.
func (s *Store) Outcomes(ctx context.Context, scope Scope, from, to time.Time) ([]Outcome, error) {
	scan := func(row scanner) (o Outcome, err error) {
		var fate string // which is scanned without reflection, unlike the named types
		var cost, active, elapsed int64
		err = row.Scan(&fate, &o.Reworked, &cost, &active, &elapsed)
		o.Fate, o.Cost, o.Active, o.Elapsed = run.Fate(fate), run.Money(cost), millis(active), millis(elapsed)
		return o, err
	}
	return list(ctx, s.reads, scan, `SELECT fate, reworked, cost, active_ms, elapsed_ms FROM outcome WHERE closed_ms >= $1 AND closed_ms < $2 AND `+scope.sql(),
		from.UnixMilli(), to.UnixMilli())
}
