package store_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// twoServers share a database, as only PostgreSQL allows.
func twoServers(t *testing.T) (senior, junior *world) {
	t.Helper()
	t.Parallel()
	address := testenv.Postgres(t)
	servers := [2]*world{}
	for i := range servers {
		w := &world{t: t, path: address, events: int64(i) << 20}
		w.open()
		t.Cleanup(func() { check(t, w.Close()) })
		var err error
		w.node, err = w.Join(t.Context(), strconv.Itoa(i), 1)
		check(t, err)
		servers[i] = w
	}
	return servers[0], servers[1]
}

func (w *world) leads() bool {
	w.t.Helper()
	leads, err := w.Renew(w.t.Context())
	check(w.t, err)
	return leads
}

func TestASilentServerLosesItsRunsTheLeadAndTheRightToWrite(t *testing.T) {
	senior, junior := twoServers(t)
	senior.commit(first, starting)
	job := <-senior.phaseJobs()
	tend := func() {
		check(t, junior.Expire(t.Context(), time.Minute))
		check(t, junior.Recover(t.Context()))
	}
	tend()
	if !senior.leads() || junior.leads() || junior.latest(first).Streak.Failures != 0 {
		t.Fatal("a living server was disturbed")
	}

	_, err := junior.sql().ExecContext(t.Context(), `UPDATE node SET beat_ms = beat_ms - 61000 WHERE place = '0'`)
	check(t, err)
	tend()
	if !junior.leads() || junior.latest(first).Streak.Failures != 1 {
		t.Error("the silent server's work was not taken over")
	}
	_, renewing := senior.Renew(t.Context())
	for _, err := range []error{
		renewing, senior.finish(job, preparing(money.Budget{})), senior.SetLastTime(t.Context(), store.Delivered, time.Now()),
	} {
		if !errors.Is(err, store.ErrLeaseLost) {
			t.Errorf("got %v", err)
		}
	}
	senior.join(1)
	expectFenced(t, senior.finish(job, preparing(money.Budget{}))) // a new lease gives no right to the old job
}

func TestADeadServerIsNotCountedThoughNoneIsLeftToExpireIt(t *testing.T) {
	senior, _ := twoServers(t)
	_, err := senior.sql().ExecContext(t.Context(),
		`UPDATE node SET beat_ms = beat_ms + CASE WHEN place = '0' THEN -3600000 ELSE 3600000 END`)
	check(t, err)
	if health, err := senior.Health(t.Context()); health.Servers != 1 {
		t.Errorf("%d servers are counted (%v), want 1", health.Servers, err)
	}
}

func TestServersThatRaceKeepOneRunToAChangeAndTheLimitOnBuilds(t *testing.T) {
	senior, junior := twoServers(t)
	startOnce := func(c store.Current) store.Next {
		if c.Active() != nil {
			return store.Next{}
		}
		return enlisting(run.Request{})(c)
	}
	var racing []func() error
	for number := range 8 {
		for _, w := range []*world{senior, junior} {
			fence := w.fence(issue{1, number + 1})
			racing = append(racing, func() error { return w.Transition(t.Context(), fence, startOnce) })
		}
	}
	var group errgroup.Group
	for _, race := range racing {
		group.Go(race)
	}
	check(t, group.Wait())

	all, err := senior.Unfinished(t.Context(), 0)
	if len(all) != 8 || len(senior.running()) != 2 {
		t.Errorf("there are %d runs, of which %v are running: %v", len(all), senior.running(), err)
	}
}

func TestACheckupThatDiedWithItsServerCanBeAskedForAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, starting)
	for range 2 {
		check(t, w.AskForCheckup(t.Context(), first.repoID))
		w.restart()
	}
	var jobs int
	if check(t,
		w.sql().QueryRowContext(t.Context(), `SELECT count(*) FROM river_job WHERE kind = 'checkup'`).Scan(
			&jobs)); jobs != 2 {
		t.Errorf("%d checkups were queued", jobs)
	}
}
