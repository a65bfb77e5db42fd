package agent

import (
	"errors"
	"io/fs"
	"path/filepath"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

const resultFile, conversationFolder = "colony/result.json", "colony/conversation"

var commandRunner = &Runner{
	Name:           run.Command,
	requestedModel: func(string) string { return "" },
	newDriver:      func() driver { return command{} },
}

// command drives any program, by the contract in docs/reference/agents.md.
type command struct{}

func (command) start(call Call) (sandbox.Command, error) {
	schema, err := call.writeFile("colony/schema.json", call.Schema.source)
	env := []string{
		"COLONY_PHASE=" + string(call.Phase), "COLONY_PERSONA=" + call.Persona, "COLONY_MODEL=" + call.Agent.Model,
		"COLONY_EFFORT=" + call.Agent.Effort, "COLONY_RESULT_SCHEMA=" + schema,
		"COLONY_RESULT=" + filepath.Join(call.Box.Home, resultFile),
	}
	if call.Builder {
		env = append(env, "COLONY_CONVERSATION="+filepath.Join(call.Box.Home, conversationFolder))
		err = errors.Join(err, call.makeFolder(conversationFolder))
	}
	for _, p := range provider.All {
		env = append(env, p.Env(call.Box.GatewayURL, call.Token)...)
	}
	return sandbox.Command{Args: call.Agent.Command, Env: env}, err
}

func (command) input(call Call) string { return call.Shared + "\n" + call.Prompt }

func (command) history() history { return history{folder: conversationFolder, whole: true} }

func (command) observe(line []byte, note func(string)) state {
	note(string(line))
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
