package store_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

func (i issue) ref() run.Ref {
	return run.Ref{Repo: run.Repo{ID: i.repoID, Installation: 7, Owner: "acme", Name: "app"}, Number: i.number}
}

func enlisting(request run.Request, blockers ...issue) func(store.Current) store.Next {
	links := backlog.Links{Source: backlog.InSpec}
	for _, blocker := range blockers {
		links.Blockers = append(links.Blockers, blocker.ref())
	}
	return func(store.Current) store.Next {
		return store.Next{Moves: []run.Move{run.Enqueue(run.BuildFlow, request)}, Links: []backlog.Links{links}}
	}
}

func resolving(resolution backlog.Resolution) func(store.Current) store.Next {
	return func(store.Current) store.Next { return store.Next{Resolution: resolution} }
}

func concluding(c store.Current) store.Next {
	return moves(c.Run.Advance(run.Concluded{Cause: run.Empty}))
}

// running lists the issues whose runs are.
func (w *world) running() (issues []issue) {
	w.t.Helper()
	entries, err := w.Unfinished(w.t.Context(), 0)
	check(w.t, err)
	for _, e := range entries {
		if e.Run.State == run.Running {
			issues = append(issues, issue{e.Change.Repo.ID, e.Change.Number})
		}
	}
	return issues
}

func (w *world) expectRunning(want ...issue) {
	w.t.Helper()
	if got := w.running(); !slices.Equal(got, want) {
		w.t.Fatalf("running: %v, want %v", got, want)
	}
}

func TestRepositoriesTakeTurnsAndPriorityThenAgeDecideWithinOne(t *testing.T) {
	w := newWorld(t)
	w.join(1)
	for number, priority := range []int{2, 2, 3, 0, 2, 0} {
		w.commit(issue{1, number + 1}, enlisting(run.Request{Priority: priority}))
	}
	w.commit(elsewhere, enlisting(run.Request{Priority: 3}))

	for _, next := range []issue{{1, 1}, elsewhere, {1, 4}, {1, 6}, {1, 2}, {1, 5}, {1, 3}} {
		w.expectRunning(next)
		w.commit(next, concluding)
	}
}

func TestOpenPullRequestsPaceOnlyTheirOwnRepository(t *testing.T) {
	w := newWorld(t)
	w.join(9)
	pull := func(fate pr.Outcome) func(store.Current) store.Next {
		return func(store.Current) store.Next {
			return store.Next{Pull: &pr.State{Number: 50, Own: true, Ending: pr.Ending{Outcome: fate}}, MaxOpenPRs: 2}
		}
	}
	w.commit(issue{1, 50}, pull(pr.StillOpen))
	for _, about := range []issue{first, second, elsewhere} {
		w.commit(about, enlisting(run.Request{}))
	}
	w.expectRunning(first, elsewhere)

	w.control(second, run.Run.Pause)
	w.control(second, run.Run.Resume)
	w.expectRunning(first, elsewhere)

	w.commit(issue{1, 50}, pull(pr.WasMerged))
	w.expectRunning(first, second, elsewhere)
}

func TestWorkOnAPullRequestGoesAheadOfABuild(t *testing.T) {
	w := newWorld(t)
	w.commit(first, starting)
	fix := w.commit(second, func(store.Current) store.Next { return moves(run.Start(run.FixCIFlow, run.Request{})) })
	jobs := w.phaseJobs()
	a, b := <-jobs, <-jobs
	if a.Subject != fix.ID {
		a, b = b, a
	}
	if fix, build := w.priority(a), w.priority(b); fix >= build {
		t.Errorf("the fix has the priority %d and the build %d; the lower goes first", fix, build)
	}
}

func TestACycleIsRefusedByNameAndLeavesNothingBehind(t *testing.T) {
	w := newWorld(t)
	w.commit(first, enlisting(run.Request{}, second))
	w.commit(second, enlisting(run.Request{}, elsewhere, issue{1, 9}))

	for about, want := range map[issue]string{
		elsewhere: "That would make a cycle: #1 waits for acme/app#1 waits for acme/app#2 waits for #1.",
		{1, 9}:    "That would make a cycle: #9 waits for #1 waits for #2 waits for #9.",
	} {
		err := w.Transition(t.Context(), w.fence(about), enlisting(run.Request{}, first))
		if _, refused := errors.AsType[*backlog.CycleError](err); !refused || err.Error() != want || w.latest(about) != nil {
			t.Errorf("got %v and the run %v, want %q and none", err, w.latest(about), want)
		}
	}
}

