package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"colony.example/colony/internal/run"
)

const runColumns = `id, flow, request, policy, work, state, phase, cause, reason, step, stops, failures, waits, not_before_ms`

func runFields(r *run.Run) []any {
	return []any{&r.ID, &r.Flow, asJSON(&r.Request), asJSON(&r.Policy), asJSON(&r.Work), &r.State, &r.Phase, &r.Cause,
		&r.Reason, &r.Step, &r.Stops, &r.Streak.Failures, &r.Streak.Waits, asMillis(&r.NotBefore)}
}

func scanRun(row scanner) (r run.Run, err error) {
	err = row.Scan(runFields(&r)...)
	return r, err
}

func loadRun(ctx context.Context, q querier, id int64) (run.Run, error) {
	return scanRun(q.QueryRowContext(ctx, `SELECT `+runColumns+` FROM run WHERE id = $1`, id))
}

// latestRun is a change's active run, or else the last that ended. It is nil before the first.
func latestRun(ctx context.Context, q querier, changeID int64) (*run.Run, error) {
	r, err := scanRun(q.QueryRowContext(ctx, `SELECT `+runColumns+` FROM run WHERE change_id = $1 AND state <> 'queued'
		ORDER BY state IN ('done', 'cancelled'), id DESC LIMIT 1`, changeID))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &r, err
}

func queuedRuns(ctx context.Context, q querier, changeID int64) ([]run.Run, error) {
	return list(ctx, q, scanRun, `SELECT `+runColumns+` FROM run WHERE change_id = $1 AND state = 'queued' ORDER BY id`, changeID)
}

type foundRun struct {
	run.Run
	changeID int64
}

// findRuns lists the runs that meet a condition, in which $1 is id, oldest first.
func findRuns(ctx context.Context, q querier, condition string, id int64) ([]foundRun, error) {
	scan := func(row scanner) (f foundRun, err error) {
		err = row.Scan(append(runFields(&f.Run), &f.changeID)...)
		return f, err
	}
	return list(ctx, q, scan, `SELECT `+runColumns+`, change_id FROM run WHERE `+condition+` ORDER BY id`, id)
}

// ErrNoRun is the error for an ID that no run has.
var ErrNoRun = errors.New("there is no such run")

// Run returns a run by its ID.
func (s *Store) Run(ctx context.Context, id int64) (run.Run, error) { return loadRun(ctx, s.reads, id) }

// saveRun inserts a run that has no ID yet, or updates one that has, and returns the ID.
func saveRun(ctx context.Context, tx *sql.Tx, change run.Change, r run.Run) (int64, error) {
	values := []any{asJSON(&r.Policy), asJSON(&r.Work), r.State, r.Phase, r.Cause, blob(r.Reason),
		r.Step, r.Stops, r.Streak.Failures, r.Streak.Waits, asMillis(&r.NotBefore),
		asJSON(&r.Request), r.Request.Account, r.Request.Batch, r.Request.OnHold, nowMillis()}
	if r.ID == 0 {
		return scanOne[int64](tx.QueryRowContext(ctx, `
			INSERT INTO run (policy, work, state, phase, cause, reason, step, stops, failures, waits, not_before_ms,
				request, account_id, batch_id, shelved, updated_ms, created_ms, change_id, flow, repository_id)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $16, $17, $18, $19) RETURNING id`,
			append(values, change.ID, r.Flow, change.Repo.ID)...))
	}
	_, err := tx.ExecContext(ctx, `
		UPDATE run SET policy = $1, work = $2, state = $3, phase = $4, cause = $5, reason = $6,
			step = $7, stops = $8, failures = $9, waits = $10, not_before_ms = $11,
			request = $12, account_id = $13, batch_id = $14, shelved = $15, updated_ms = $16
		WHERE id = $17`, append(values, r.ID)...)
	return r.ID, err
}

func loadChange(ctx context.Context, q querier, id int64) (c run.Change, err error) {
	err = q.QueryRowContext(ctx, `
		SELECT c.id, c.number, r.id, r.installation_id, r.owner, r.name
		FROM change c JOIN repository r ON r.id = c.repository_id WHERE c.id = $1`, id).
		Scan(&c.ID, &c.Number, &c.Repo.ID, &c.Repo.Installation, &c.Repo.Owner, &c.Repo.Name)
	return c, err
}

// Owned returns the run that a job may advance, or ErrFenced.
func (s *Store) Owned(ctx context.Context, jobID int64) (run.Change, run.Run, error) {
	var changeID, runID int64
	err := s.reads.QueryRowContext(ctx, `SELECT change_id, id FROM run WHERE job_id = $1`, jobID).Scan(&changeID, &runID)
	if err != nil {
		return run.Change{}, run.Run{}, fenced(err)
	}
	change, err := loadChange(ctx, s.reads, changeID)
	if err != nil {
		return run.Change{}, run.Run{}, err
	}
	r, err := loadRun(ctx, s.reads, runID)
	return change, r, err
}

// LatestRun returns the active run on an issue or pull request, or else the last that ended, or nil.
func (s *Store) LatestRun(ctx context.Context, repoID int64, number int) (*run.Run, error) {
	changeID, err := scanOne[int64](s.reads.QueryRowContext(ctx,
		`SELECT id FROM change WHERE repository_id = $1 AND number = $2`, repoID, number))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return latestRun(ctx, s.reads, changeID)
}

// Scheduled lists the runs that have a job.
func (s *Store) Scheduled(ctx context.Context) ([]int64, error) {
	return list(ctx, s.reads, scanOne[int64], `SELECT id FROM run WHERE job_id IS NOT NULL`)
}

// Idle reports whether nothing is left to do, for a minute at least, unless somebody asks for more.
func (s *Store) Idle(ctx context.Context) (bool, error) {
	return scanOne[bool](s.reads.QueryRowContext(ctx, `
		SELECT NOT EXISTS (SELECT 1 FROM inbox WHERE handled_ms IS NULL)
		   AND NOT EXISTS (SELECT 1 FROM run WHERE job_id IS NOT NULL)
		   AND NOT EXISTS (SELECT 1 FROM change WHERE publish_job_id IS NOT NULL)
		   AND NOT EXISTS (SELECT 1 FROM pull WHERE look_ms < $1)`, time.Now().Add(time.Minute).UnixMilli()))
}
