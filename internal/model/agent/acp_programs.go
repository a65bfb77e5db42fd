package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

// steering lists what programs load from a checkout: settings, which can start hooks and plugins, and instructions that
// the change has written. The protocol cannot forbid that, and the programs' own switches for it have gaps.
func steering(altered Altered) []string {
	settings := []string{
		".agents", ".claude", ".codex", ".cursor", ".gemini", ".mcp.json", ".opencode", "opencode.json", "opencode.jsonc",
	}
	return append(settings, altered(func(name string) bool {
		return collect.OneOf(path.Base(name), "AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CONTEXT.md", "GEMINI.md")
	})...)
}

// Nor can the protocol point a program at the gateway. So every program is given the settings of each that Colony
// knows, and can be started through npx, or a script.

const geminiSettings = `{
	"general": {"enableAutoUpdate": false, "plan": {"enabled": false}, "topicUpdateNarration": false, "maxAttempts": 3},
	"privacy": {"usageStatisticsEnabled": false},
	"advanced": {"ignoreLocalEnv": true, "autoConfigureMemory": false},
	"hooksConfig": {"enabled": false},
	"skills": {"enabled": false},
	"experimental": {"enableAgents": false},
	"tools": {"exclude": ["google_web_search", "web_fetch"], "shell": {"inactivityTimeout": %.0f}}
}`

func settleGemini(call Call, cmd *sandbox.Command) error {
	_, model := call.Upstreams.ProtocolFor(call.Agent.Model)
	cmd.Env = append(cmd.Env, "GEMINI_MODEL="+model, "GEMINI_CLI_NO_RELAUNCH=true",
		"GEMINI_CLI_TRUST_WORKSPACE=true") // or it starts no MCP server
	_, err := call.writeFile(".gemini/settings.json", fmt.Appendf(nil, geminiSettings, call.Timeouts.Gate.Seconds()))
	return err
}

// opencodeLock persuades it that it need not fetch its library for plugins.
const opencodeLock = `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`

const opencodeSettings = `{
	"autoupdate": false, "share": "disabled", "snapshot": false, "lsp": false, "formatter": false,
	"agent": {"title": {"disable": true}}, "permission": {"*": "allow", "skill": "deny", "question": "deny"}
}`

// opencodeProviders has, for each protocol, opencode's name for its provider, the library that speaks it, and what that
// wants after the base URL.
var opencodeProviders = map[*provider.Protocol]struct{ name, library, version string }{
	provider.Messages:        {"anthropic", "@ai-sdk/anthropic", "/v1"},
	provider.Responses:       {"openai", "@ai-sdk/openai", ""},
	provider.GenerateContent: {"google", "@ai-sdk/google", "/v1beta"},
	provider.Chat:            {"colony", "@ai-sdk/openai-compatible", ""},
}

type opencodeModels struct {
	Model     string                      `json:"model,omitempty"`
	Enabled   []string                    `json:"enabled_providers"`
	Providers map[string]opencodeProvider `json:"provider"`
}

type opencodeProvider struct {
	Library string `json:"npm"`
	Options struct {
		URL string `json:"baseURL"`
		Key string `json:"apiKey"`
	} `json:"options"`
	Models map[string]opencodeModel `json:"models,omitempty"`
}

type opencodeModel struct {
	Options struct {
		StreamTools *bool `json:"toolStreaming,omitempty"`
	} `json:"options"`
}

func settleOpencode(call Call, cmd *sandbox.Command) error {
	models := opencodeModels{Providers: map[string]opencodeProvider{}}
	chosen, model := call.Upstreams.ProtocolFor(call.Agent.Model)
	for protocol, known := range opencodeProviders {
		if call.Upstreams.Serving(protocol) == nil || model != "" && protocol != chosen {
			continue
		}
		p := opencodeProvider{Library: known.library}
		p.Options.URL, p.Options.Key = call.Box.GatewayURL+protocol.Mount+known.version, call.Token
		if model != "" {
			var described opencodeModel
			if protocol == provider.Messages && call.lags(protocol) { // as it does when it speaks to Vertex itself
				described.Options.StreamTools = new(false)
			}
			models.Model, p.Models = known.name+"/"+model, map[string]opencodeModel{model: described}
		}
		models.Providers[known.name] = p
	}
	models.Enabled = slices.AppendSeq([]string{}, maps.Keys(models.Providers))
	content, _ := json.Marshal(models) // text always can be
	settings, err := call.writeFile("colony/opencode.json", []byte(opencodeSettings))
	cmd.Env = append(cmd.Env, "OPENCODE_CONFIG="+settings, "OPENCODE_CONFIG_CONTENT="+string(content), "OPENCODE_PURE=1",
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1")
	_, failed := call.writeFile(".config/opencode/package-lock.json", []byte(opencodeLock))
	return errors.Join(err, failed, call.makeFolder(".config/opencode/node_modules"))
}
