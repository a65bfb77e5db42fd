package store

import (
	"context"
	"fmt"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
)

// Ending is how one run stands, as far as statistics go.
type Ending struct {
	ID          int64
	Result      run.Result
	Phase       run.Phase
	Cause       run.Cause // that it stands at, or did when it was cancelled
	FirstReview *evidence.Round
}

// latest is a subquery for the IDs of so many runs. On run, SQLite would first read all of each repository's.
func (s Scope) latest(runs int) string {
	return fmt.Sprintf("(SELECT run_id FROM listing WHERE %s ORDER BY run_id DESC LIMIT %d)", s.sql(), runs)
}

// Endings lists the latest runs, oldest first.
func (s *Store) Endings(ctx context.Context, scope Scope, runs int) (endings []Ending, err error) {
	type row struct {
		Ending
		work struct{ Rounds []evidence.Round }
	}
	into := func(r *row) fields { return fields{&r.ID, &r.Result, &r.Phase, &r.Cause, asJSON(&r.work)} }
	q := s.read(ctx)
	for _, r := range list(q, into, `SELECT id, result, listing.phase, listing.cause, work
			FROM run JOIN listing ON run_id = id WHERE id IN `+scope.latest(runs)+` ORDER BY id`) {
		if len(r.work.Rounds) > 0 {
			r.FirstReview = &r.work.Rounds[0]
		}
		endings = append(endings, r.Ending)
	}
	return endings, q.Err()
}

// PhaseTotal is what one phase has taken over several runs.
type PhaseTotal struct {
	Phase    run.Phase
	Runs     int
	Attempts int
	Failures int
	Cost     money.Amount
	Time     time.Duration
}

// PhaseTotals adds up the latest runs.
func (s *Store) PhaseTotals(ctx context.Context, scope Scope, runs int) ([]PhaseTotal, error) {
	into := func(t *PhaseTotal) fields {
		return fields{&t.Phase, &t.Runs, &t.Attempts, &t.Failures, &t.Cost, asDuration(&t.Time)}
	}
	q := s.read(ctx)
	return list(q, into, `
		WITH latest AS `+scope.latest(runs)+`
		SELECT phase, count(DISTINCT run_id), count(event), count(*) FILTER (WHERE event LIKE '% failed'),
			CAST(sum(cost) AS BIGINT), CAST(sum(duration_ms) AS BIGINT)
		FROM (
			SELECT run_id, phase, NULL AS event, cost, 0 AS duration_ms FROM ledger
			WHERE run_id IN (SELECT run_id FROM latest) AND NOT in_flight
			UNION ALL
			SELECT run_id, phase, event, 0, duration_ms FROM event
			WHERE run_id IN (SELECT run_id FROM latest) AND duration_ms > 0
		) AS entries GROUP BY phase`), q.Err()
}

// Spending is what one model cost in one phase and day.
type Spending struct {
	Day                       time.Time
	Phase                     run.Phase
	Model                     string
	Tokens                    int64
	Cost, Estimated, Reported money.Amount
}

// Spending lists a period's.
func (s *Store) Spending(ctx context.Context, scope Scope, from, to time.Time) ([]Spending, error) {
	into := func(s *Spending) fields {
		return fields{asMillis(&s.Day), &s.Phase, &s.Model, &s.Tokens, &s.Cost, &s.Estimated, &s.Reported}
	}
	q := s.read(ctx)
	return list(q, into, `
		SELECT day_ms, phase, model, CAST(sum(tokens) AS BIGINT), CAST(sum(cost) AS BIGINT), CAST(sum(estimated) AS BIGINT),
			CAST(sum(reported) AS BIGINT)
		FROM spend WHERE day_ms >= $1 AND day_ms < $2 AND `+scope.sql()+` GROUP BY day_ms, phase, model`,
		from.UnixMilli(), to.UnixMilli()), q.Err()
}

// SourceSpending is what the work from one source cost in one repository.
type SourceSpending struct {
	RepoID int64
	Source run.Source
	Cost   money.Amount
}