func TestAQueueStartsNothingPastItsLimitsAndKeepsTheRest(t *testing.T) {
	for name, batch := range map[backlog.Ending]backlog.Batch{
		backlog.OutOfMoney: {MaxCost: money.Dollar, Deadline: time.Now().Add(time.Hour)},
		backlog.OutOfTime:  {MaxCost: 9 * money.Dollar, Deadline: time.Now().Add(-time.Second)},
	} {
		w := newWorld(t)
		w.join(1)
		w.commit(first, enlisting(run.Request{OnHold: true}))
		w.commit(second, enlisting(run.Request{OnHold: true}))
		w.expectRunning()

		id, err := w.StartQueue(t.Context(), batch)
		check(t, err)
		left := 2
		if name == backlog.OutOfMoney {
			r := w.commit(first,
				preparing(money.Budget{PerCall: 9 * money.Dollar, PerRun: 9 * money.Dollar, PerDay: 9 * money.Dollar}))
			ledger := store.Ledger{Store: w.Store, DailyCap: 9 * money.Dollar}
			entry, err := ledger.Reserve(t.Context(), run.Account{RunID: r.ID}, money.Charge{})
			check(t, errors.Join(err, ledger.Settle(t.Context(), entry, money.Charge{Cost: money.Dollar})))
			_, err = ledger.Reserve(t.Context(), run.Account{RunID: r.ID}, money.Charge{})
			if capped, ok := errors.AsType[*money.CapError](err); !ok || capped.Cap != money.BatchCap {
				t.Errorf("past the queue's cap, a request got %v", err)
			}
			w.commit(first, concluding)
			left = 1
		}
		w.expectRunning()
		batch, err = w.Batch(t.Context(), id)
		check(t, err)
		if cleared, err := w.ClearQueue(t.Context(), 0); batch.Ended != name || cleared != left || err != nil {
			t.Errorf("the queue %s, leaving %d (%v); want that it %s, leaving %d", batch.Ended, cleared, err, name, left)
		}
	}
}

func TestCancellingARunLeavesTheBlockersOfTheOneBehindIt(t *testing.T) {
	w := newWorld(t)
	w.commit(first, enlisting(run.Request{}, second))
	w.commit(first, func(store.Current) store.Next { return moves(run.Enqueue(run.EpicFlow, run.Request{}).Behind()) })
	w.control(first, func(r run.Run, actor string) (run.Move, error) { return r.Cancel(actor, "") })
	w.expectRunning()
	w.commit(second, resolving(backlog.Landed))
	w.expectRunning(first)
}

func TestARestartRechecksOpenBlockers(t *testing.T) {
	w := newWorld(t)
	w.commit(first, enlisting(run.Request{}, second))
	check(t, w.Dismiss(t.Context(), w.due()[0]))
	w.restart()
	if events := w.due(); len(events) != 1 || events[0].Number != second.number {
		t.Errorf("the inbox has %v, want an event about the blocker", events)
	}
}

func TestRemindersOfABlockerDoNotPileUp(t *testing.T) {
	w := newWorld(t)
	w.commit(first, enlisting(run.Request{}, second))
	for range 3 {
		check(t, w.RecheckBlockers(t.Context()))
	}
	if events, err := w.OpenEventsLike(t.Context(), w.due()[0], 10); len(events) != 1 {
		t.Errorf("the blocker has %d events (%v), want 1", len(events), err)
	}
}

func TestASubIssueJoinsItsEpicWhateverAPersonHasBegunOnIt(t *testing.T) {
	w := newWorld(t)
	third := issue{1, 3}
	epic := w.commit(first, func(store.Current) store.Next { return moves(run.Enqueue(run.EpicFlow, run.Request{})) })
	build := w.commit(second, starting)
	w.commit(third, func(store.Current) store.Next { return moves(run.Start(run.SpecFlow, run.Request{})) })
	w.commit(first, func(store.Current) store.Next {
		return store.Next{
			Children: []run.Child{
				{Request: run.Request{Number: 2, Account: epic.ID}}, {Request: run.Request{Number: 3, Account: epic.ID}},
			},
		}
	})
	if joined := w.latest(second); joined.ID != build.ID || joined.Account() != epic.ID {
		t.Errorf("the build is run %d on account %d, want %d on %d", joined.ID, joined.Account(), build.ID, epic.ID)
	}
	after := w.commit(third, func(c store.Current) store.Next {
		if c.Epic == nil {
			t.Error("drafting a spec took the issue out of its epic")
		}
		return concluding(c)
	})
	if after.Flow != run.BuildFlow || after.Account() != epic.ID {
		t.Errorf("a %s run on account %d followed the spec", after.Flow, after.Account())
	}
}
