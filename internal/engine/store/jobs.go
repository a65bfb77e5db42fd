package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/run"
)

// The queues. Phases take minutes, so publishing has workers of its own.
const (
	PhaseQueue   = "phase"
	PublishQueue = "publish"
)

// FetchCooldown is River's least pause between two fetches. It also drops the
// news of a job inserted within that time of the last, so it is kept tiny.
const FetchCooldown = time.Millisecond

// PhaseJob works the current phase of a run.
type PhaseJob struct {
	RunID int64 `json:"run_id"`
}

// Kind implements river.JobArgs.
func (PhaseJob) Kind() string { return "phase" }

// PublishJob brings GitHub up to date with a change.
type PublishJob struct {
	ChangeID int64 `json:"change_id"`
}

// Kind implements river.JobArgs.
func (PublishJob) Kind() string { return "publish" }

// CheckupJob finds out whether a repository is ready.
type CheckupJob struct {
	RepoID int64 `json:"repository_id"`
}

// Kind implements river.JobArgs.
func (CheckupJob) Kind() string { return "checkup" }

// AskForCheckup queues one behind all runs, unless one was asked for in the last hour and has yet to end.
func (s *Store) AskForCheckup(ctx context.Context, repoID int64) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		repo, err := scanRepository(tx.QueryRowContext(ctx, repositoryQuery+`id = $1`, repoID))
		if c := repo.Checkup; err != nil || repo.Presence != run.Installed || (c != nil && c.Pending() && time.Since(c.At) < time.Hour) {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE repository SET checkup = $2 WHERE id = $1`, repoID, asJSON(&checkup.Report{At: time.Now()})); err != nil {
			return err
		}
		_, err = s.jobs.InsertTx(ctx, tx, CheckupJob{repoID}, &river.InsertOpts{Queue: PhaseQueue, MaxAttempts: 3, Priority: 3})
		return err
	})
}

// Colony's breaker counts a job's failures. River only sees, and retries, a failure to record them.
const maxAttempts = 10_000

// schedule queues a run's phase, and makes that job the only one that may advance it.
func (s *Store) schedule(ctx context.Context, tx *sql.Tx, runID int64, flow run.Flow) error {
	options := &river.InsertOpts{Queue: PhaseQueue, MaxAttempts: maxAttempts, Priority: 2}
	if flow.OnPull() { // finishing goes ahead of starting
		options.Priority = 1
	}
	job, err := s.jobs.InsertTx(ctx, tx, PhaseJob{runID}, options)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE run SET job_id = $1 WHERE id = $2`, job.Job.ID, runID)
	return err
}

// evict takes a run's job from it, interrupting the job if it is at work.
func (s *Store) evict(ctx context.Context, tx *sql.Tx, runID int64) error {
	var jobID sql.NullInt64
	if err := tx.QueryRowContext(ctx, `SELECT job_id FROM run WHERE id = $1`, runID).Scan(&jobID); err != nil || !jobID.Valid {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE run SET job_id = NULL WHERE id = $1`, runID); err != nil {
		return err
	}
	return s.cancelJob(ctx, tx, jobID.Int64)
}

func (s *Store) cancelJob(ctx context.Context, tx *sql.Tx, jobID int64) error {
	if _, err := s.jobs.JobCancelTx(ctx, tx, jobID); !errors.Is(err, river.ErrNotFound) {
		return err
	}
	return nil
}

// ensurePublisher queues a change's publisher unless it has one, which will see the new version by itself.
func (s *Store) ensurePublisher(ctx context.Context, tx *sql.Tx, changeID int64) error {
	needless, err := scanOne[bool](tx.QueryRowContext(ctx,
		`SELECT publish_job_id IS NOT NULL OR number = $2 OR presence <> $3 FROM change JOIN repository r ON r.id = repository_id WHERE change.id = $1`,
		changeID, run.WholeRepository, run.Installed))
	if err != nil || needless {
		return err
	}
	job, err := s.jobs.InsertTx(ctx, tx, PublishJob{changeID}, &river.InsertOpts{Queue: PublishQueue, MaxAttempts: maxAttempts})
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE change SET publish_job_id = $1 WHERE id = $2`, job.Job.ID, changeID)
	return err
}
