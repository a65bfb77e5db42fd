package agent

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

var codexRunner = &Runner{
	Name:           run.Codex,
	Package:        "@openai/codex",
	Protocol:       provider.Responses,
	DefaultModel:   "gpt-6.2-sol",
	Protected:      []string{"**/.codex/**"},
	LoginVariables: []string{"CODEX_HOME"},
	newDriver:      func() driver { return &codex{} },
}

// codexSettings keep it from reading the checkout's instructions, searching the web, and retrying for ever.
var codexSettings = []string{
	`approval_policy="never"`, `allow_login_shell=false`, `check_for_update_on_startup=false`, `project_doc_max_bytes=0`,
	`web_search="disabled"`, `analytics.enabled=false`, `feedback.enabled=false`, `skills.include_instructions=false`,
	`features.apps=false`, `features.hooks=false`, `features.plugins=false`,
	`features.unbounded_connection_retries=false`,
	`sandbox_mode="danger-full-access"`, // its own sandbox cannot start inside Colony's
	// Nobody is there to ask or to permit, and each tool's description is paid for.
	`include_permissions_instructions=false`, `tools.experimental_request_user_input.enabled=false`,
	`agents.enabled=false`, `features.goals=false`, `features.sleep_tool=false`, `features.shell_snapshot=false`,
}

// codexConfig is its settings file. A provider of Colony's own spares its attempts at a WebSocket.
type codexConfig struct {
	Instructions string                   `toml:"developer_instructions"`
	Provider     string                   `toml:"model_provider"`
	Providers    map[string]codexProvider `toml:"model_providers"`
}

type codexProvider struct {
	Name           string `toml:"name"`
	URL            string `toml:"base_url"`
	KeyVariable    string `toml:"env_key"`
	RequestRetries int    `toml:"request_max_retries"`
	StreamRetries  int    `toml:"stream_max_retries"`
}

// codexMCP is the setting for the servers. Codex hands on only the variables that it is told to.
func codexMCP(call Call) string {
	type server struct {
		mcpServer
		Inherited []string `toml:"env_vars"`
		Patience  float64  `toml:"startup_timeout_sec"`
	}
	servers := map[string]server{}
	for _, s := range call.MCP {
		servers[s.Name] = server{describeMCP(s), call.Box.Variables(), mcpPatience.Seconds()}
	}
	var setting strings.Builder
	_ = toml.NewEncoder(&setting).SetTablesInline(true).Encode(struct { // text always can be
		Servers map[string]server `toml:"mcp_servers"`
	}{servers})
	return setting.String()
}

// withoutLite starts Codex with its own list of models, changed so that none is sent in the "Responses Lite" form:
// a header, and tools within namespaces. No setting turns that off, and Azure refuses it.
const withoutLite = `codex debug models --bundled |
	sed 's/"use_responses_lite": *true/"use_responses_lite":false/g' >"$1" && shift && exec "$@"`

type codex struct {
	thread          string
	commandsRunning int
	lastMessage     string
	end             *codexEvent
}

type codexEvent struct {
	Type   string
	Thread string `json:"thread_id"`
	Item   struct {
		Type, Text, Command, Server, Tool string
		Output                            string `json:"aggregated_output"`
		Changes                           []struct{ Path string }
	}
	Usage struct {
		Input      int64 `json:"input_tokens"` // those read from and written to the cache too
		Cached     int64 `json:"cached_input_tokens"`
		CacheWrite int64 `json:"cache_write_input_tokens"`
		Output     int64 `json:"output_tokens"`
	}
	Error struct{ Message string }
}

