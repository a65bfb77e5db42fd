package agent

import (
	"encoding/json"
	"errors"
	"fmt"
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
	Provider:       provider.OpenAI,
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

// A provider of Colony's own spares Codex's attempts at a WebSocket.
const codexConfig = `model_provider = "colony"

[model_providers.colony]
name = "colony"
wire_api = "responses"
base_url = %q
env_key = "COLONY_GATEWAY_TOKEN"
request_max_retries = 0
stream_max_retries = 2
`

type codex struct {
	thread          string
	commandsRunning int
	lastMessage     string
	end             *codexEvent
}

type codexEvent struct {
	Type   string
	Thread string `json:"thread_id"`
	Item   struct{ Type, Text, Command string }
	Usage  struct {
		Input      int64 `json:"input_tokens"` // those read from and written to the cache too
		Cached     int64 `json:"cached_input_tokens"`
		CacheWrite int64 `json:"cache_write_input_tokens"`
		Output     int64 `json:"output_tokens"`
	}
	Error struct{ Message string }
}

func (*codex) start(call Call) (sandbox.Command, error) {
	config := fmt.Appendf(nil, codexConfig, call.Box.GatewayURL+provider.OpenAI.Mount)
	args, input := []string{"codex", "exec"}, []string{"-"}
	if call.Resume != nil {
		args, input = append(args, "resume"), []string{call.Resume.ID, "-"}
	}
	if call.LoginEnv != nil {
		args = append(args, "--ignore-user-config", "--ephemeral")
	} else {
		shared, _ := toml.Marshal(struct { // a string always can be
			Text string `toml:"developer_instructions"`
		}{strings.ToValidUTF8(call.Shared, "\uFFFD")})
		config = append(shared, config...)
	}
	if _, err := call.writeFile(".codex/config.toml", config); err != nil {
		return sandbox.Command{}, err
	}
	schema, err := call.writeFile("colony/schema.json", call.Common.strict)
	args = append(args, "--json", "--strict-config", "--ignore-rules",
		"--model", call.Agent.Model, "--output-schema", schema)
	if call.Agent.Effort != "" {
		args = append(args, "--config", "model_reasoning_effort="+call.Agent.Effort)
	}
	for _, setting := range codexSettings {
		args = append(args, "--config", setting)
	}
	env := append([]string{"COLONY_GATEWAY_TOKEN=" + call.Token}, call.LoginEnv...)
	return sandbox.Command{Args: append(args, input...), Env: env}, err
}

func (*codex) input(call Call) string {
	if call.LoginEnv != nil { // it then reads no settings file of Colony's
		return call.Shared + "\n" + call.withSchema()
	}
	return call.withSchema()
}

func (c *codex) history() history {
	const anyTime = "rollout-2000-01-01T00-00-00-"
	return history{id: c.thread, folder: ".codex/sessions", prefix: anyTime, summarised: `"type":"compacted"`}
}

func (c *codex) observe(line []byte, note func(string)) state {
	var event codexEvent
	if json.Unmarshal(line, &event) == nil {
		switch event.Type + " " + event.Item.Type {
		case "thread.started ":
			c.thread = event.Thread
		case "item.started command_execution":
			note(event.Item.Command)
			c.commandsRunning++
		case "item.completed command_execution":
			c.commandsRunning = max(c.commandsRunning-1, 0)
		case "item.completed agent_message":
			note(event.Item.Text)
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
