package modelsim_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/dev/testenv"
)

const (
	prompt = "Greet the world."
	schema = `{"type":"object","properties":{"summary":{"type":"string"}},"required":["summary"],` +
		`"additionalProperties":false}`
)

type answer struct {
	Summary string `json:"summary"`
}

// An agent runs a program in dir and returns its structured answer, with the
// usage that it counted, if it counts.
type agent func(t *testing.T, s *modelsim.Server, model, dir string) ([]byte, *modelsim.Usage)

func TestOneScriptDrivesEveryAgent(t *testing.T) {
	for _, tt := range []struct {
		name, model string
		run         agent
	}{
		{"simagent", "claude-sonnet-5", simagent},
		{"claude", "claude-sonnet-5-6", claude},
		{"claude, speaking to Bedrock itself", "eu.anthropic.claude-sonnet-5-6", claudeOnBedrock},
		{"claude, speaking to Vertex itself", "claude-sonnet-5-6", claudeOnVertex},
		{"claude, speaking to Foundry itself", "claude-sonnet-5-6", claudeOnFoundry},
		{"codex with plain tools", "gpt-5.5", codex},
		{"codex in code mode", "gpt-6.2-sol", codex},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			s := start(t, modelsim.Steps(
				modelsim.Shell(`printf '%s\n' "hello <world>" > greeting.txt`),
				modelsim.Shell("tr a-z A-Z < greeting.txt; exit 3"),
				modelsim.Answer(answer{"Greeted"}),
			))
			dir := t.TempDir()
			result, counted := tt.run(t, s, tt.model, dir)

			equal(t, string(result), `{"summary":"Greeted"}`)
			equal(t, string(readFile(t, dir, "greeting.txt")), "hello <world>\n")
			// On Bedrock, Claude Code first tries which other models the account has.
			requests := slices.DeleteFunc(s.Requests(), func(r modelsim.Request) bool { return r.Prompt == "." })
			if len(requests) != 3 {
				t.Fatalf("got %d requests, want 3", len(requests))
			}
			contains(t, requests[2].Prompt, prompt)
			contains(t, requests[2].ToolResults[1], "HELLO <WORLD>")

			each := modelsim.PerResponse
			total := modelsim.Usage{
				Input: 3 * each.Input, CacheWrite: 3 * each.CacheWrite, CacheRead: 3 * each.CacheRead, Output: 3 * each.Output,
			}
			equal(t, s.Usage()[tt.model], total)
			if counted != nil {
				equal(t, *counted, total)
			}
		})
	}
}

func TestSimagentEndings(t *testing.T) {
	t.Parallel()
	program, dir := buildSimagent(t), t.TempDir()

	output(t, simagentCommand(t, program, start(t, modelsim.Steps(modelsim.Text("not JSON"))), dir))
	equal(t, string(readFile(t, dir, "result")), "not JSON")

	failing := simagentCommand(t, program, start(t, modelsim.Steps(modelsim.Fail(529, nil))), dir)
	out, _ := failing.CombinedOutput()
	equal(t, failing.ProcessState.ExitCode(), 1)
	contains(t, string(out), "overloaded_error")
}

func buildSimagent(t *testing.T) string {
	dir := t.TempDir()
	if err := testenv.Install("../simagent", dir); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "simagent")
}

func simagentCommand(t *testing.T, program string, s *modelsim.Server, dir string) *exec.Cmd {
	cmd := command(t, dir, program)
	cmd.Env = append(cmd.Env, "ANTHROPIC_BASE_URL="+s.URL, "ANTHROPIC_API_KEY="+s.Key,
		"COLONY_RESULT="+filepath.Join(dir, "result"))
	return cmd
}

func simagent(t *testing.T, s *modelsim.Server, _, dir string) ([]byte, *modelsim.Usage) {
	output(t, simagentCommand(t, buildSimagent(t), s, dir))
	return readFile(t, dir, "result"), nil
}

func claude(t *testing.T, s *modelsim.Server, model, dir string) ([]byte, *modelsim.Usage) {
	return claudeWith(t, model, dir, "ANTHROPIC_BASE_URL="+s.URL, "ANTHROPIC_API_KEY="+s.Key)
}

// These hold the simulated clouds to their makers' own clients: addresses, signatures, fields and frames.

