// Package worker works the queue: it runs a run's phase and commits the
// outcome, and keeps GitHub up to date with each change.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/github/publish"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/outbox"
)

// Config is what the workers need.
type Config struct {
	Store     *store.Store
	Phases    *phase.Phases
	Publisher *publish.Publisher // nil where GitHub is shown nothing
	Breaker   run.Breaker
	Log       *slog.Logger
	Observe   func(Step) // may be nil

	Workers    int           // phases at once
	Grace      time.Duration // how long a stop waits for phases before it interrupts them
	PublishGap time.Duration // the least time between two rounds of writes for one change

	Place string                // names the data folder, which this process holds
	Lease time.Duration         // after so long a silence, other servers take over
	Lead  func(context.Context) // what only one server at a time may do, until the context ends
}

// Step is one attempt at a phase, and the move that followed.
type Step struct {
	Phase  run.Phase
	Took   time.Duration
	Failed bool
	Move   run.Move
}

// phaseRunner does the work of runs.
type phaseRunner interface {
	Run(context.Context, run.Change, run.Run) (phase.Result, error)
	SweepCheckouts(context.Context) error
	Wait()
}

// publisher brings GitHub up to date, and reports whether that took any write.
type publisher interface {
	Publish(context.Context, *outbox.Publication) (wrote bool, err error)
}

// worker has a method for each kind of job. It sees the phases and the publisher only as these interfaces.
type worker struct {
	Config
	phases    phaseRunner
	publisher publisher
	examine   func(context.Context, *job.Tools, run.Repo, run.Request) (checkup.Report, error)
}

// persist repeats a write while the database refuses it.
// River could not record the failure either, and the job would be stuck.
func (w worker) persist(ctx context.Context, write func(context.Context) error) error {
	for {
		err := write(context.WithoutCancel(ctx))
		if _, cycle := errors.AsType[*backlog.CycleError](err); err == nil || cycle || errors.Is(err, store.ErrFenced) {
			return err
		}
		w.Log.Error("writing to the database", "error", err)
		select {
		case <-ctx.Done():
			return err
		case <-time.After(w.Breaker.Backoff):
		}
	}
}

// unlessFenced ends a job whose work has passed to another, and leaves any other error for River to retry.
func unlessFenced(err error) error {
	if errors.Is(err, store.ErrFenced) {
		return queue.Drop(err)
	}
	return err
}
