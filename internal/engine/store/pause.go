package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
)

// AdmitCall asks whether a runner may be used. Once a pause has run out, one
// caller is allowed through, and the rest wait for as long again as hold says.
func (s *Store) AdmitCall(ctx context.Context, runner run.Runner, hold time.Duration) (record.Admission, error) {
	var pause record.Pause
	err := scan(s.read(ctx), fields{&pause.Service, &pause.Reason, &pause.Probes, asMillis(&pause.Until)},
		`SELECT service, reason, probes, probe_ms FROM runner_pause WHERE runner = $1`, runner)
	if errors.Is(err, sql.ErrNoRows) {
		return record.Admission{Allowed: true}, nil
	}
	if err != nil || time.Now().Before(pause.Until) {
		return record.Admission{Pause: &pause}, err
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
