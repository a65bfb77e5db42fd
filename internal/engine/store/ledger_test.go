package store_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

const plenty = 1000 * money.Dollar

var (
	generous = money.Budget{PerCall: plenty, PerRun: plenty, PerDay: plenty}
	// A request costs a dollar and ten tokens, and is estimated at far more.
	estimate = money.Charge{Cost: 50 * money.Dollar, Usage: money.Usage{Output: 5000}}
	actual   = money.Charge{Cost: money.Dollar, Usage: money.Usage{Input: 1, CacheWrite: 2, CacheRead: 3, Output: 4}}
)

// account starts a run with a budget, and returns the account of its first call.
func (w *world) account(about issue, budget money.Budget) run.Account {
	w.t.Helper()
	w.commit(about, starting)
	return run.Account{RunID: w.commit(about, preparing(budget)).ID, Phase: run.PlanPhase, Call: "first"}
}

// request pays for one model request, or returns the cap that refused it.
func (w *world) request(account run.Account, dailyCap money.Amount) *money.CapError {
	w.t.Helper()
	ledger := store.Ledger{Store: w.Store, DailyCap: dailyCap}
	id, err := ledger.Reserve(w.t.Context(), account, estimate)
	if refusal, ok := errors.AsType[*money.CapError](err); ok {
		return refusal
	}
	if err := errors.Join(err, ledger.Settle(w.t.Context(), id, actual)); err != nil {
		w.t.Error(err)
	}
	return nil
}

func TestCaps(t *testing.T) {
	const limit = 2 * money.Dollar
	// Accounts, from the nearest to the one that spends to the farthest.
	const sameCall, sameRun, sameRepository, sameServer = 0, 1, 2, 3
	for _, c := range []struct {
		cap      money.Cap
		budget   money.Budget
		dailyCap money.Amount
		reach    int
	}{
		{money.CallCap, money.Budget{PerCall: limit, PerRun: plenty, PerDay: plenty}, plenty, sameCall},
		{money.RunCap, money.Budget{PerCall: plenty, PerRun: limit, PerDay: plenty}, plenty, sameRun},
		{money.TokenCap, money.Budget{PerCall: plenty, PerRun: plenty, PerDay: plenty, MaxTokens: 20}, plenty, sameRun},
		{money.RepositoryCap, money.Budget{PerCall: plenty, PerRun: plenty, PerDay: limit}, plenty, sameRepository},
		{money.ServerCap, generous, limit, sameServer},
	} {
		t.Run(string(c.cap)+" holds after a restart, and no further than its reach", func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t)
				spender := w.account(first, c.budget)
				nextCall := spender
				nextCall.Call = "next"
				accounts := []run.Account{spender, nextCall, w.account(second, c.budget), w.account(elsewhere, c.budget)}
				for range 2 {
					if refusal := w.request(spender, c.dailyCap); refusal != nil {
						t.Fatalf("too early: %v", refusal)
					}
				}

				midnight := time.Now().Add(24 * time.Hour) // the bubble's clock starts at midnight, UTC
				time.Sleep(24*time.Hour - time.Second)
				w.restart()
				daily := c.reach >= sameRepository
				for distance, account := range accounts {
					refusal := w.request(account, c.dailyCap)
					if (refusal != nil) != (distance <= c.reach) ||
						(refusal != nil && (refusal.Cap != c.cap || refusal.Resets.Equal(midnight) != daily)) {
						t.Errorf("at distance %d: %#v", distance, refusal)
					}
				}
				time.Sleep(time.Second)
				if refusal := w.request(spender, c.dailyCap); (refusal == nil) != daily {
					t.Errorf("the next day: %v", refusal)
				}
			})
		})
	}
}

func TestACapThatNeedsAPersonComesBeforeADailyOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	account := w.account(first, money.Budget{PerCall: money.Dollar, PerRun: money.Dollar, PerDay: money.Dollar})
	_ = w.request(account, money.Dollar) // which reaches all of them
	diff := cmp.Diff(&money.CapError{Cap: money.RunCap, Limit: int64(money.Dollar)}, w.request(account, money.Dollar))
	if diff != "" {
		t.Error(diff)
	}
}

func TestParallelCallsOvershootByNoMoreThanWhatIsInFlight(t *testing.T) {
	t.Parallel()
	const calls, fit = 8, 20
	w := newWorld(t)
	account := w.account(first, money.Budget{PerCall: plenty, PerRun: fit * money.Dollar, PerDay: plenty})
	var admitted atomic.Int64
	var group sync.WaitGroup
	for range calls {
		group.Go(func() {
			for !t.Failed() && w.request(account, plenty) == nil {
				admitted.Add(1)
			}
		})
	}
	group.Wait()

	report, err := w.Report(t.Context(), run.Run{ID: account.RunID})
	check(t, err)
	n, spent := admitted.Load(), run.TotalSpend(report.Spend).Cost
	if n < fit || n >= fit+calls || spent != money.Amount(n)*money.Dollar {
		t.Errorf("%d requests were admitted, and cost %s", n, spent)
	}
}

func TestAnEstimateCountsOnceNobodyCanSettleIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	account := w.account(first, money.Budget{PerCall: plenty, PerRun: estimate.Cost, PerDay: plenty})
	_, err := store.Ledger{Store: w.Store, DailyCap: plenty}.Reserve(t.Context(), account, estimate)
	check(t, err)
	if refusal := w.request(account, plenty); refusal != nil {
		t.Errorf("while it is in flight: %v", refusal)
	}

	w.restart()
	if w.request(account, plenty) == nil {
		t.Error("after a restart it is forgotten")
	}
	report, err := w.Report(t.Context(), run.Run{ID: account.RunID})
	check(t, err)
	want := run.Spend{Phase: run.PlanPhase, Cost: estimate.Cost + actual.Cost, Estimated: true, Sent: 6, Cached: 3}
	if diff := cmp.Diff([]run.Spend{want}, report.Spend); diff != "" {
		t.Error(diff)
	}
}

func TestAnEstimateThatWasNeverSettledCountsOnceItsPhaseEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	account := w.account(first, generous)
	_, err := store.Ledger{Store: w.Store, DailyCap: plenty}.Reserve(t.Context(), account, estimate)
	check(t, err)
	check(t, w.finish(<-w.phaseJobs(), concluding))
	if report, err := w.Report(t.Context(), run.Run{ID: account.RunID}); report.Spent != estimate.Cost {
		t.Errorf("the run has spent %s (%v), want %s", report.Spent, err, estimate.Cost)
	}
}

func TestATransitionBooksItsTimeToThePhaseThatEnded(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, starting)
	r := w.commit(first, func(c store.Current) store.Next {
		next := preparing(generous)(c)
		next.Took = time.Minute
		return next
	})
	report, err := w.Report(t.Context(), *r)
	check(t, err)
	if diff := cmp.Diff([]run.Spend{{Phase: run.PreparePhase, Time: time.Minute}}, report.Spend); diff != "" {
		t.Error(diff)
	}
}
