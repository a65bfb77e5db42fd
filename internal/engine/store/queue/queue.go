// Package queue keeps Colony's jobs in its database, with River.
//
// None of River's generic types shows in this package's own, not even in a private field:
// Go would compile all of their methods again in each package that uses the store.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
)

const (
	// Phases take minutes, so publishing has a queue and workers of its own.
	phaseQueue, publishQueue = "phase", "publish"
	// Warming has one worker of its own, so that no run waits for a worker behind it.
	warmQueue = "warm"

	// fetchCooldown is River's least pause between two fetches. It also drops the
	// news of a job inserted within that time of the last, so it is kept tiny.
	fetchCooldown = time.Millisecond

	// Colony's breaker counts a job's failures. River only sees, and retries, a failure to record them.
	maxAttempts = 10_000
)

type (
	phaseArgs struct {
		ID int64 `json:"run_id"`
	}
	publishArgs struct {
		ID int64 `json:"change_id"`
	}
	checkupArgs struct {
		ID int64 `json:"repository_id"`
	}
	warmArgs checkupArgs
)

func (phaseArgs) Kind() string   { return "phase" }
func (publishArgs) Kind() string { return "publish" }
func (warmArgs) Kind() string    { return "warm" }
func (checkupArgs) Kind() string { return "checkup" }

// Queue adds and cancels jobs inside the caller's transactions.
type Queue struct {
	client interface {
		InsertTx(context.Context, *sql.Tx, river.JobArgs, *river.InsertOpts) (*rivertype.JobInsertResult, error)
		JobGetTx(context.Context, *sql.Tx, int64) (*rivertype.JobRow, error)
		JobCancelTx(context.Context, *sql.Tx, int64) (*rivertype.JobRow, error)
	}
	newWorkers func(*river.Config) (Workers, error)
	migrate    func(context.Context) error
	added      chan<- struct{}
}

// New returns the queue in a database.
func New(driver riverdriver.Driver[*sql.Tx]) (*Queue, error) {
	client, err := river.NewClient(driver, &river.Config{FetchCooldown: fetchCooldown})
	added, forWorkers := make(chan struct{}, 1), driver
	if _, polls := driver.(*riversqlite.Driver); polls {
		forWorkers = waking{driver, added}
	}
	return &Queue{
		added:      added,
		client:     client,
		newWorkers: func(config *river.Config) (Workers, error) { return river.NewClient(forWorkers, config) },
		migrate: func(ctx context.Context) error {
			migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
			if err == nil {
				_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
			}
			return err
		},
	}, err
}

// Migrate brings River's tables up to date.
func (q *Queue) Migrate(ctx context.Context) error { return q.migrate(ctx) }

// AddPhase queues the current phase of a run. An urgent one goes ahead of the others.
func (q *Queue) AddPhase(ctx context.Context, tx *sql.Tx, runID int64, urgent bool) (jobID int64, err error) {
	options := river.InsertOpts{Queue: phaseQueue, MaxAttempts: maxAttempts, Priority: 2}
	if urgent {
		options.Priority = 1
	}
	return q.add(ctx, tx, phaseArgs{runID}, options)
}

// AddPublish queues the publisher of a change.
func (q *Queue) AddPublish(ctx context.Context, tx *sql.Tx, changeID int64) (jobID int64, err error) {
	return q.add(ctx, tx, publishArgs{changeID}, river.InsertOpts{Queue: publishQueue, MaxAttempts: maxAttempts})
}

// AddCheckup queues the checkup of a repository, behind all phases.
func (q *Queue) AddCheckup(ctx context.Context, tx *sql.Tx, repoID int64) error {
	_, err := q.add(ctx, tx, checkupArgs{repoID}, river.InsertOpts{Queue: phaseQueue, MaxAttempts: 3, Priority: 3})
	return err
}

// AddWarm queues the warming of a repository.
func (q *Queue) AddWarm(ctx context.Context, tx *sql.Tx, repoID int64) error {
	_, err := q.add(ctx, tx, warmArgs{repoID}, river.InsertOpts{Queue: warmQueue, MaxAttempts: 1})
	return err
}

func (q *Queue) add(ctx context.Context, tx *sql.Tx, args river.JobArgs, options river.InsertOpts) (int64, error) {
	added, err := q.client.InsertTx(ctx, tx, args, &options)
	if err != nil {
		return 0, err
	}
	if options.Queue == phaseQueue {
		select {
		case q.added <- struct{}{}:
		default: // the news is on its way, or nobody listens
		}
	}
	return added.Job.ID, nil
}

// Cancel ends a job, if it still exists, and interrupts it if it is running.
func (q *Queue) Cancel(ctx context.Context, tx *sql.Tx, jobID int64) error {
	if _, err := q.client.JobCancelTx(ctx, tx, jobID); !errors.Is(err, river.ErrNotFound) {
		return err
	}
	return nil
}

// Attempt returns the name of the workers that took a running job, and when they did.
func (q *Queue) Attempt(ctx context.Context, tx *sql.Tx, jobID int64) (by string, at *time.Time, err error) {
	job, err := q.client.JobGetTx(ctx, tx, jobID)
	if err != nil {
		return "", nil, err
	}
	return job.AttemptedBy[len(job.AttemptedBy)-1], job.AttemptedAt, nil
}
