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

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/outbox"
	"colony.example/colony/internal/run/vcs"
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

	room   int // for builds
	node   string
	events int64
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
	events, err := w.DueEvents(w.t.Context(), 100)
	check(w.t, err)
	return events
}

// fence receives a new event about an issue, and returns its fence.
func (w *world) fence(about issue) store.Fence {
	w.t.Helper()
	w.events++
	// It has a line of its own in the inbox, so that it need not wait for the store's reminders.
	check(w.t,
		w.Receive(w.t.Context(), []store.InboxEvent{{Key: rand.Text(), RepoID: -1 - w.events, Signal: []byte("{}")}}))
	events := w.due()
	event := events[len(events)-1]
	event.Number = about.number
	return store.ByEvent(event, about.ref().Repo)
}

// commit makes a transition on behalf of a new event, and returns the latest run.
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
		return moves(c.Run.Advance(run.Prepared{
			Policy: policy, Informed: run.Informed{Base: run.Base{MergeBase: vcs.Commit{SHA: "base", Tree: "tree"}}},
		}))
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
type held struct {
	queue.Job
	ctx context.Context
}

// work starts workers that hand each job of one kind to the test, and keep it running until the test ends.
func (w *world) work(config func(queue.Handler) queue.Config) <-chan held {
	w.t.Helper()
	jobs := make(chan held, 100)
	c := config(func(ctx context.Context, job queue.Job) error {
		jobs <- held{job, ctx}
		<-w.t.Context().Done()
		return nil
	})
	c.Name, c.Phases, c.Log = w.node, cap(jobs), slog.New(slog.DiscardHandler)
	workers, err := w.Workers(c)
	check(w.t, err)
	check(w.t, workers.Start(context.WithoutCancel(w.t.Context())))
	w.t.Cleanup(func() { check(w.t, workers.Stop(context.WithoutCancel(w.t.Context()))) })
	return jobs
}

func (w *world) phaseJobs() <-chan held {
	return w.work(func(hold queue.Handler) queue.Config { return queue.Config{Phase: hold} })
}

func (w *world) publishJobs() <-chan held {
	return w.work(func(hold queue.Handler) queue.Config { return queue.Config{Publish: hold} })
}

// finish commits a phase's outcome as a worker does, whether or not its job has been cancelled.
func (w *world) finish(job held, decide func(store.Current) store.Next) error {
	return w.Transition(context.WithoutCancel(job.ctx), store.ByJob(job.Job), decide)
}

func (w *world) publication(job held) outbox.Publication {
	w.t.Helper()
	p, err := w.Publication(w.t.Context(), job.ID)
	check(w.t, err)
	return p
}

func (w *world) priority(job held) (priority int) {
	w.t.Helper()
	check(w.t, w.sql().QueryRow(`SELECT priority FROM river_job WHERE id = $1`, job.ID).Scan(&priority))
	return priority
}
