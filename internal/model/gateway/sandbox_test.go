package gateway

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/internal/dev/sandboxtest"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

const codexConfig = `model_provider = "colony"
approval_policy = "never"
check_for_update_on_startup = false
web_search = "disabled"
features = {plugins = false, apps = false}
analytics = {enabled = false}
model_providers.colony = {name = "colony", base_url = "URL", env_key = "TOKEN", wire_api = "responses"}
`

// The model asks for the same tool for ever, so only the cap can end the call.
func TestRealAgentsStopAtTheCap(t *testing.T) {
	bin, node := testenv.NodeModule(t, ".bin"), filepath.Dir(testenv.Program(t, "node"))
	cfg := sandbox.Config{Path: bin + ":" + node + ":/usr/bin:/bin"}
	for cli, c := range map[string]struct {
		script string
		events []string
	}{
		"claude": {
			`export ANTHROPIC_BASE_URL="$GATEWAY` + provider.Messages.Mount +
				`" ANTHROPIC_API_KEY="$TOKEN" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
			echo Work. | claude -p --model model --tools Bash --permission-mode bypassPermissions`,
			[]string{
				anthropicEvents[0],
				`{"type":"content_block_start","index":0,` +
					`"content_block":{"type":"tool_use","id":"toolu_1","name":"Bash","input":{}}}`,
				`{"type":"content_block_delta","index":0,` +
					`"delta":{"type":"input_json_delta","partial_json":"{\"command\":\"touch worked\"}"}}`,
				anthropicEvents[2],
				strings.Replace(anthropicEvents[3], "end_turn", "tool_use", 1),
				anthropicEvents[4],
			},
		},
		"codex": {
			`mkdir ~/.codex; sed "s|URL|$GATEWAY` + provider.Responses.Mount + `|" config.toml >~/.codex/config.toml
			echo Work. | codex exec --skip-git-repo-check -m model -s danger-full-access -`,
			[]string{
				openAIEvents[0],
				`{"type":"response.output_item.done",` +
					`"item":{"type":"function_call","call_id":"c","name":"exec_command","arguments":"{\"cmd\":\"touch worked\"}"}}`,
				openAIEvents[2],
			},
		},
	} {
		t.Run(cli, func(t *testing.T) {
			testenv.NodeModule(t, ".bin/"+cli)
			r := modelRig(t, streams(c.events...))
			r.ledger.limit = 2*cost + 1
			output := sandboxtest.Run(t, cfg, r.Session, fstest.MapFS{"config.toml": {Data: []byte(codexConfig)}},
				"export TOKEN="+r.Token()+"\n"+c.script+` || echo "exit $? $(ls worked)"`)
			r.Close()
			var costs []money.Amount
			for _, e := range r.ledger.all() {
				costs = append(costs, e.Actual.Cost)
			}
			equal(t, "costs", costs, []money.Amount{cost, cost, cost})
			if _, capped := errors.AsType[*money.CapError](r.Err()); !capped || !strings.HasSuffix(output, "exit 1 worked\n") {
				t.Errorf("error %v, rejected %v, output:\n%s", r.Err(), r.Rejected(), output)
			}
		})
	}
}
