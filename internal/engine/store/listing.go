package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

// Filter chooses runs for a list.
type Filter struct {
	Scope  Scope
	States []run.State // none for any
	Before int64       // a run's ID, or zero
	Limit  int
}

func (f Filter) sql() string {
	var states []string
	for _, state := range f.States {
		states = append(states, "'"+strings.ReplaceAll(string(state), "'", "''")+"'")
	}
	if len(states) == 0 {
		return f.Scope.sql()
	}
	// Adding 0 leaves the choice of index to the states.
	return fmt.Sprintf("state IN (%s) AND %s", strings.Join(states, ", "), f.Scope.on("repository_id + 0"))
}

// newest is a subquery for the IDs of the runs that a filter chooses, in which $1 is below.
func (f Filter) newest() string {
	return fmt.Sprintf("(SELECT id FROM run WHERE id < $1 AND %s ORDER BY id DESC LIMIT %d)", f.sql(), f.Limit)
}

func (f Filter) below() int64 { return cmp.Or(f.Before, math.MaxInt64) }

// Listed is a run in a list.
type Listed struct {
	Entry
	Cost             money.Amount
	Fate             pr.Outcome // of the pull request that it opened
	Created, Updated time.Time
}

// List returns the newest runs that a filter chooses, newest first.
func (s *Store) List(ctx context.Context, f Filter) ([]Listed, error) {
	return s.listed(ctx, `id IN `+f.newest(), f.below())
}

// Listed returns a run by its ID.
func (s *Store) Listed(ctx context.Context, id int64) (Listed, error) {
	found, err := s.listed(ctx, `id = $1`, id)
	if len(found) == 0 {
		return Listed{}, cmp.Or(err, ErrNoRun)
	}
	return found[0], err
}

func (s *Store) listed(ctx context.Context, condition string, id int64) ([]Listed, error) {
	scan := func(row scanner) (l Listed, err error) {
		c := &l.Change
		err = row.Scan(append(runFields(&l.Run), asMillis(&l.Created), asMillis(&l.Updated), &l.Cost, &l.Fate,
			&c.ID, &c.Number, &c.Repo.ID, &c.Repo.Installation, &c.Repo.Owner, &c.Repo.Name)...)
		return l, err
	}
	all, err := list(ctx, s.reads, scan, `
		SELECT chosen.*, change.number, repository.id, installation_id, owner, name FROM (
			SELECT `+runColumns+`, created_ms, updated_ms,
				(SELECT CAST(coalesce(sum(cost), 0) AS BIGINT) FROM ledger WHERE run_id = run.id AND NOT in_flight),
				coalesce((SELECT fate FROM outcome WHERE origin_id = run.id), ''), change_id
			FROM run WHERE `+condition+`
		) AS chosen JOIN change ON change.id = change_id JOIN repository ON repository.id = change.repository_id ORDER BY chosen.id DESC`, id)
	for i, l := range all {
		if err == nil && l.Run.State == run.Backlogged {
			all[i].Wait, err = waitOf(ctx, s.reads, l.Change)
		}
	}
	return all, err
}

// Count is how many runs a filter with states chooses, whatever its limit.
func (s *Store) Count(ctx context.Context, f Filter) (int, error) {
	return scanOne[int](s.reads.QueryRowContext(ctx, `SELECT count(*) FROM run WHERE `+f.sql()))
}

// Ending is how one run stands, as far as statistics go.
type Ending struct {
	State       run.State
	Phase       run.Phase
	Cause       run.Cause
	BlockedBy   run.Cause // when it was cancelled
	FirstReview *evidence.Round
}

// Endings lists the runs that a filter chooses.
func (s *Store) Endings(ctx context.Context, f Filter) ([]Ending, error) {
	scan := func(row scanner) (e Ending, err error) {
		var work struct {
			Rounds    []evidence.Round
			BlockedBy run.Cause `json:"blocked_by"`
		}
		if err = row.Scan(&e.State, &e.Phase, &e.Cause, asJSON(&work)); len(work.Rounds) > 0 {
			e.FirstReview = &work.Rounds[0]
		}
		e.BlockedBy = work.BlockedBy
		return e, err
	}
	return list(ctx, s.reads, scan, `SELECT state, phase, cause, work FROM run WHERE id IN `+f.newest(), f.below())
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

// PhaseTotals adds up the runs that a filter chooses.
func (s *Store) PhaseTotals(ctx context.Context, f Filter) ([]PhaseTotal, error) {
	scan := func(row scanner) (t PhaseTotal, err error) {
		var took int64
		err = row.Scan(&t.Phase, &t.Runs, &t.Attempts, &t.Failures, &t.Cost, &took)
		t.Time = millis(took)
		return t, err
	}
	return list(ctx, s.reads, scan, `
		SELECT phase, count(DISTINCT run_id), count(event), count(*) FILTER (WHERE event LIKE '% failed'), CAST(sum(cost) AS BIGINT), CAST(sum(duration_ms) AS BIGINT)
		FROM (
			SELECT run_id, phase, NULL AS event, cost, 0 AS duration_ms FROM ledger WHERE run_id IN `+f.newest()+` AND NOT in_flight
			UNION ALL
			SELECT run_id, phase, event, 0, duration_ms FROM event WHERE run_id IN `+f.newest()+` AND duration_ms > 0
		) AS entries GROUP BY phase`, f.below())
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
	scan := func(row scanner) (s Spending, err error) {
		err = row.Scan(asMillis(&s.Day), &s.Phase, &s.Model, &s.Tokens, &s.Cost, &s.Estimated, &s.Reported)
		return s, err
	}
	return list(ctx, s.reads, scan, `
		SELECT day_ms, phase, model, CAST(sum(tokens) AS BIGINT), CAST(sum(cost) AS BIGINT), CAST(sum(estimated) AS BIGINT), CAST(sum(reported) AS BIGINT)
		FROM spend WHERE day_ms >= $1 AND day_ms < $2 AND `+scope.sql()+` GROUP BY day_ms, phase, model`,
		from.UnixMilli(), to.UnixMilli())
}

// CountActive is the number of repositories in which something was spent, or a run began, in a period.
func (s *Store) CountActive(ctx context.Context, scope Scope, from, to time.Time) (int, error) {
	return scanOne[int](s.reads.QueryRowContext(ctx, `
		SELECT count(*) FROM repository WHERE `+scope.on("id")+` AND (
			id IN (SELECT repository_id FROM spend WHERE day_ms >= $1 AND day_ms < $2)
			OR EXISTS (SELECT 1 FROM run WHERE repository_id = repository.id AND created_ms >= $1 AND created_ms < $2))`, from.UnixMilli(), to.UnixMilli()))
}