// SpendingBySource lists a period's.
func (s *Store) SpendingBySource(ctx context.Context, scope Scope, from, to time.Time) ([]SourceSpending, error) {
	q, into := s.read(ctx), func(s *SourceSpending) fields { return fields{&s.RepoID, &s.Source, &s.Cost} }
	return list(q, into, `SELECT repository_id, source, `+totalCost+` FROM source_spend
		WHERE day_ms >= $1 AND day_ms < $2 AND `+scope.sql()+` GROUP BY repository_id, source`,
		from.UnixMilli(), to.UnixMilli()), q.Err()
}

// Totals is what a period cost, and how many pull requests were merged in it.
func (s *Store) Totals(ctx context.Context, scope Scope, from, to time.Time) (spent money.Amount, merged int, _ error) {
	q := s.read(ctx)
	q.scan(fields{&spent, &merged}, `SELECT
		(SELECT `+totalCost+` FROM source_spend WHERE day_ms >= $1 AND day_ms < $2 AND `+scope.sql()+`),
		(SELECT count(*) FROM outcome WHERE closed_ms >= $1 AND closed_ms < $2 AND fate <> 'closed' AND `+scope.sql()+`)`,
		from.UnixMilli(), to.UnixMilli())
	return spent, merged, q.Err()
}

// CountActive is the number of repositories in which something was spent, or a run began, in a period.
func (s *Store) CountActive(ctx context.Context, scope Scope, from, to time.Time) (int, error) {
	q := s.read(ctx)
	return one[int](q, `
		SELECT count(*) FROM repository WHERE `+scope.on("id")+` AND (
			id IN (SELECT repository_id FROM spend WHERE day_ms >= $1 AND day_ms < $2)
			OR EXISTS (SELECT 1 FROM run WHERE repository_id = repository.id AND created_ms >= $1 AND created_ms < $2))`,
		from.UnixMilli(), to.UnixMilli()), q.Err()
}

// Health is what an operator's alerts watch. It names no repository.
type Health struct {
	Runs          map[run.State]int // that have not ended
	Tripped       int               // runs that the breaker has stopped
	Failing       int               // runs whose phase has failed more than once in a row
	PausedRunners int
	Servers       int // with a lease: the last to die leaves its row behind
	InboxEvents   int
	OldestEvent   time.Time // zero if none is waiting, like OldestJob
	OldestJob     time.Time // for a free worker
	SpentToday    money.Amount
}

// Health reads it.
func (s *Store) Health(ctx context.Context) (Health, error) {
	q, h := s.read(ctx), Health{Runs: map[run.State]int{}}
	var state run.State
	var count int
	for range q.rows(fields{&state, &count}, `SELECT state, count(*) FROM run WHERE `+unfinished+` GROUP BY state`) {
		h.Runs[state] = count
	}
	q.scan(fields{&h.Tripped, &h.Failing, &h.PausedRunners, &h.Servers, &h.InboxEvents, asMillis(&h.OldestEvent),
		asMillis(&h.OldestJob), &h.SpentToday}, `SELECT
		(SELECT count(*) FROM run WHERE state = 'blocked' AND cause = $1),
		(SELECT count(*) FROM run WHERE job_id IS NOT NULL AND failures > 1),
		(SELECT count(*) FROM runner_pause),
		(SELECT count(*) FROM node WHERE NOT $4 OR beat_ms >= `+s.db.Clock()+` - $5),
		(SELECT count(*) FROM inbox WHERE handled_ms IS NULL),
		(SELECT coalesce(min(received_ms), 0) FROM inbox WHERE handled_ms IS NULL),
		(SELECT coalesce(min(CASE WHEN not_before_ms > updated_ms THEN not_before_ms ELSE updated_ms END), 0) FROM run
		 WHERE not_before_ms < $2 AND job_id IN (SELECT id FROM river_job WHERE state = 'available')),
		(SELECT `+totalCost+` FROM spend WHERE day_ms = $3)`,
		run.Tripped, nowMillis(), s.today().UnixMilli(), s.db.Shared, DefaultLease.Milliseconds())
	return h, q.Err()
}
