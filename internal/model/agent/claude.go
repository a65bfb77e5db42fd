package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"strconv"
	"strings"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

var claudeRunner = &Runner{
	Name:         run.Claude,
	Package:      "@anthropic-ai/claude-code",
	Protocol:     provider.Messages,
	DefaultModel: "claude-sonnet-5-6",
	Aliases: map[string]string{
		"sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6", "haiku": "claude-haiku-5-5", "fable": "claude-fable-5-2",
	},
	Protected:      []string{"**/CLAUDE.md", "**/CLAUDE.local.md", "**/.claude/**"},
	LoginVariables: []string{"CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN"},
	LoginSecret:    "CLAUDE_CODE_OAUTH_TOKEN",
	ReportsCost:    true,
	requestedModel: claudeModel,
	newDriver:      func() driver { return &claude{} },
}

func claudeModel(configured string) string {
	model := strings.TrimSuffix(strings.ToLower(configured), "[1m]") // which asks for a longer context
	if collect.OneOf(model, "default", "best", "opusplan", "fable", "opus", "sonnet", "haiku") {
		return ""
	}
	return configured[:len(model)]
}

type claude struct {
	command      string // the ID of the latest
	session      string
	toolsRunning int
	result       *claudeEvent
}

type claudeEvent struct {
	Type    string
	Session string                          `json:"session_id"`
	Servers []struct{ Name, Status string } `json:"mcp_servers"`
	Message struct{ Content []claudeBlock }

	Subtype          string
	Errors           []string
	IsError          bool `json:"is_error"`
	Result           string
	StructuredOutput json.RawMessage `json:"structured_output"`
	Dollars          float64         `json:"total_cost_usd"`
	Usage            struct {
		Input      int64 `json:"input_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		Output     int64 `json:"output_tokens"`
	}
}

type claudeBlock struct {
	Type, Text, Name, ID string
	Input                struct {
		Command, Pattern, Content string
		File                      string `json:"file_path"`
		Old                       string `json:"old_string"`
		New                       string `json:"new_string"`
	}
	Of      string          `json:"tool_use_id"`
	Content json.RawMessage // of a tool's result
}

func (*claude) start(call Call) (sandbox.Command, error) {
	toolTimeout := strconv.FormatInt(call.Timeouts.Gate.Milliseconds(), 10)
	access := call.LoginEnv
	if access == nil {
		access = provider.Messages.Env(call.Box.GatewayURL, call.Token)
	}
	if call.lags(provider.Messages) {
		access = append(access, "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1")
	}
	const tools = "Bash,Read,Edit,Write,Grep,Glob"
	permissions := []string{"--permission-mode", "bypassPermissions"}        // the sandbox is the permission system
	if unboxed := call.Box.Home == call.Home; unboxed && os.Geteuid() == 0 { // root may not bypass them
		permissions = []string{"--permission-mode", "dontAsk", "--allowedTools", tools}
		for _, server := range call.MCP {
			permissions = append(permissions, "mcp__"+server.Name)
		}
	}
	shared, err := call.writeFile("colony/shared.md", []byte(call.Shared))
	args := append([]string{
		"claude", "-p", "--output-format", "stream-json", "--verbose",
		"--model", call.Agent.Model, "--json-schema", call.Common.String(), "--append-system-prompt-file", shared,
		// Without these, a checkout's own settings could run hooks and redirect the gateway's traffic.
		"--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands",
		"--tools", tools,
	}, permissions...)
	if len(call.MCP) > 0 {
		servers, failed := call.writeMCP()
		args, err = append(args, "--mcp-config", servers), errors.Join(err, failed)
		access = append(access, "MCP_TIMEOUT="+strconv.FormatInt(mcpPatience.Milliseconds(), 10))
	}
	if call.Agent.Effort != "" {
		args = append(args, "--effort", call.Agent.Effort)
	}
	if call.Resume != nil {
		args = append(args, "--resume", call.Resume.ID)
	} else if call.LoginEnv != nil {
		args = append(args, "--no-session-persistence")
	}
	return sandbox.Command{
		Args: args,
		Env: append([]string{
			"CLAUDE_CODE_MAX_RETRIES=2",         // long waits belong to the queue
			"MAX_STRUCTURED_OUTPUT_RETRIES=1",   // Colony counts the corrections
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or an @path in an issue pulls that file into the prompt
			"BASH_MAX_TIMEOUT_MS=" + toolTimeout,
			// Its home is thrown away, and Colony makes the commits.
			"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS=1",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1",
			"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1",
		}, access...),
	}, err
}

func (*claude) run(ctx context.Context, call Call, cmd sandbox.Command) (int, error) {
	return call.runWith(ctx, cmd, call.withSchema())
}

func (c *claude) history() history {
	return history{id: c.session, folder: ".claude/projects", summarised: `"subtype":"compact_boundary"`}
}

func (c *claude) observe(line []byte, note noter) state {
	var event claudeEvent
	if json.Unmarshal(line, &event) == nil && event.Type == "result" {
		c.result = &event
	}
	c.session = cmp.Or(c.session, event.Session)
	for _, server := range event.Servers {
		note.add(run.Used, "MCP server "+server.Name+": "+server.Status)
	}
	for _, block := range event.Message.Content {
		switch block.Type {
		case "text":
			note.add(run.Said, block.Text)
		case "tool_use":
			c.useTool(block, note)
			c.toolsRunning++
		case "tool_result":
			var output string
			if block.Of == c.command && json.Unmarshal(block.Content, &output) == nil {
				note.add(run.Output, output)
			}
			c.toolsRunning = max(c.toolsRunning-1, 0)
		}
	}
	return stateOf(c.result != nil, c.toolsRunning)
}

func (c *claude) useTool(block claudeBlock, note noter) {
	switch input := block.Input; block.Name {
	case "Bash":
		note.add(run.Ran, input.Command)
		c.command = block.ID
	case "Edit", "Write":
		note.edit(input.File, input.Old, input.New+input.Content)
	case "StructuredOutput": // its answer
	default:
		note.add(run.Used, block.Name+" "+cmp.Or(input.File, input.Pattern))
	}
}

func (c *claude) reported() money.Charge {
	if c.result == nil {
		return money.Charge{}
	}
	cost := math.Ceil(max(c.result.Dollars, 0) * float64(money.Dollar))
	return money.Charge{Usage: money.Usage(c.result.Usage), Cost: money.Amount(cost)}
}

func (c *claude) answer(Call) ([]byte, error) {
	switch {
	case c.result == nil:
		return nil, errNoResult
	case c.result.Subtype == "error_max_structured_output_retries":
		return nil, UnfitError{errors.New(strings.Join(c.result.Errors, "\n"))}
	case c.result.IsError: // the subtype says "success" even then
		return nil, errors.New(cmp.Or(c.result.Result, strings.Join(c.result.Errors, "\n"), c.result.Subtype))
	}
	return c.result.StructuredOutput, nil
}
