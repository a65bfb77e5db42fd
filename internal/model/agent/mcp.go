package agent

import (
	"encoding/json"
	"time"

	"colony.example/colony/internal/run"
)

// mcpPatience is how long a server may take to start, since npx may first have to fetch it.
const mcpPatience = 2 * time.Minute

// mcpServer is a server as the programs' own settings have it.
type mcpServer struct {
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args"    toml:"args"`
	Env     map[string]string `json:"env"     toml:"env"`
}

func describeMCP(s run.MCPServer) mcpServer {
	server := mcpServer{s.Command[0], s.Command[1:], map[string]string{}}
	for _, v := range s.Env {
		server.Env[v.Name] = v.Value
	}
	return server
}

// writeMCP lists the servers in the form of .mcp.json, and returns the path of that file.
func (c Call) writeMCP() (string, error) {
	servers := map[string]mcpServer{}
	for _, s := range c.MCP {
		servers[s.Name] = describeMCP(s)
	}
	content, _ := json.Marshal(struct { // text always can be
		Servers map[string]mcpServer `json:"mcpServers"`
	}{servers})
	return c.writeFile("colony/mcp.json", content)
}
