package store

import (
	"context"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Event is one entry in a run's audit trail.
type Event struct {
	At     time.Time     `json:"at"`
	Event  string        `json:"event"`
	Actor  string        `json:"actor"`
	Phase  run.Phase     `json:"phase"` // that was under way
	Took   time.Duration `json:"nanoseconds"`
	State  run.State     `json:"state"` // that followed
	Reason string        `json:"reason"`
}

// Events returns a run's audit trail, oldest first.
func (s *Store) Events(ctx context.Context, runID int64) ([]Event, error) {
	into := func(e *Event) fields {
		return fields{asMillis(&e.At), &e.Event, &e.Actor, &e.Phase, asDuration(&e.Took), &e.State, &e.Reason}
	}
	return list(s.read(ctx), into,
		`SELECT at_ms, event, actor, phase, duration_ms, state, reason FROM event WHERE run_id = $1 ORDER BY id`, runID)
}

// CallRecord is what is known of an agent call, but for its long texts.
type CallRecord struct {
	ID       int64        `json:"id"`
	Name     string       `json:"name"`
	Phase    run.Phase    `json:"phase"`
	Runner   run.Runner   `json:"runner"`
	Model    string       `json:"model"`
	Started  time.Time    `json:"started,omitzero"`
	Finished time.Time    `json:"finished,omitzero"`
	Answered bool         `json:"answered"`
	Cost     money.Amount `json:"microdollars"`
	Activity string       `json:"activity"`
}

// Calls lists a run's agent calls, oldest first.
func (s *Store) Calls(ctx context.Context, runID int64) ([]CallRecord, error) {
	into := func(c *CallRecord) fields {
		return fields{
			&c.ID, &c.Name, &c.Phase, &c.Runner, &c.Model, asMillis(&c.Started), asMillis(&c.Finished), &c.Answered,
			&c.Activity, &c.Cost,
		}
	}
	return list(s.read(ctx), into, `
		SELECT id, name, phase, runner, model, started_ms, finished_ms, answer IS NOT NULL, coalesce(lines, ''),
			(SELECT `+totalCost+` FROM ledger WHERE run_id = $1 AND ledger.call = agent_call.call AND NOT in_flight)
		FROM agent_call LEFT JOIN activity ON call_id = id WHERE run_id = $1 ORDER BY id`, runID)
}

// CallTexts is what an agent was told, and what it said.
type CallTexts struct {
	Prompt     string `json:"prompt"`
	Transcript string `json:"transcript"`
	Answer     string `json:"answer"`
}

// CallTexts returns those of one of a run's calls, or ErrNoRun.
func (s *Store) CallTexts(ctx context.Context, runID, callID int64) (t CallTexts, err error) {
	err = scan(s.read(ctx), fields{&t.Prompt, &t.Transcript, &t.Answer},
		`SELECT prompt, transcript, coalesce(answer, '') FROM agent_call WHERE run_id = $1 AND id = $2`, runID, callID)
	return t, noRowMeans(ErrNoRun, err)
}
