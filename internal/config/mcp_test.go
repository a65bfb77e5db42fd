package config

import (
	"slices"
	"strings"
	"testing"
)

func TestAnMCPServerIsWrittenInAnyOfThreeWays(t *testing.T) {
	for written, want := range map[string][]string{
		"{command: [node, tools/mcp.js]}":                      {"node", "tools/mcp.js"},
		"{command: node tools/mcp.js}":                         {"sh", "-c", `node tools/mcp.js "$@"`, "ours"},
		"{type: stdio, command: node, args: [./tools/mcp.js]}": {"sh", "-c", `node "$@"`, "ours", "./tools/mcp.js"},
	} {
		policy := mustParse(t, "mcp: {ours: "+written+", theirs: false}")
		equal(t, len(policy.MCP), 1)
		equal(t, policy.MCP[0].Command, want)
		if !slices.Contains(policy.Protected, "tools/mcp.js") {
			t.Errorf("%s leaves its file unprotected", written)
		}
	}
}

func TestAWrongAgentOrMCPServerIsNamed(t *testing.T) {
	for written, want := range map[string]string{
		"mcp: {ours: {env: {A: b}}}":                    `"command" is missing`,
		"mcp: {ours: {url: 'https://example.com/mcp'}}": "a remote server cannot be used",
		"mcp: {ours: {type: http, command: a}}":         "stdio",
		"mcp: {ours: npx server}":                       `a "command" under the server's name`,
		"mcp: {our.server: {command: [a]}}":             "cannot name an MCP server",
		"mcp: {ours: {command: [a], env: {PATH: /}}}":   "PATH cannot be set here",
		"runner: acp": `"command: [opencode, acp]"`,
	} {
		_, err := Parse(File{Name: "colony.yml", Content: []byte(written)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", written, err, want)
		}
	}
}
