package store

import (
	"context"
	"time"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
)

// StartCall records a call, and returns its ID.
func (s *Store) StartCall(ctx context.Context, c record.Call) (int64, error) {
	return writeFor(ctx, s, func(tx *txn) int64 {
		return one[int64](tx, `
			INSERT INTO agent_call (run_id, step, name, tree, call, phase, runner, model, prompt, started_ms,
				transcript, withheld, head_sha, head_tree, finished_ms)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11, '', '', 0) RETURNING id`,
			c.RunID, c.Step, c.Name, c.Tree, c.Token, c.Phase, c.Agent.Runner, c.Agent.Model, blob(c.Prompt),
			nowMillis(), blob(""))
	})
}

// NoteStep says what a run's phase is doing other than calling an agent. It is empty for nothing that takes long.
func (s *Store) NoteStep(ctx context.Context, runID int64, step string) error {
	return s.exec(ctx, `UPDATE run SET doing = $2 WHERE id = $1`, runID, blob(step))
}

// FinishCall stores what a call left at once, ahead of its phase's transition,
// so that a retry need not pay for it again.
func (s *Store) FinishCall(ctx context.Context, id int64, result record.CallResult, transcript string) error {
	return s.write(ctx, func(tx *txn) {
		tx.exec(`
			UPDATE agent_call SET transcript = $2, answer = $3, head_sha = $4, head_tree = $5, bundle = $6, withheld = $7,
				finished_ms = $8, left_out = $9
			WHERE id = $1`,
			id, blob(transcript), result.Answer, result.Head.SHA, result.Head.Tree, result.Bundle, blob(result.Withheld),
			nowMillis(), asJSON(&result.LeftOut))
		if result.Edits != "" {
			tx.noteDeeds(id, []run.Deed{{Kind: run.Committed, Detail: result.Edits}})
			runID := one[int64](tx, `SELECT run_id FROM agent_call WHERE id = $1`, id)
			tx.saveArtifact(runID, record.Artifact{Name: record.DiffArtifact, Content: []byte(result.Diff)})
		}
		if c := result.Conversation; c != nil {
			tx.exec(`
				INSERT INTO conversation (change_id, run_id, context, content, saved_ms, tokens)
				SELECT change_id, run.id, $2, $3, $4, (SELECT coalesce(max(`+allTokens+`), 0) FROM ledger
					WHERE run_id = run.id AND ledger.call = agent_call.call AND NOT estimated)
				FROM agent_call JOIN run ON run.id = run_id WHERE agent_call.id = $1
				ON CONFLICT (change_id) DO UPDATE
				SET run_id = excluded.run_id, context = $2, content = $3, saved_ms = $4, tokens = excluded.tokens`,
				id, asJSON(&c.Context), blob(c.Content), c.Saved.UnixMilli())
		}
	})
}

// Conversation returns the builder's for a run, or nil. A build has only its own. A run on a pull request has
// that of the runs before it there, or else that of the build which opened it.
func (s *Store) Conversation(ctx context.Context, change run.Change, r run.Run) (*record.Conversation, error) {
	q, c := s.read(ctx), &record.Conversation{}
	find := func(condition string, id int64) bool {
		return q.lookup(fields{asJSON(&c.Context), &c.Content, &c.Tokens, asMillis(&c.Saved)},
			`SELECT context, content, tokens, saved_ms FROM conversation WHERE `+condition, id)
	}
	const ofRun = `run_id = $1 AND change_id = (SELECT change_id FROM run WHERE id = $1)`
	if !r.Flow.OnPull() {
		if !find(ofRun, r.ID) {
			c = nil
		}
	} else if !find(`change_id = $1`, change.ID) {
		if pull := q.loadPull(change.Repo.ID, change.Number); pull == nil || !find(ofRun, pull.Origin) {
			c = nil
		}
	}
	return c, q.Err()
}

// FinishedCall returns the result of an earlier call with this key that gave a valid answer.
func (s *Store) FinishedCall(ctx context.Context, key record.CallKey) (r record.CallResult, found bool, err error) {
	q := s.read(ctx)
	found = q.lookup(fields{&r.Answer, &r.Head.SHA, &r.Head.Tree, &r.Bundle, &r.Withheld, asJSON(&r.LeftOut)}, `
		SELECT answer, head_sha, head_tree, bundle, withheld, left_out FROM agent_call
		WHERE run_id = $1 AND step = $2 AND name = $3 AND tree = $4 AND answer IS NOT NULL ORDER BY id LIMIT 1`,
		key.RunID, key.Step, key.Name, key.Tree)
	return r, found, q.Err()
}

// LastEdit returns a run's latest, which is zero before the first.
func (s *Store) LastEdit(ctx context.Context, runID int64) (e record.Edit, err error) {
	q := s.read(ctx)
	q.lookup(fields{&e.ID, &e.Tree, &e.Answer, &e.Head.SHA, &e.Head.Tree, &e.Bundle, asJSON(&e.LeftOut)}, `
		SELECT id, tree, answer, head_sha, head_tree, bundle, left_out FROM agent_call
		WHERE run_id = $1 AND head_sha <> '' ORDER BY id DESC LIMIT 1`, runID)
	return e, q.Err()
}

// AdmitCall asks whether a runner may be used. Once a pause has run out, one
// caller is allowed through, and the rest wait for as long again as hold says.
func (s *Store) AdmitCall(ctx context.Context, runner run.Runner, hold time.Duration) (record.Admission, error) {
	var pause record.Pause
	q := s.read(ctx)
	paused := q.lookup(fields{&pause.Service, &pause.Reason, &pause.Probes, asMillis(&pause.Until)},
		`SELECT service, reason, probes, probe_ms FROM runner_pause WHERE runner = $1`, runner)
	if !paused || q.Err() != nil {
		return record.Admission{Allowed: q.Err() == nil}, q.Err()
	}
	if time.Now().Before(pause.Until) {
		return record.Admission{Pause: &pause}, nil
	}
	claim, err := s.db.Writes.ExecContext(ctx, `UPDATE runner_pause SET probe_ms = $1 WHERE runner = $2 AND probe_ms = $3`,
		time.Now().Add(hold).UnixMilli(), runner, asMillis(&pause.Until))
	if err != nil {
		return record.Admission{}, err
	}
	claimed, err := claim.RowsAffected()
	return record.Admission{Pause: &pause, Allowed: claimed == 1}, err
}

// PauseRunner starts or extends a runner's pause.
func (s *Store) PauseRunner(ctx context.Context, runner run.Runner, pause record.Pause) error {
	return s.exec(ctx, `
		INSERT INTO runner_pause (runner, service, reason, probes, probe_ms) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (runner) DO UPDATE SET service = $2, reason = $3, probes = $4, probe_ms = $5`,
		runner, pause.Service, blob(pause.Reason), pause.Probes, asMillis(&pause.Until))
}

// ResumeRunner ends a runner's pause.
func (s *Store) ResumeRunner(ctx context.Context, runner run.Runner) error {
	return s.exec(ctx, `DELETE FROM runner_pause WHERE runner = $1`, runner)
}
