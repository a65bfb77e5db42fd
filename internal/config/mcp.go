package config

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run"
)

// mcpName becomes part of each tool's name, in which providers allow little.
var mcpName = regexp.MustCompile(`^[A-Za-z][\w-]{0,23}$`)

func (s *settings) readMCP(v value) {
	for _, e := range v.entries(`"name: {command: […]}" lines`) {
		sameName := func(other run.MCPServer) bool { return other.Name == e.name }
		truth, isBoolean := boolean.parse(e.value.node.Value)
		switch body := e.value.under(e.name); {
		case !mcpName.MatchString(e.name):
			e.value.problem("%.60q cannot name an MCP server; use up to 24 letters, digits and _-, with a letter first", e.name)
		case isBoolean && !truth:
			s.policy.MCP = slices.DeleteFunc(s.policy.MCP, sameName)
		case body.node.Kind != yaml.MappingNode:
			body.expected(`a "command" under the server's name, or false to drop it`)
		default:
			put(&s.policy.MCP, readMCPServer(e.name, body), sameName)
		}
	}
}

// readMCPServer takes a command as a list, as a line for the shell, or with "args" as .mcp.json has it.
func readMCPServer(name string, v value) run.MCPServer {
	server := run.MCPServer{Name: name}
	var line string
	var args []string
	section{
		{"command", readFunc(func(v value) {
			if v.node.Kind == yaml.ScalarNode {
				anyText.into(&line)(v)
			} else {
				server.Command = anyText.list(v, "[npx, -y, my-server]")
			}
		})},
		{"args", anyText.listInto(&args, "[-y, my-server]")},
		{"env", readEnv(&server.Env)},
		{"type", oneOf("stdio").into(new(string))},
		{"url", readFunc(func(v value) { v.problem("a remote server cannot be used; give the command of a local one") })},
	}.read(v)
	server.Files = filesIn(slices.Concat(strings.Fields(line), server.Command, args))
	switch {
	case line != "":
		server.Command = []string{"sh", "-c", line + ` "$@"`, name}
	case len(server.Command) == 0 || server.Command[0] == "":
		v.problem(`"command" is missing; it starts the server, such as [npx, -y, my-server]`)
	}
	server.Command = append(server.Command, args...)
	return server
}
