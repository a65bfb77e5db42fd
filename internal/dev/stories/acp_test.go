package stories

import (
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
)

func TestAnACPAgentIsWatchedPausedAndResumed(t *testing.T) {
	t.Parallel()
	for name, runner := range map[string]string{"gemini": useGemini, "opencode": useOpencode + "model: gpt-6.2-sol\n"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{config: withRealAgents(t), files: githubsim.Files{
				".github/colony.yml": byDefault + useTestGate + runner,
			}})
			w.on(implement,
				part{modelsim.Shell(addTest + "; echo THOUGHT"), modelsim.Shell("sleep 987")},
				part{modelsim.Shell(goodCode), modelsim.Text("It is done.")},
				part{modelsim.Text("Here it is:\n```json\n{\"status\": \"done\", \"summary\": \"Greets {name}.\"}\n```")})
			issue := w.labelledIssue()
			w.await("the tool to be shown", func() bool {
				return w.count(`SELECT count(*) FROM activity WHERE CAST(text AS TEXT) LIKE '%sleep 987%'`) > 0
			})
			issue.say("/colony pause")
			issue.say("/colony resume")
			w.expectPull("tests: 2 passed", "Greets {name}.")
			issue.read = len(issue.byColony(false))

			w.expectCalls(implement, implement, implement, review)
			w.expectResumed(false, true, true, false)
			w.expectText("the correction", w.callsOf(implement)[2].message, "it is not JSON")
			for _, r := range w.model.Requests() {
				if knows := strings.Contains(strings.Join(r.EarlierResults, ""), "THOUGHT"); knows != (len(r.Messages) > 1) {
					t.Errorf("a request with %d messages has the first call's results: %t", len(r.Messages), knows)
				}
			}
			if w.count(`SELECT count(*) FROM agent_call WHERE CAST(transcript AS TEXT) LIKE '%"stopReason":"cancelled"%'`) != 1 {
				t.Error("the program did not report that it was cancelled")
			}
		})
	}
}
