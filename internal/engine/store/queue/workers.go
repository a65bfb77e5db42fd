package queue

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
)

// Job is one that is being worked.
type Job struct {
	ID      int64
	Subject int64 // the ID of its run, change or repository

	// Complete ends the job in a transaction. Its context must derive from the handler's.
	Complete func(context.Context, *sql.Tx) error
}

// A Handler works a job. After an error the job is tried again, unless the error is from Snooze or Drop.
type Handler func(context.Context, Job) error

// Snooze has a job worked again after a pause, at no cost in attempts.
func Snooze(pause time.Duration) error { return river.JobSnooze(pause) }

// Drop ends a job that is no longer wanted.
func Drop(why error) error { return river.JobCancel(why) }

// Config says how one server works jobs.
type Config struct {
	Name                          string
	Phase, Checkup, Warm, Publish Handler       // a nil Phase, Warm or Publish leaves those jobs to others
	Phases                        int           // at once
	Grace                         time.Duration // how long Stop waits before it interrupts jobs
	Log                           *slog.Logger
}

// Workers works jobs from Start until either kind of stop.
type Workers interface {
	Start(context.Context) error
	Stop(context.Context) error
	StopAndCancel(context.Context) error
}

// Workers returns ones that have not been started.
func (q *Queue) Workers(c Config) (Workers, error) {
	workers, queues := river.NewWorkers(), map[string]river.QueueConfig{}
	handle(workers, c.Phase, func(a phaseArgs) int64 { return a.ID })
	handle(workers, c.Checkup, func(a checkupArgs) int64 { return a.ID })
	handle(workers, c.Warm, func(a warmArgs) int64 { return a.ID })
	handle(workers, c.Publish, func(a publishArgs) int64 { return a.ID })
	if c.Phase != nil {
		queues[phaseQueue] = river.QueueConfig{MaxWorkers: c.Phases}
	}
	if c.Warm != nil {
		queues[warmQueue] = river.QueueConfig{MaxWorkers: 1}
	}
	if c.Publish != nil {
		queues[publishQueue] = river.QueueConfig{MaxWorkers: 8}
	}
	return q.newWorkers(&river.Config{
		ID:                c.Name,
		Workers:           workers,
		Queues:            queues,
		FetchCooldown:     fetchCooldown,
		FetchPollInterval: 250 * time.Millisecond,
		JobTimeout:        7 * 24 * time.Hour, // a last resort: agents, gates and git have deadlines of their own
		SoftStopTimeout:   c.Grace,
		Logger:            slog.New(warningsOnly{c.Log.Handler()}),

		CompletedJobRetentionPeriod: time.Hour, // the audit trail is Colony's own
	})
}

func handle[Args river.JobArgs](workers *river.Workers, handler Handler, subject func(Args) int64) {
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[Args]) error {
		complete := func(ctx context.Context, tx *sql.Tx) error {
			_, err := river.JobCompleteTx[*riversqlite.Driver](ctx, tx, job) // any driver for *sql.Tx will do
			return err
		}
		return handler(ctx, Job{ID: job.ID, Subject: subject(job.Args), Complete: complete})
	}))
}

// warningsOnly drops River's account of its own upkeep.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