func (*codex) start(call Call) (sandbox.Command, error) {
	args, input, settings := []string{"codex", "exec"}, []string{"-"}, slices.Clip(codexSettings)
	if call.Resume != nil {
		args, input = append(args, "resume"), []string{call.Resume.ID, "-"}
	}
	if call.LoginEnv != nil {
		args = append(args, "--ignore-user-config", "--ephemeral")
	}
	config, _ := toml.Marshal(codexConfig{ // text always can be
		Instructions: strings.ToValidUTF8(call.Shared, "\uFFFD"), Provider: "colony",
		Providers: map[string]codexProvider{"colony": {
			Name: "colony", URL: call.Box.GatewayURL + provider.Responses.Mount, KeyVariable: "COLONY_GATEWAY_TOKEN",
			StreamRetries: 2,
		}},
	})
	if _, err := call.writeFile(".codex/config.toml", config); err != nil {
		return sandbox.Command{}, err
	}
	schema, err := call.writeFile("colony/schema.json", call.Common.strict)
	args = append(args, "--json", "--strict-config", "--ignore-rules",
		"--model", call.Agent.Model, "--output-schema", schema)
	if call.Agent.Effort != "" {
		settings = append(settings, "model_reasoning_effort="+call.Agent.Effort)
	}
	if len(call.MCP) > 0 {
		settings = append(settings, codexMCP(call))
	}
	if call.lags(provider.Responses) {
		models := filepath.Join(call.Box.Home, "colony/models.json")
		args = append([]string{"sh", "-c", withoutLite, "colony", models}, args...)
		settings = append(settings, "model_catalog_json="+models)
	}
	for _, setting := range settings {
		args = append(args, "--config", setting)
	}
	env := append([]string{"COLONY_GATEWAY_TOKEN=" + call.Token}, call.LoginEnv...)
	return sandbox.Command{Args: append(args, input...), Env: env}, err
}

func (*codex) run(ctx context.Context, call Call, cmd sandbox.Command) (int, error) {
	if call.LoginEnv != nil { // it then reads no settings file of Colony's
		return call.runWith(ctx, cmd, call.Shared+"\n"+call.withSchema())
	}
	return call.runWith(ctx, cmd, call.withSchema())
}

func (c *codex) history() history {
	const anyTime = "rollout-2000-01-01T00-00-00-"
	return history{id: c.thread, folder: ".codex/sessions", prefix: anyTime, summarised: `"type":"compacted"`}
}

func (c *codex) observe(line []byte, note noter) state {
	var event codexEvent
	if json.Unmarshal(line, &event) == nil {
		switch event.Type + " " + event.Item.Type {
		case "thread.started ":
			c.thread = event.Thread
		case "item.started command_execution", "item.started mcp_tool_call":
			note.add(run.Ran, event.Item.Command)
			note.add(run.Used, strings.TrimSpace(event.Item.Server+" "+event.Item.Tool))
			c.commandsRunning++
		case "item.completed command_execution", "item.completed mcp_tool_call":
			note.add(run.Output, event.Item.Output)
			c.commandsRunning = max(c.commandsRunning-1, 0)
		case "item.completed file_change":
			for _, change := range event.Item.Changes {
				note.add(run.Edited, change.Path)
			}
		case "item.completed agent_message":
			note.add(run.Said, event.Item.Text)
			c.lastMessage = event.Item.Text
		case "turn.completed ", "turn.failed ":
			c.end = &event
		}
	}
	return stateOf(c.end != nil, c.commandsRunning)
}

// reported has no cost, since Codex counts only tokens.
func (c *codex) reported() money.Charge {
	if c.end == nil {
		return money.Charge{}
	}
	u := c.end.Usage
	input := max(u.Input-u.Cached-u.CacheWrite, 0)
	return money.Charge{Usage: money.Usage{Input: input, CacheWrite: u.CacheWrite, CacheRead: u.Cached, Output: u.Output}}
}

func (c *codex) answer(Call) ([]byte, error) {
	switch {
	case c.end == nil:
		return nil, errNoResult
	case c.end.Type == "turn.failed":
		return nil, errors.New(c.end.Error.Message)
	}
	return []byte(c.lastMessage), nil
}
