package agent_test

import (
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
)

func TestActivityTellsWordsFromCommandsAndEdits(t *testing.T) {
	scripts := map[run.Runner]string{
		run.Claude: `message assistant '{"type":"text","text":"The key is secret."},
			{"type":"tool_use","name":"Bash","input":{"command":"make test"}},
			{"type":"tool_use","name":"Edit","input":{"file_path":"a.go","old_string":"x","new_string":"y"}}' | tr -d '\n'
			echo; succeed`,
		run.Codex: `say 'The key is secret.'
		echo '{"type":"item.started","item":{"command":"make test","type":"command_execution"}}'; end_tool 1
		echo '{"type":"item.completed","item":{"type":"file_change","changes":[{"path":"a.go","kind":"update"}]}}'; succeed`,
	}
	forEachCLI(t, "deeds", func(t *testing.T, runner run.Runner) {
		call := scripted(t, runner, scripts[runner])
		call.Activity = &agent.Activity{Redact: strings.NewReplacer("secret", "hidden").Replace}
		_, err := agent.Run(t.Context(), call)
		check(t, err)
		deeds := call.Activity.Take()
		for _, want := range []run.Deed{
			{Kind: run.Said, Text: "The key is hidden."}, {Kind: run.Ran, Text: "make test"}, {Kind: run.Edited, Text: "a.go"},
		} {
			if !slices.ContainsFunc(deeds, func(d run.Deed) bool { return d.Kind == want.Kind && d.Text == want.Text }) {
				t.Errorf("%+v is not among %+v", want, deeds)
			}
		}
	})
}
