package agent_test

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
)

const (
	schemaSource = `{"type":"object","properties":{"ok":{"type":"boolean"}}}`
	answer       = `{"ok":true}`
)

// dialects defines, for each runner, shell functions that say things in its program's words.
var dialects = map[run.Runner]string{
	run.Claude: `
message() { echo '{"type":"'$1'","message":{"content":['"$2"']}}'; }
begin_tool() { message assistant '{"type":"text","text":"Testing."},{"type":"tool_use","name":"'$1'"}'; }
end_tool() { message user '{"type":"tool_result","tool_use_id":"'$1'","content":"ok"}'; }
result() { echo '{"type":"result","subtype":"success",'"$1"'}'; }
succeed() { result '"is_error":false,"result":"Done.","structured_output":{"ok":true}'; }
fail() { result '"is_error":true,"result":"the key was refused"'; }
`,
	run.Codex: `
begin_tool() { echo '{"type":"item.started","item":{"command":"'$1'","type":"command_execution"}}'; }
end_tool() { echo '{"type":"item.completed","item":{"id":"'$1'","type":"command_execution","exit_code":0}}'; }
say() { printf '{"type":"item.completed","item":{"type":"agent_message","text":"%s"}}\n' "$1"; }
succeed() { say Testing.; say '{\"ok\":true}'; echo '{"type":"turn.completed","usage":{}}'; }
fail() { say '{\"ok\":true}'; echo '{"type":"turn.failed","error":{"message":"the key was refused"}}'; }
`,
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// forEachCLI runs a test with the runners that report in a stream.
func forEachCLI(t *testing.T, name string, test func(*testing.T, run.Runner)) {
	for runner := range dialects {
		t.Run(string(runner)+"/"+name, func(t *testing.T) {
			t.Parallel()
			test(t, runner)
		})
	}
}

// scripted returns a call whose program is a shell script. It comes first on
// PATH under the runner's name, so that no real agent can start.
func scripted(t *testing.T, runner run.Runner, script string) agent.Call {
	t.Helper()
	bin, home := t.TempDir(), t.TempDir()
	check(t, os.WriteFile(filepath.Join(bin, string(runner)), []byte("#!/bin/sh\n"+dialects[runner]+script), 0o755))
	boxes, err := sandbox.New(t.Context(), sandbox.Config{
		Kind: sandbox.None, Path: bin + ":/usr/bin:/bin", Dir: t.TempDir(),
	})
	check(t, err)
	if found, err := boxes.LookPath(string(runner)); filepath.Dir(found) != bin {
		t.Fatalf("the sandbox finds %q, %v", found, err)
	}
	box, err := boxes.Open(t.Context(), sandbox.Spec{Checkout: t.TempDir(), Home: home})
	check(t, err)
	t.Cleanup(func() { check(t, box.Close()) })
	schema, err := agent.SchemaOf(reflect.TypeFor[struct {
		OK bool `json:"ok,omitempty"`
	}]())
	check(t, err)
	common, err := agent.Common(schema)
	check(t, err)
	return agent.Call{
		Agent: run.Agent{Runner: runner, Model: "some-model", Command: []string{string(runner)}},
		Phase: run.ReviewPhase, Persona: "Security Engineer", Prompt: "Review it.", Schema: schema, Common: common,
		Shared:   "Be fair.",
		Timeouts: run.Timeouts{Call: time.Minute, Idle: time.Minute, Gate: time.Minute},
		Box:      box, Home: home, Token: "the-token-of-this-call", Heartbeat: heartbeat(),
	}
}

func heartbeat() *agent.Heartbeat { return &agent.Heartbeat{Clock: clockwork.NewRealClock()} }
