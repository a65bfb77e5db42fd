package agent

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

const resultFile, conversationFolder = "colony/result.json", "colony/conversation"

var commandRunner = &Runner{
	Name:           run.Command,
	Example:        "[./agent, --fast]",
	requestedModel: func(string) string { return "" },
	newDriver:      func() driver { return command{} },
}

// command drives any program, by the contract in docs/reference/agents.md.
type command struct{}

func (command) start(call Call) (sandbox.Command, error) {
	env, err := call.environment()
	servers, failed := call.writeMCP()
	if env, err = append(env, "COLONY_MCP="+servers), errors.Join(err, failed); call.Builder {
		env = append(env, "COLONY_CONVERSATION="+filepath.Join(call.Box.Home, conversationFolder))
		err = errors.Join(err, call.makeFolder(conversationFolder))
	}
	return sandbox.Command{Args: call.Agent.Command, Env: env}, err
}

// environment tells a program that Colony does not know what its job is, and where the models are.
func (c Call) environment() ([]string, error) {
	schema, err := c.writeFile("colony/schema.json", c.Schema.source)
	env := []string{
		"COLONY_PHASE=" + string(c.Phase), "COLONY_PERSONA=" + c.Persona, "COLONY_MODEL=" + c.Agent.Model,
		"COLONY_EFFORT=" + c.Agent.Effort, "COLONY_RESULT_SCHEMA=" + schema,
		"COLONY_RESULT=" + filepath.Join(c.Box.Home, resultFile),
	}
	for _, p := range provider.Protocols {
		if provider.Owns(p.KeyVariable) || c.Upstreams.Serving(p) != nil { // or a repository may have its own use for them
			env = append(env, p.Env(c.Box.GatewayURL, c.Token)...)
		}
	}
	return env, err
}

func (command) run(ctx context.Context, call Call, cmd sandbox.Command) (int, error) {
	return call.runWith(ctx, cmd, call.Shared+"\n"+call.Prompt)
}

func (command) history() history {
	return history{holds: func(name string) bool {
		return name == path.Dir(conversationFolder) || strings.HasPrefix(name+"/", conversationFolder+"/")
	}}
}

func (command) observe(line []byte, note noter) state {
	if words, ok := bytes.CutPrefix(line, []byte("# ")); ok {
		note.add(run.Said, string(words))
	} else if command, ok := bytes.CutPrefix(line, []byte("$ ")); ok {
		note.add(run.Ran, string(command))
	} else {
		note.add(run.Printed, string(line))
	}
	return thinking
}

func (command) reported() money.Charge { return money.Charge{} }

func (command) answer(call Call) ([]byte, error) {
	answer, err := sandbox.ReadFile(call.Home, resultFile, maxAnswer)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return answer, err
}
