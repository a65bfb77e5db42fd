package store

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"colony.example/colony/internal/job/record"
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
	q := s.read(ctx)
	return list(q, into, `SELECT at_ms, event, actor, phase, duration_ms, state, reason FROM event
		WHERE run_id = $1 ORDER BY id`, runID), q.Err()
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
			&c.Cost,
		}
	}
	q := s.read(ctx)
	calls := list(q, into, `
		SELECT id, name, phase, runner, model, started_ms, finished_ms, answer IS NOT NULL,
			(SELECT `+totalCost+` FROM ledger WHERE run_id = $1 AND ledger.call = agent_call.call AND NOT in_flight)
		FROM agent_call WHERE run_id = $1 ORDER BY id`, runID)
	for i, call := range calls {
		calls[i].Activity = q.lastLines(call.ID, 50)
	}
	return calls, q.Err()
}

// CallTexts is what an agent was told, and what it said.
type CallTexts struct {
	Prompt     string `json:"prompt"`
	Transcript string `json:"transcript"`
	Answer     string `json:"answer"`
}

// CallTexts returns those of one of a run's calls, or ErrNoRun.
func (s *Store) CallTexts(ctx context.Context, runID, callID int64) (t CallTexts, err error) {
	q := s.read(ctx)
	if !q.lookup(fields{&t.Prompt, &t.Transcript, &t.Answer},
		`SELECT prompt, transcript, coalesce(answer, '') FROM agent_call WHERE run_id = $1 AND id = $2`, runID, callID) {
		q.fail(ErrNoRun)
	}
	return t, q.Err()
}

// Summary is what the answer of a call says for people, if it gave one.
func (s *Store) Summary(ctx context.Context, callID int64) (string, error) {
	q := s.read(ctx)
	var answer struct{ Summary string }
	_ = json.Unmarshal(one[[]byte](q, `SELECT answer FROM agent_call WHERE id = $1`, callID), &answer) // it may have none
	return answer.Summary, q.Err()
}

func (tx *txn) saveArtifact(runID int64, a record.Artifact) {
	tx.exec(`INSERT INTO artifact (run_id, name, content) VALUES ($1, $2, $3)
		ON CONFLICT (run_id, name) DO UPDATE SET content = $3`, runID, a.Name, blob(a.Content))
}

// Artifact returns one of a run's files, or nil if it has none of that name.
func (s *Store) Artifact(ctx context.Context, runID int64, name string) ([]byte, error) {
	q := s.read(ctx)
	var content []byte
	q.lookup(fields{&content}, `SELECT content FROM artifact WHERE run_id = $1 AND name = $2`, runID, name)
	return content, q.Err()
}

// Logs lists the names of a run's artifacts that hold gates' output, oldest first.
func (s *Store) Logs(ctx context.Context, runID int64) ([]string, error) {
	q := s.read(ctx)
	return column[string](q, `SELECT name FROM artifact WHERE run_id = $1 AND name LIKE '%.log' ORDER BY name`,
		runID), q.Err()
}

// Report sums up a run so far.
func (s *Store) Report(ctx context.Context, r run.Run) (run.Report, error) {
	q := s.read(ctx)
	return q.report(r), q.Err()
}

func (q *reader) report(r run.Run) (report run.Report) {
	into := func(spend *run.Spend) fields {
		return fields{
			&spend.Phase, &spend.Cost, &spend.Estimated, &spend.Reported, asDuration(&spend.Time), &spend.Sent, &spend.Cached,
		}
	}
	report.Spend = list(q, into, `
		SELECT phase, CAST(sum(cost) AS BIGINT), count(*) FILTER (WHERE estimated) > 0, count(*) FILTER (WHERE reported) > 0,
			CAST(sum(duration_ms) AS BIGINT), CAST(sum(sent) AS BIGINT), CAST(sum(cached) AS BIGINT)
		FROM (
			SELECT phase, at_ms, cost, estimated, reported, 0 AS duration_ms,
				input_tokens + cache_write_tokens + cache_read_tokens AS sent, cache_read_tokens AS cached
			FROM ledger WHERE run_id = $1 AND NOT in_flight
			UNION ALL
			SELECT phase, at_ms, 0, FALSE, FALSE, duration_ms, 0, 0 FROM event WHERE run_id = $1 AND duration_ms > 0
		) AS entries
		GROUP BY phase ORDER BY min(at_ms)`, r.ID)
	report.Spent, report.Epic = q.spent(r), q.epicOf(r.Request.Account)
	report.RefusedHosts = column[string](q, `SELECT host FROM refused_host WHERE run_id = $1 ORDER BY host LIMIT 20`, r.ID)
	return report
}

func (q *reader) spent(r run.Run) money.Amount {
	return one[money.Amount](q, `SELECT `+totalCost+` FROM ledger WHERE account_id = $1 AND NOT in_flight`, r.Account())
}

// Label is the event as people are shown it, since a few of the stored words would puzzle them.
func (e Event) Label() string {
	return strings.NewReplacer("enlisted", "entered the backlog", "shelved", "put on hold",
		"salvaged", "asked to deliver", "stranded", "held up by a closed blocker").Replace(e.Event)
}
