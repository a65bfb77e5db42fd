package stories

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/run/money"
)

// Whole dollars for a million tokens, so that a token costs a whole number of micro-dollars.
const prices = `
claude-sonnet-5: {input: 3, output: 17, cache_write: 5, cache_read: 1}
claude-sonnet-5-6: {input: 3, output: 17, cache_write: 5, cache_read: 1}
gpt-6.2-sol: {input: 3, output: 17, cache_write: 5, cache_read: 1}
gemini-3.8-flash: {input: 3, output: 17, cache_write: 5, cache_read: 1}
`

func costOf(u modelsim.Usage) money.Amount {
	return money.Amount(3*u.Input + 17*u.Output + 5*u.CacheWrite + u.CacheRead)
}

// perResponse is about 2.4 cents.
var perResponse = costOf(modelsim.PerResponse)

func priced(c *Config) { c.Prices = []byte(prices) }

func loops() part { return part{modelsim.Shell("true")} }

// expectLedger holds the ledger to what the model served, and returns that.
func (w *world) expectLedger() (served money.Amount) {
	w.Helper()
	for _, usage := range w.model.Usage() {
		served += costOf(usage)
	}
	var recorded money.Amount
	if err := w.database().QueryRow(`SELECT sum(cost) FROM ledger`).Scan(&recorded); err != nil || recorded != served {
		w.Errorf("the ledger has %d micro-dollars (%v), and the model served %d", recorded, err, served)
	}
	return served
}

func TestALoopingModelIsStoppedAtTheCap(t *testing.T) {
	t.Parallel()
	for _, runner := range []string{"claude", "codex"} {
		t.Run(runner, func(t *testing.T) {
			agents := withRealAgents(t)
			w := newWorld(t, setting{
				files:  githubsim.Files{".github/colony.yml": "runner: " + runner + "\nbudget: {per_run: 0.10}\n" + useTestGate},
				config: func(c *Config) { agents(c); priced(c) },
			})
			w.on(implement, part{modelsim.Shell(addTest), modelsim.Shell("true")}, edits(goodCode))
			issue := w.build()

			issue.expectComment("the run reached its cap of $0.10", "/colony budget")
			issue.expectStatus("| plan | 1 task |", "$0.02 |\n| implement | 0 of 1 task done |", "$0.12 of $0.10")
			if spent := w.expectLedger(); spent != 5*perResponse {
				t.Errorf("it spent %d, want the five responses that it takes to reach the cap", spent)
			}

			issue.say("/colony budget $1")
			w.expectPull("tests: 2 passed") // the call that was cut short wrote the test
			w.expectLedger()
			w.expectCalls(plan, implement, implement, review, decide)
		})
	}
}

func TestTheCapHoldsAcrossParallelReviewersRetriesAndRestarts(t *testing.T) {
	const limit = 20 * money.Cent
	w := newWorld(t, setting{settings: "personas: backend\nbudget: {per_run: 0.20}", config: priced})
	w.on(implement, edits(addTest+"; "+goodCode+"; seq 20 >names.txt"))
	w.on(review, loops())
	issue := w.build()
	issue.expectComment("reached its cap of $0.20")
	spent := w.expectLedger()
	if spent < limit || spent >= limit+3*perResponse {
		t.Errorf("three reviewers spent up to %s against a cap of %s", spent, limit)
	}

	w.stop()
	w.start()
	issue.say("/colony retry\n/colony budget 0.15")
	issue.expectComment("would stop the run at the same place")
	issue.expectComment("has already spent " + spent.String())
	if w.expectLedger() != spent {
		t.Error("it spent more")
	}

	w.on(review, says(approval))
	issue.say("/colony budget 2")
	w.expectPull()
	if len(w.callsOf(implement)) != 1 {
		t.Error("the work was not kept")
	}
}

func TestTheNarrowerCaps(t *testing.T) {
	t.Parallel()
	tokens := modelsim.PerResponse.Input + modelsim.PerResponse.CacheWrite + modelsim.PerResponse.CacheRead +
		modelsim.PerResponse.Output
	for name, c := range map[string]struct {
		budget, says string
		responses    money.Amount
	}{
		"one call": {"per_phase: 0.05", "one agent call reached its cap of $0.05", 1 + 3},
		"tokens":   {fmt.Sprint("max_tokens: ", 3*tokens), fmt.Sprintf("cap of %d tokens", 3*tokens), 3},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: "budget: {" + c.budget + "}", config: priced})
			idle := modelsim.Shell("true")
			w.on(implement, loops(), part{idle, idle, idle, idle, modelsim.Shell(goodCode), modelsim.Answer(done)})
			issue := w.build()
			issue.expectComment(c.says)
			if spent := w.expectLedger(); spent != c.responses*perResponse {
				t.Errorf("it took %d responses, want %d", spent/perResponse, c.responses)
			}
			issue.say("/colony budget 1")
			w.expectPull()
		})
	}
}

func TestADailyCapIsAWait(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]setting{
		"repository": {settings: "budget: {per_day: 0.02}", config: priced},
		"server":     {config: func(c *Config) { priced(c); c.DailyBudget = 2 * money.Cent }},
	} {
		t.Run(name, func(t *testing.T) {
			s.stopClock = true
			w := newWorld(t, s)
			issue := w.labelledIssue()
			issue.awaitStatus("Colony is waiting")
			issue.expectStatus("the "+name+" reached its daily cap of $0.02", "try again by itself at 00:00 UTC")
			w.expectCalls(plan)

			w.clock.Advance(24 * time.Hour)
			w.on(implement, says(answer{Status: "question", Summary: "Shall I?"}))
			issue.say("/colony retry")
			issue.expectComment("Shall I?")
		})
	}
}

func TestABadKeyPausesTheRunnerOnceForEveryoneAndItRecovers(t *testing.T) {
	w := newWorld(t, setting{config: func(c *Config) { c.Backoff = time.Hour }})
	var fixed atomic.Bool
	w.script(plan, func(call) part {
		if fixed.Load() {
			return says(oneTask)
		}
		return part{modelsim.Fail(http.StatusUnauthorized, nil)}
	})
	first := w.labelledIssue()
	first.awaitStatus("Colony is waiting")
	others := []*thread{w.labelledIssue(), w.labelledIssue()}
	for _, issue := range others {
		issue.awaitStatus("Colony is waiting")
		issue.expectStatus("anthropic is unavailable: it rejected the key")
	}
	w.expectCalls(plan)

	// An hour passes, with nobody's help.
	fixed.Store(true)
	w.stop()
	for _, statement := range []string{
		`UPDATE runner_pause SET probe_ms = 1`, `UPDATE run SET not_before_ms = 1`,
		`UPDATE river_job SET state = 'available', scheduled_at = created_at WHERE state = 'scheduled'`,
	} {
		must(w.database().Exec(statement))
	}
	w.config.Backoff = 10 * time.Millisecond
	w.start()
	w.settle()
	for range 3 {
		w.expectPull()
	}
	if log := w.log.String(); strings.Contains(log, "Attempt 1 of 5") {
		t.Errorf("the outage was counted as a failure:\n%s", log)
	}
}
