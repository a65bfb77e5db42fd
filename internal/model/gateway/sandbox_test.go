package gateway

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

func newSandbox(t *testing.T, cfg sandbox.Config) *sandbox.Sandbox {
	t.Helper()
	if exec.Command(testenv.Program(t, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true").Run() != nil {
		testenv.Missing(t, "permission to create namespaces")
	}
	cfg.Dir = t.TempDir()
	s, err := sandbox.New(t.Context(), cfg)
	check(t, err)
	return s
}

// runIn returns the output of a script that is given the files, $GATEWAY and $TOKEN.
func (r *rig) runIn(s *sandbox.Sandbox, files fstest.MapFS, script string) string {
	checkout := r.t.TempDir()
	check(r.t, os.CopyFS(checkout, files))
	box, err := s.Open(r.t.Context(), sandbox.Spec{Checkout: checkout, Home: r.t.TempDir(), Gateway: r.Session})
	check(r.t, err)
	defer box.Close()
	var out strings.Builder
	_, err = box.Run(r.t.Context(), sandbox.Command{
		Args: []string{"sh", "-ec", script},
		Env:  []string{"GATEWAY=" + box.GatewayURL, "TOKEN=" + r.Token()}, Stdout: &out, Stderr: &out,
	})
	check(r.t, err)
	return out.String()
}

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text), Mode: 0o644} }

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
	s := newSandbox(t, sandbox.Config{Path: bin + ":" + node + ":/usr/bin:/bin"})
	for cli, c := range map[string]struct {
		script string
		events []string
	}{
		"claude": {
			`export ANTHROPIC_BASE_URL="$GATEWAY` + provider.Anthropic.Mount +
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
			`mkdir ~/.codex; sed "s|URL|$GATEWAY` + provider.OpenAI.Mount + `|" config.toml >~/.codex/config.toml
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
			output := r.runIn(s, fstest.MapFS{"config.toml": file(codexConfig)}, c.script+` || echo "exit $? $(ls worked)"`)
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