func claudeOnBedrock(t *testing.T, s *modelsim.Server, model, dir string) ([]byte, *modelsim.Usage) {
	return claudeWith(t, model, dir, append(s.AWSCredentials(), "CLAUDE_CODE_USE_BEDROCK=1",
		"ANTHROPIC_BEDROCK_BASE_URL="+s.URL+modelsim.BedrockPath, "AWS_REGION="+modelsim.AWSRegion,
		"AWS_EC2_METADATA_DISABLED=true")...)
}

func claudeOnVertex(t *testing.T, s *modelsim.Server, model, dir string) ([]byte, *modelsim.Usage) {
	return claudeWith(t, model, dir, "CLAUDE_CODE_USE_VERTEX=1", "ANTHROPIC_VERTEX_BASE_URL="+s.URL+modelsim.VertexPath,
		"ANTHROPIC_VERTEX_PROJECT_ID="+modelsim.Project, "CLOUD_ML_REGION="+modelsim.GoogleRegion,
		"CLAUDE_CODE_SKIP_VERTEX_AUTH=1", "ANTHROPIC_AUTH_TOKEN="+s.GoogleToken())
}

func claudeOnFoundry(t *testing.T, s *modelsim.Server, model, dir string) ([]byte, *modelsim.Usage) {
	return claudeWith(t, model, dir, "CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_API_KEY="+s.Key,
		"ANTHROPIC_FOUNDRY_BASE_URL="+s.URL+modelsim.FoundryPath)
}

func claudeWith(t *testing.T, model, dir string, access ...string) ([]byte, *modelsim.Usage) {
	cmd := command(t, dir, testenv.NodeModule(t, ".bin/claude"), "-p", "--output-format", "stream-json", "--verbose",
		"--model", model, "--json-schema", schema, "--setting-sources", "", "--strict-mcp-config", "--no-session-persistence",
		"--tools", "Bash", "--permission-mode", "dontAsk", "--allowedTools", "Bash")
	cmd.Env = append(append(cmd.Env, access...), "CLAUDE_CODE_MAX_RETRIES=0",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
		"DISABLE_ERROR_REPORTING=1")
	var result struct {
		Answer json.RawMessage `json:"structured_output"`
		Usage  struct {
			Input      int64 `json:"input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			Output     int64 `json:"output_tokens"`
		}
	}
	check(t, json.Unmarshal(lastLine(output(t, cmd)), &result))
	return result.Answer, new(modelsim.Usage(result.Usage))
}

const codexConfig = `model_provider = "sim"
approval_policy = "never"
check_for_update_on_startup = false
web_search = "disabled"
allow_login_shell = false
features = {unbounded_connection_retries = false, plugins = false, apps = false, hooks = false}
analytics = {enabled = false}
feedback = {enabled = false}

[model_providers.sim]
name = "sim"
base_url = "%s/v1"
env_key = "SIM_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`

func codex(t *testing.T, s *modelsim.Server, model, dir string) ([]byte, *modelsim.Usage) {
	home := t.TempDir()
	check(t, os.WriteFile(filepath.Join(home, "config.toml"), fmt.Appendf(nil, codexConfig, s.URL), 0o644))
	check(t, os.WriteFile(filepath.Join(home, "schema.json"), []byte(schema), 0o644))
	cmd := command(t, dir, testenv.NodeModule(t, ".bin/codex"), "exec", "--json", "--strict-config", "--ephemeral",
		"--skip-git-repo-check", "-m", model, "-s", "danger-full-access",
		"--output-schema", filepath.Join(home, "schema.json"), "--output-last-message", filepath.Join(home, "result"), "-")
	cmd.Env = append(cmd.Env, "CODEX_HOME="+home, "SIM_KEY="+s.Key)
	var completed struct {
		Usage struct {
			Input      int64 `json:"input_tokens"`
			CacheWrite int64 `json:"cache_write_input_tokens"`
			CacheRead  int64 `json:"cached_input_tokens"`
			Output     int64 `json:"output_tokens"`
		}
	}
	check(t, json.Unmarshal(lastLine(output(t, cmd)), &completed))
	usage := modelsim.Usage(completed.Usage)
	usage.Input -= usage.CacheWrite + usage.CacheRead
	return readFile(t, home, "result"), &usage
}

// command gives a program the prompt, a fresh home and nothing of the user's but PATH.
func command(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(prompt)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd.Path, err, stdout, &stderr)
	}
	return stdout
}

func lastLine(out []byte) []byte {
	out = bytes.TrimSpace(out)
	return out[bytes.LastIndexByte(out, '\n')+1:]
}

func readFile(t *testing.T, dir, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	check(t, err)
	return data
}
