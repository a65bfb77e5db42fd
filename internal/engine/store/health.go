package store

import (
	"context"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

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
	h := Health{Runs: map[run.State]int{}}
	counts, err := list(s.read(ctx), pairFields[run.State, int],
		`SELECT state, count(*) FROM run WHERE `+unfinished+` GROUP BY state`)
	if err != nil {
		return h, err
	}
	for _, count := range counts {
		h.Runs[count.key] = count.value
	}
	into := fields{&h.Tripped, &h.Failing, &h.PausedRunners, &h.Servers, &h.InboxEvents, asMillis(&h.OldestEvent),
		asMillis(&h.OldestJob), &h.SpentToday}
	err = scan(s.read(ctx), into, `SELECT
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
	return h, err
}
