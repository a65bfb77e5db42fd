package store_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
)

func expectFenced(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, store.ErrFenced) {
		t.Errorf("got %v, want ErrFenced", err)
	}
}

func TestATransitionIsAllOrNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	before := w.commit(first, starting)
	job := <-w.phaseJobs()

	// The last move fails, because a change can have only one active run.
	err := w.finish(job, func(c store.Current) store.Next {
		next := preparing(money.Budget{})(c)
		next.Moves = append(next.Moves, starting(c).Moves...)
		return next
	})
	if err == nil {
		t.Fatal("the change has two active runs")
	}
	if diff := cmp.Diff(before, w.latest(first)); diff != "" {
		t.Error(diff)
	}
	check(t, w.finish(job, preparing(money.Budget{}))) // the fence was not used up
}

func TestAnEventMakesOneTransition(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	fence := w.fence(first)
	twoRuns := func(c store.Current) store.Next { return moves(starting(c).Moves[0], starting(c).Moves[0]) }
	if err := w.Transition(t.Context(), fence, twoRuns); err == nil || w.latest(first) != nil || len(w.due()) != 1 {
		t.Fatalf("a failed transition gives %v, and leaves %+v and the events %v", err, w.latest(first), w.due())
	}
	check(t, w.Transition(t.Context(), fence, starting))
	expectFenced(t, w.Transition(t.Context(), fence, starting))
}

func TestAJobMakesOneTransitionAndQueuesTheNext(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, starting)
	jobs := w.phaseJobs()
	job := <-jobs
	check(t, w.finish(job, func(c store.Current) store.Next {
		next := preparing(money.Budget{})(c)
		next.Artifacts = []record.Artifact{{Name: "commits", Content: []byte("bundle\x00\xff")}}
		return next
	}))
	expectFenced(t, w.finish(job, preparing(money.Budget{})))

	change, r, err := w.RunOfJob(t.Context(), (<-jobs).ID)
	if err != nil || change.Repo.String() != "acme/app" || r.Phase != run.PlanPhase {
		t.Errorf("the next job has %+v in phase %s, %v", change, r.Phase, err)
	}
	if bundle, err := w.Artifact(t.Context(), r.ID, "commits"); string(bundle) != "bundle\x00\xff" {
		t.Errorf("the commits are %q, %v", bundle, err)
	}
}

func TestPausingInterruptsAJobAndFencesItForGood(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, starting)
	jobs := w.phaseJobs()
	stale := <-jobs
	w.control(first, run.Run.Pause)
	<-stale.ctx.Done()
	if scheduled, err := w.Scheduled(t.Context()); len(scheduled) > 0 || err != nil {
		t.Errorf("the runs with a job are %v, %v", scheduled, err)
	}

	w.control(first, run.Run.Resume)
	expectFenced(t, w.finish(stale, preparing(money.Budget{})))
	check(t, w.finish(<-jobs, preparing(money.Budget{})))
}

func TestANewBudgetLeavesTheJobAtWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, starting)
	job := <-w.phaseJobs()
	w.control(first, func(r run.Run, actor string) (run.Move, error) { return r.SetBudget(actor, 9*money.Dollar, 0) })
	check(t, w.finish(job, preparing(money.Budget{PerRun: money.Dollar})))
	if got := w.latest(first).Budget().PerRun; got != 9*money.Dollar {
		t.Errorf("the budget is %s", got)
	}
}

func TestOneTransitionReplacesARun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(second, starting)
	old := w.commit(first, starting)
	replacement := w.commit(first, func(c store.Current) store.Next {
		cancelled, err := c.Run.Cancel("maintainer", "Superseded.")
		check(t, err)
		return moves(cancelled, starting(c).Moves[0])
	})
	w.commit(first, func(c store.Current) store.Next {
		if c.Run.ID == old.ID || c.Run.ID != replacement.ID || c.RunsLastHour != 2 {
			t.Errorf("the change has run %d, and %d in the last hour", c.Run.ID, c.RunsLastHour)
		}
		return store.Next{}
	})
}

func TestRecoverReplacesOnlyTheJobsThatWereAtWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, starting)
	check(t, w.Recover(t.Context()))
	if streak := w.latest(first).Streak; streak.Failures != 0 {
		t.Errorf("a run that was only queued has the streak %+v", streak)
	}

	jobs := w.phaseJobs()
	for crashes := 1; crashes <= run.MaxFailures; crashes++ {
		dead := <-jobs
		w.takeOver()
		expectFenced(t, w.finish(dead, preparing(money.Budget{})))
		if r := w.latest(first); r.Streak.Failures != crashes || !r.NotBefore.IsZero() {
			t.Fatalf("after %d crashes the run has the streak %+v, and waits until %s", crashes, r.Streak, r.NotBefore)
		}
	}
	if r := w.latest(first); r.Cause != run.Tripped {
		t.Errorf("a run that keeps killing the server is %s", r.State)
	}
}

func TestAFailedStatementDoomsItsTransaction(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.once(`ALTER TABLE event RENAME TO gone`)
	err := w.Transition(t.Context(), w.fence(first), starting)
	if err == nil || !strings.Contains(err.Error(), "event") || w.latest(first) != nil {
		t.Errorf("with no table for its audit event, a transition gives %v and leaves %+v", err, w.latest(first))
	}

	// No query follows this one, so only the commit can report it.
	w.once(`ALTER TABLE errand RENAME TO gone_too`)
	err = w.AddRequests(t.Context(), first.ref().Repo, backlog.ExternalRequest{Key: "a"})
	if repos, _ := w.Repositories(t.Context(), store.Everything); err == nil || len(repos) > 0 {
		t.Errorf("with no table for it, a request gives %v and leaves %+v", err, repos)
	}
}
