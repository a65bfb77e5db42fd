package agent

import (
	"errors"
	"io/fs"
	"path/filepath"

	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

const resultFile = "colony/result.json"

// command drives any program, by the contract in docs/agents.md.
type command struct{}

func (command) start(call Call) (sandbox.Command, error) {
	schema, err := call.put("colony/schema.json", call.Schema.source)
	return sandbox.Command{
		Args: call.Agent.Command,
		Env: []string{
			"COLONY_PHASE=" + string(call.Phase), "COLONY_PERSONA=" + call.Persona, "COLONY_MODEL=" + call.Agent.Model,
			"COLONY_RESULT_SCHEMA=" + schema, "COLONY_RESULT=" + filepath.Join(call.Box.Home, resultFile),
			"ANTHROPIC_BASE_URL=" + call.anthropicURL(), "ANTHROPIC_API_KEY=" + call.Token,
			"OPENAI_BASE_URL=" + call.openAIURL(), "OPENAI_API_KEY=" + call.Token,
		},
	}, err
}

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
