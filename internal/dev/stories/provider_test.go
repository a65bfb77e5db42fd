package stories

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
)

func withRunner(t *testing.T, settings string) setting {
	t.Helper()
	files := githubsim.Files{".github/colony.yml": settings + "\n" + quick + useTestGate}
	return setting{files: files, config: withRealAgents(t)}
}

func TestABriefOverloadEndsNoCall(t *testing.T) {
	t.Parallel()
	for runner, status := range map[string]int{"claude": 529, "codex": http.StatusTooManyRequests} {
		t.Run(runner, func(t *testing.T) {
			w := newWorld(t, withRunner(t, "runner: "+runner))
			var refused atomic.Int64
			w.script(implement, func(c call) part {
				if len(c.results) == 1 && refused.Add(1) <= 5 {
					return part{modelsim.Fail(status, nil)}
				}
				return edits(addTest + "; " + goodCode)
			})
			w.build()
			w.expectPull()
			w.expectCalls(implement, decide)
			if failed := w.count(`SELECT count(*) FROM event WHERE event LIKE '% failed'`); failed > 0 || refused.Load() != 6 {
				t.Errorf("%d phases failed, and the turn was asked for %d times", failed, refused.Load())
			}
		})
	}
}

func TestAPausedRunnerStaysPausedUntilTheProviderAnswers(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	must(w.database().Exec(`INSERT INTO runner_pause VALUES ('command', 'anthropic', 'it is overloaded', 1, 1)`))
	fixed := make(chan struct{})
	restore := sync.OnceFunc(func() { close(fixed) })
	defer restore()
	w.script(implement, func(call) part {
		<-fixed
		return edits(addTest + "; " + goodCode)
	})
	w.labelledIssue()
	w.awaitCall(implement, 1)
	if w.count(`SELECT count(*) FROM runner_pause`) != 1 {
		t.Error("a request that has had no answer ended the pause")
	}
	restore()
	w.settle()
	w.expectPull()
	if w.count(`SELECT count(*) FROM runner_pause`) != 0 {
		t.Error("the runner is still paused")
	}
}

func TestAnUnpricedModelStopsBeforeAnythingIsSpent(t *testing.T) {
	w := newWorld(t, withRunner(t, "runner: claude\nagents: {decide: {runner: codex, model: gpt-9}}"))
	issue := w.build()
	issue.expectComment("`gpt-9` has no price", "COLONY_PRICES_FILE", "gpt-9: {input: ")
	w.expectCalls()

	w.stop()
	w.config.Prices = []byte("gpt-9: {input: 1, output: 5}")
	w.start()
	issue.say("/colony retry")
	w.expectPull()
}

// Only its requests tell which model a program of the repository's own uses.
func TestAnUnpricedRequestStopsTheRunAtOnce(t *testing.T) {
	const asks = `curl -sf -H "x-api-key: $ANTHROPIC_API_KEY" $ANTHROPIC_BASE_URL/v1/messages \
		-d '{"model":"claude-next","messages":[{"role":"user","content":"# Your job: implement"}]}'`
	w := newWorld(t, setting{
		settings: quick + "agents: {implement: {model: claude-next, command: [sh, ask.sh]}}",
		files:    githubsim.Files{"ask.sh": asks},
	})
	w.build().expectComment("`claude-next` has no price", "COLONY_PRICES_FILE")
	calls, requests := w.count(`SELECT count(*) FROM agent_call`), len(w.model.Requests())
	if calls != 1 || requests != 0 {
		t.Errorf("%d agents ran, and %d requests reached the provider", calls, requests)
	}
}

// OpenAI gives no counts before a stream's end, but the response before it has counted most of the prompt.
func TestACutCodexStreamIsNotBookedAsAWholeNewPrompt(t *testing.T) {
	w := newWorld(t, withRunner(t, "runner: codex"))
	var asked atomic.Int64
	w.script(implement, func(call) part {
		if asked.Add(1) == 2 {
			return part{modelsim.Cut()}
		}
		return edits(addTest + "; " + goodCode)
	})
	w.build()
	w.expectPull()
	counted := modelsim.PerResponse.Input + modelsim.PerResponse.CacheWrite + modelsim.PerResponse.CacheRead
	booked := w.count(`SELECT input_tokens + cache_write_tokens + cache_read_tokens FROM ledger WHERE estimated`)
	if booked <= counted || booked > 2*counted {
		t.Errorf("its prompt is booked at %d tokens, and the one before it had %d", booked, counted)
	}
}
