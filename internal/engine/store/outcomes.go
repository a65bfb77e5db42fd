package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

// recordOutcome keeps a pull request's row in the ledger's reports current.
func recordOutcome(ctx context.Context, tx *sql.Tx, current Current, next Next) error {
	repoID, pull := current.Change.Repo.ID, next.Pull
	if r := current.Run; pull == nil && r != nil && r.Phase == run.LearnPhase && r.Work.PullRequest != nil { // a lesson can outlast its pull request
		var err error
		if pull, err = loadPull(ctx, tx, repoID, r.Work.PullRequest.Number); err != nil {
			return err
		}
	}
	if pull == nil || (pull.Outcome == pr.StillOpen && (current.Pull == nil || current.Pull.Outcome == pr.StillOpen)) {
		return nil
	}
	return saveOutcome(ctx, tx, repoID, *pull)
}

func saveOutcome(ctx context.Context, tx *sql.Tx, repoID int64, p pr.State) error {
	if p.Outcome == pr.StillOpen || p.Origin == 0 {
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

// Outcomes is what became of Colony's pull requests in a period.
type Outcomes struct {
	Closed             int // without a merge
	Reworked, Reverted int // of the merged

	// These have a value for each that was merged.
	Costs   []money.Amount
	Active  []time.Duration // in phases
	Waiting []time.Duration // the rest, from the request to the merge
}

// Outcomes reads the pull requests that were merged or closed in a period.
func (s *Store) Outcomes(ctx context.Context, scope Scope, from, to time.Time) (o Outcomes, err error) {
	// Reading a column from a month of rows is most of the ledger's time, so the flags come as one.
	const closed, reverted, reworked = 1, 2, 4
	rows, err := s.reads.QueryContext(ctx, fmt.Sprintf(`
		SELECT CASE fate WHEN '%s' THEN %d WHEN '%s' THEN %d ELSE 0 END + CASE WHEN reworked THEN %d ELSE 0 END, cost, active_ms, elapsed_ms
		FROM outcome WHERE closed_ms >= $1 AND closed_ms < $2 AND `, pr.WasClosed, closed, pr.WasReverted, reverted, reworked)+scope.sql(),
		from.UnixMilli(), to.UnixMilli())
	if err != nil {
		return o, err
	}
	defer rows.Close()
	var flags, cost, active, elapsed integer
	for columns := []any{&flags, &cost, &active, &elapsed}; rows.Next(); {
		if err := rows.Scan(columns...); err != nil {
			return o, err
		}
		if flags&closed != 0 {
			o.Closed++
			continue
		}
		if flags&reverted != 0 {
			o.Reverted++
		}
		if flags&reworked != 0 {
			o.Reworked++
		}
		o.Costs, o.Active = append(o.Costs, money.Amount(cost)), append(o.Active, millis(int64(active)))
		o.Waiting = append(o.Waiting, millis(int64(max(elapsed-active, 0))))
	}
	return o, rows.Err()
}

// integer is scanned without reflection.
type integer int64

func (i *integer) Scan(src any) error {
	n, ok := src.(int64)
	if *i = integer(n); !ok {
		return fmt.Errorf("an integer column holds %T", src)
	}
	return nil
}
