package store

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

// recordOutcome keeps a pull request's row in the ledger's reports current.
func (tx *txn) recordOutcome(current Current, next Next) {
	repoID, pull := current.Change.Repo.ID, next.Pull
	// A lesson can outlast its pull request.
	if r := current.Run; pull == nil && r != nil && r.Phase == run.LearnPhase && r.Work.PullRequest != nil {
		pull = tx.loadPull(repoID, r.Work.PullRequest.Number)
	}
	wasClosed := current.Pull != nil && current.Pull.Outcome != pr.StillOpen
	if pull != nil && (pull.Outcome != pr.StillOpen || wasClosed) {
		tx.saveOutcome(repoID, *pull)
	}
}

func (tx *txn) saveOutcome(repoID int64, p pr.State) {
	if p.Outcome == pr.StillOpen || p.Origin == 0 {
		tx.exec(`DELETE FROM outcome WHERE origin_id = $1`, p.Origin)
		return
	}
	const runs = `(SELECT CAST($1 AS BIGINT) UNION ALL SELECT id FROM run
		WHERE change_id = (SELECT id FROM change WHERE repository_id = $2 AND number = $3))`
	closed := nowMillis()
	if !p.Closed.IsZero() {
		closed = p.Closed.UnixMilli()
	}
	tx.exec(`
		INSERT INTO outcome (origin_id, repository_id, number, closed_ms, fate, reworked, route, model,
			cost, active_ms, elapsed_ms, source)
		VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce((
				SELECT model FROM ledger WHERE run_id = $1 AND phase = 'implement' AND NOT in_flight
				GROUP BY model ORDER BY sum(cost) DESC, model LIMIT 1), ''),
			(SELECT coalesce(sum(cost), 0) FROM ledger WHERE NOT in_flight AND run_id IN `+runs+`),
			(SELECT coalesce(sum(duration_ms), 0) FROM event WHERE run_id IN `+runs+`),
			$4 - (SELECT created_ms FROM run WHERE id = $1), (SELECT source FROM run WHERE id = $1))
		ON CONFLICT (origin_id) DO UPDATE SET fate = $5, reworked = $6, cost = excluded.cost, active_ms = excluded.active_ms`,
		p.Origin, repoID, p.Number, closed, p.Outcome, p.Reworked, cmp.Or(tx.loadRun(p.Origin).Work.Route, run.FullRoute))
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
	query := fmt.Sprintf(`
		SELECT CASE fate WHEN '%s' THEN %d WHEN '%s' THEN %d ELSE 0 END + CASE WHEN reworked THEN %d ELSE 0 END, cost,
			active_ms, elapsed_ms
		FROM outcome WHERE closed_ms >= $1 AND closed_ms < $2 AND `,
		pr.WasClosed, closed, pr.WasReverted, reverted, reworked) + scope.sql()
	var flags, cost integer
	var active, elapsed time.Duration
	q, into := s.read(ctx), fields{&flags, &cost, asDuration(&active), asDuration(&elapsed)}
	for range q.rows(into, query, from.UnixMilli(), to.UnixMilli()) {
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
		o.Costs, o.Active = append(o.Costs, money.Amount(cost)), append(o.Active, active)
		o.Waiting = append(o.Waiting, max(elapsed-active, 0))
	}
	return o, q.Err()
}

// Yield is what became of the pull requests from one source, in one repository, built on one route by one model.
type Yield struct {
	RepoID         int64
	Source         run.Source
	Route          run.Route
	Model          string
	Merged, Closed int
	Cost           money.Amount // of both
}

// Yields is Outcomes by all of those.
func (s *Store) Yields(ctx context.Context, scope Scope, from, to time.Time) ([]Yield, error) {
	into := func(y *Yield) fields {
		return fields{&y.RepoID, &y.Source, &y.Route, &y.Model, &y.Merged, &y.Closed, &y.Cost}
	}
	q := s.read(ctx)
	closed := "closed_ms"
	if !s.db.Shared { // SQLite would sort the month to group it, so it is steered to outcome_by_kind, which is in order
		closed += " + 0"
	}
	yields := list(q, into, `
		SELECT repository_id, source, route, model,
			count(*) FILTER (WHERE fate <> $3), count(*) FILTER (WHERE fate = $3), `+totalCost+`
		FROM outcome WHERE `+closed+` >= $1 AND `+closed+` < $2 AND `+scope.sql()+`
		GROUP BY source, route, model, repository_id`,
		from.UnixMilli(), to.UnixMilli(), pr.WasClosed)
	return yields, q.Err()
}

// MergedPull is one of Colony's, with all that the runs on it cost.
type MergedPull struct {
	Build  Listed
	Number int
	Merged time.Time
	Cost   money.Amount
	Route  run.Route
	Model  string
}

// MergedPulls lists some of a period's, the latest first.
func (s *Store) MergedPulls(
	ctx context.Context, scope Scope, from, to time.Time, skip, limit int,
) ([]MergedPull, error) {
	into := func(p *MergedPull) fields {
		return fields{&p.Build.Run.ID, &p.Number, asMillis(&p.Merged), &p.Cost, &p.Route, &p.Model}
	}
	q := s.read(ctx)
	pulls := list(q, into, fmt.Sprintf(`SELECT origin_id, number, closed_ms, cost, route, model FROM outcome
		WHERE closed_ms >= $1 AND closed_ms < $2 AND fate <> 'closed' AND %s
		ORDER BY closed_ms DESC LIMIT %d OFFSET %d`, scope.sql(), limit, skip), from.UnixMilli(), to.UnixMilli())
	var ids []int64
	for _, p := range pulls {
		ids = append(ids, p.Build.Run.ID)
	}
	for i, build := range q.listed(ids...) {
		pulls[i].Build = build
	}
	return pulls, q.Err()
}
