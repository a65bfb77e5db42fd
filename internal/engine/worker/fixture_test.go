package worker

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/outbox"
)

var (
	issue     = run.Ref{Repo: run.Repo{ID: 1, Owner: "acme", Name: "shop"}, Number: 1}
	prepared  = phase.Result{Outcome: run.Prepared{Policy: run.Policy{Phases: run.Switches{Plan: true}}}}
	errBroken = errors.New("it broke")
)

// fake stands in for the phases and the publisher.
type fake struct {
	run     func(context.Context) (phase.Result, error)
	examine func() (checkup.Report, error)
	publish func(*outbox.Publication) (bool, error)

	runs, sweeps int
}

func (f *fake) Run(ctx context.Context, _ run.Change, _ run.Run) (phase.Result, error) {
	f.runs++
	return f.run(ctx)
}

func (f *fake) Examine(context.Context, *job.Tools, run.Repo, run.Request) (checkup.Report, error) {
	return f.examine()
}

func (f *fake) SweepCheckouts(context.Context) error {
	f.sweeps++
	return nil
}

func (*fake) Wait() {}

func (f *fake) Publish(_ context.Context, p *outbox.Publication) (bool, error) { return f.publish(p) }

// fixture is a worker on a real database, in which a build has just been asked for.
type fixture struct {
	worker
	t     *testing.T
	fake  *fake
	steps []Step
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "colony.db"))
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	f := &fixture{t: t, fake: &fake{
		run:     func(context.Context) (phase.Result, error) { return prepared, nil },
		publish: func(*outbox.Publication) (bool, error) { return false, nil },
	}}
	f.worker = worker{phases: f.fake, publisher: f.fake, examine: f.fake.Examine, Config: Config{
		Phases: new(phase.Phases),
		Store:  db, Log: slog.New(slog.DiscardHandler), Workers: 1, PublishGap: time.Minute,
		Observe: func(step Step) { f.steps = append(f.steps, step) },
	}}
	f.move(func(store.Current) run.Move { return run.Start(run.BuildFlow, run.Request{}) })
	return f
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// move makes a transition as a person would.
func (f *fixture) move(decide func(store.Current) run.Move) {
	f.t.Helper()
	check(f.t, f.Store.Transition(f.t.Context(), store.ByTerminal(issue), func(c store.Current) store.Next {
		return store.Next{Moves: []run.Move{decide(c)}}
	}))
}

func (f *fixture) cancelRun() {
	f.t.Helper()
	f.move(func(c store.Current) run.Move {
		move, err := c.Run.Cancel("maintainer", "")
		check(f.t, err)
		return move
	})
}

// held is a job that the queue has handed over. The test calls its handler, and alone ends its context.
type held struct {
	queue.Job
	ctx    context.Context
	cancel func()
}

// takeJobs returns functions that wait for the next phase or checkup, and for the next publisher.
func (f *fixture) takeJobs() (nextPhase, nextPublisher func() held) {
	f.t.Helper()
	hold := func() (queue.Handler, func() held) {
		jobs := make(chan held, 10)
		handler := func(ctx context.Context, job queue.Job) error {
			ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
			defer cancel()
			jobs <- held{job, ctx, cancel}
			<-f.t.Context().Done()
			return nil
		}
		return handler, func() held { return receive(f.t, jobs) }
	}
	config := queue.Config{Name: "test", Phases: 10, Log: f.Log}
	config.Phase, nextPhase = hold()
	config.Publish, nextPublisher = hold()
	config.Checkup = config.Phase
	workers, err := f.Store.Workers(config)
	check(f.t, err)
	ctx := context.WithoutCancel(f.t.Context())
	check(f.t, workers.Start(ctx))
	f.t.Cleanup(func() { check(f.t, workers.Stop(ctx)) })
	return nextPhase, nextPublisher
}

func (f *fixture) phaseJob() held {
	next, _ := f.takeJobs()
	return next()
}

func (f *fixture) publishJob() held {
	_, next := f.takeJobs()
	return next()
}

// receive has a deadline only to bound a test that has gone wrong.
func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatal("gave up waiting")
	}
	return value
}

func (f *fixture) latest() run.Run {
	f.t.Helper()
	r, err := f.Store.LatestRun(f.t.Context(), issue.Repo.ID, issue.Number)
	check(f.t, err)
	return *r
}

// expectEvents compares the run's audit trail, after its start.
func (f *fixture) expectEvents(want ...string) {
	f.t.Helper()
	events, err := f.Store.Events(f.t.Context(), f.latest().ID)
	check(f.t, err)
	var got []string
	for _, e := range events[1:] {
		got = append(got, e.Event)
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("the events are %q, want %q", got, want)
	}
}

func (f *fixture) expectOneRun() {
	f.t.Helper()
	if f.fake.runs != 1 {
		f.t.Errorf("a phase ran %d times, want once", f.fake.runs)
	}
}

func snoozed(t *testing.T, err error) time.Duration {
	t.Helper()
	snooze, ok := errors.AsType[*rivertype.JobSnoozeError](err)
	if !ok {
		t.Fatalf("the job ended with %v, want it snoozed", err)
	}
	return snooze.Duration
}

func expectDropped(t *testing.T, err error) {
	t.Helper()
	if _, ok := errors.AsType[*rivertype.JobCancelError](err); !ok {
		t.Errorf("the job ended with %v, want it dropped", err)
	}
}
