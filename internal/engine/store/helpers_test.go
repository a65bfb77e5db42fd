package store_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/riverqueue/river"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/outbox"
)

// An issue is a change as GitHub names it.
type issue struct {
	repoID int64
	number int
}

var (
	first     = issue{1, 1}
	second    = issue{1, 2}
	elsewhere = issue{2, 1}
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var newDatabase = sqliteFile

func sqliteFile(t testing.TB) string { return filepath.Join(t.TempDir(), "colony?#%41 é.db") }

// TestMain runs every test on SQLite, and then on PostgreSQL.
func TestMain(m *testing.M) {
	failed := m.Run()
	newDatabase = func(t testing.TB) string {
		t.Log("on PostgreSQL")
		return testenv.Postgres(t)
	}
	os.Exit(failed | m.Run())
}

// sql opens the database beside the store.
func (w *world) sql() *sql.DB {
	w.t.Helper()
	driver, name := "sqlite", (&url.URL{Scheme: "file", Path: w.path}).String()+"?_pragma=busy_timeout(10000)"
	if store.IsPostgres(w.path) {
		driver, name = "pgx", w.path
	}
	db, err := sql.Open(driver, name)
	check(w.t, err)
	w.t.Cleanup(func() { check(w.t, db.Close()) })
	return db
}

// world is a store on disk.
type world struct {
	*store.Store
	t    testing.TB
	path string // or URL

	room    int // for builds
	node    string
	letters int64
}

func newWorld(t testing.TB) *world {
	t.Helper()
	w := &world{t: t, path: newDatabase(t)}
	w.open()
	w.join(0)
	t.Cleanup(func() { check(t, w.Close()) })
	return w
}

func (w *world) open() {
	w.t.Helper()
	var err error
	w.Store, err = store.Open(w.t.Context(), w.path)
	check(w.t, err)
}

func (w *world) restart() {
	w.t.Helper()
	check(w.t, w.Close())
	w.open()
	w.takeOver()
	check(w.t, w.RecheckBlockers(w.t.Context()))
}

// takeOver is what a server does when it finds the last one dead.
func (w *world) takeOver() {
	w.t.Helper()
	w.join(w.room)
	check(w.t, w.Recover(w.t.Context()))
}

// join makes this the server that has the data folder.
func (w *world) join(room int) {
	w.t.Helper()
	node, err := w.Join(w.t.Context(), "here", room)
	check(w.t, err)
	w.node, w.room = node, room
}

func (w *world) due() []store.InboxEvent {
	w.t.Helper()
	letters, err := w.DueEvents(w.t.Context(), 100)
	check(w.t, err)
	return letters
}

// fence receives a new letter about an issue, and returns its fence.
func (w *world) fence(about issue) store.Fence {
	w.t.Helper()
	w.letters++
	// It has a line of its own in the inbox, so that it need not wait for the store's reminders.
	check(w.t, w.Receive(w.t.Context(), []store.InboxEvent{{Key: rand.Text(), RepoID: -1 - w.letters, Signal: []byte("{}")}}))
	letters := w.due()
	letter := letters[len(letters)-1]
	letter.Number = about.number
	return store.ByEvent(letter, about.ref().Repo)
}

// commit makes a transition on behalf of a new letter, and returns the latest run.
func (w *world) commit(about issue, decide func(store.Current) store.Next) *run.Run {
	w.t.Helper()
	check(w.t, w.Transition(w.t.Context(), w.fence(about), decide))
	return w.latest(about)
}

func (w *world) latest(about issue) *run.Run {
	w.t.Helper()
	r, err := w.LatestRun(w.t.Context(), about.repoID, about.number)
	check(w.t, err)
	return r
}

func moves(moves ...run.Move) store.Next { return store.Next{Moves: moves} }

func starting(store.Current) store.Next {
	return moves(run.Start(run.BuildFlow, run.Request{Actor: "maintainer"}))
}

func preparing(budget money.Budget) func(store.Current) store.Next {
	return func(c store.Current) store.Next {
		policy := run.Policy{Budget: budget, Phases: run.Switches{Plan: true, Implement: true}}
		return moves(c.Run.Advance(run.Prepared{Policy: policy, Base: run.Base{MergeBase: run.Commit{SHA: "base", Tree: "tree"}}}))
	}
}

// control applies a person's command to an issue's run.
func (w *world) control(about issue, command func(run.Run, string) (run.Move, error)) {
	w.t.Helper()
	w.commit(about, func(c store.Current) store.Next {
		move, err := command(*c.Run, "maintainer")
		check(w.t, err)
		return moves(move)
	})
}

// held is a job that River is working. Its ctx ends when the job is cancelled.
type held[T river.JobArgs] struct {
	*river.Job[T]
	ctx context.Context
}

// work starts a queue that hands each job to the test, and keeps it running until the test ends.
func work[T river.JobArgs](w *world, queue string) <-chan held[T] {
	w.t.Helper()
	jobs := make(chan held[T], 100)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		jobs <- held[T]{job, ctx}
		<-w.t.Context().Done()
		return nil
	}))
	client, err := river.NewClient(w.Driver(), &river.Config{
		ID: w.node, Workers: workers, Queues: map[string]river.QueueConfig{queue: {MaxWorkers: cap(jobs)}},
		FetchCooldown: store.FetchCooldown, FetchPollInterval: 10 * store.FetchCooldown, TestOnly: true, Logger: slog.New(slog.DiscardHandler),
	})
	check(w.t, err)
	check(w.t, client.Start(context.WithoutCancel(w.t.Context())))
	w.t.Cleanup(func() { check(w.t, client.Stop(context.WithoutCancel(w.t.Context()))) })
	return jobs
}

func (w *world) phaseJobs() <-chan held[store.PhaseJob] {
	return work[store.PhaseJob](w, store.PhaseQueue)
}

func (w *world) publishJobs() <-chan held[store.PublishJob] {
	return work[store.PublishJob](w, store.PublishQueue)
}

// finish commits a phase's outcome as a worker does, whether or not its job has been cancelled.
func (w *world) finish(job held[store.PhaseJob], decide func(store.Current) store.Next) error {
	return w.Transition(context.WithoutCancel(job.ctx), store.ByJob(job.Job), decide)
}

func (w *world) publication(job held[store.PublishJob]) outbox.Publication {
	w.t.Helper()
	p, err := w.Publication(w.t.Context(), job.ID)
	check(w.t, err)
	return p
}
