package store

import (
	"context"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

// MaxDeeds is how many of its latest a call keeps.
const MaxDeeds = 1000

// NoteActivity adds to the account of what a call has been doing.
func (s *Store) NoteActivity(ctx context.Context, callID int64, deeds []run.Deed) error {
	return s.write(ctx, func(tx *txn) { tx.noteDeeds(callID, deeds) })
}

func (tx *txn) noteDeeds(callID int64, deeds []run.Deed) {
	seq := one[int64](tx, `SELECT coalesce(max(seq), 0) FROM activity WHERE call_id = $1`, callID)
	for _, d := range deeds {
		seq++
		tx.exec(`INSERT INTO activity (call_id, seq, kind, text, detail) VALUES ($1, $2, $3, $4, $5)`,
			callID, seq, d.Kind, blob(d.Text), blob(d.Detail))
	}
	tx.exec(`DELETE FROM activity WHERE call_id = $1 AND seq <= $2`, callID, seq-MaxDeeds)
}

// Deed is one in its place among a call's, which counts from 1.
type Deed struct {
	Seq int64
	run.Deed
}

// Deeds lists so many of a call's latest, oldest first.
func (s *Store) Deeds(ctx context.Context, callID int64, most int) ([]Deed, error) {
	q, into := s.read(ctx), func(d *Deed) fields { return fields{&d.Seq, &d.Kind, &d.Text, &d.Detail} }
	deeds := list(q, into,
		`SELECT seq, kind, text, detail FROM activity WHERE call_id = $1 ORDER BY seq DESC LIMIT $2 + 0`,
		callID, most)
	slices.Reverse(deeds)
	return deeds, q.Err()
}

// lastLines are a call's latest deeds for a terminal, one to a line.
func (q *reader) lastLines(callID int64, most int) string {
	lines := column[string](q, `SELECT text FROM activity WHERE call_id = $1 AND kind NOT IN ($3, $4)
		ORDER BY seq DESC LIMIT $2 + 0`, callID, most, run.Output, run.Committed)
	for i, line := range lines {
		lines[i] = markup.Cut(markup.OneLine(line), 300)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// Doing returns a run's long step, and the latest that an agent has been seen to do in a call that is under way.
func (s *Store) Doing(ctx context.Context, runID int64) (step, activity string, err error) {
	q, callID := s.read(ctx), int64(0)
	q.scan(fields{&step, &callID}, `SELECT doing, (SELECT coalesce(max(id), 0) FROM agent_call
			WHERE run_id = $1 AND agent_call.step = run.step AND finished_ms = 0)
		FROM run WHERE id = $1`, runID)
	return step, q.lastLines(callID, 1), q.Err()
}
