package agent

import (
	"encoding/json"
	"errors"
	"fmt"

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
	commandsRunning int
	lastMessage     string
	end             *codexEvent
}

type codexEvent struct {
	Type  string
	Item  struct{ Type, Text, Command string }
	Usage struct {
		Input      int64 `json:"input_tokens"` // those read from and written to the cache too
		Cached     int64 `json:"cached_input_tokens"`
		CacheWrite int64 `json:"cache_write_input_tokens"`
		Output     int64 `json:"output_tokens"`
	}
	Error struct{ Message string }
}

func (*codex) start(call Call) (sandbox.Command, error) {
	config := fmt.Appendf(nil, codexConfig, call.Box.GatewayURL+provider.OpenAI.Mount)
	if _, err := call.writeFile(".codex/config.toml", config); err != nil {
		return sandbox.Command{}, err
	}
	schema, err := call.writeFile("colony/schema.json", call.Schema.strict)
	args := []string{
		"codex", "exec", "--json", "--strict-config", "--ephemeral", "--ignore-rules",
		"--model", call.Agent.Model, "--output-schema", schema,
		"--sandbox", "danger-full-access", // its own sandbox cannot start inside Colony's
	}
	if call.LoginEnv != nil {
		args = append(args, "--ignore-user-config")
	}
	for _, setting := range codexSettings {
		args = append(args, "--config", setting)
	}
	env := append([]string{"COLONY_GATEWAY_TOKEN=" + call.Token}, call.LoginEnv...)
	return sandbox.Command{Args: append(args, "-"), Env: env}, err
}

func (c *codex) observe(line []byte, note func(string)) state {
	var event codexEvent
	if json.Unmarshal(line, &event) == nil {
		switch event.Type + " " + event.Item.Type {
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
