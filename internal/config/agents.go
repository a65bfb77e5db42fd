package config

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
)

var (
	runner = oneOf(append(agent.Names(), run.ACP, run.Command)...)

	// A model id becomes an argument of the agent's program, so it may not look like a flag.
	model = text("an alias such as sonnet, or a full model id",
		regexp.MustCompile(`^(\w[\w.:/@\[\]-]{0,199})?$`).MatchString)
)

// A choice is what one place in the settings says about the agent. Any part may be unsaid.
type choice struct {
	runner  run.Runner
	model   string
	effort  string
	command []string

	runnerAt, modelAt value // for mistakes that show only when choices are combined
}

func (c *choice) keys() section {
	return section{
		{"runner", readFunc(func(v value) { c.runnerAt = v; runner.into(&c.runner)(v) })},
		{"model", readFunc(func(v value) { c.modelAt = v; model.into(&c.model)(v) })},
		{"effort", oneOf("low", "medium", "high", "xhigh").into(&c.effort)},
		{"command", anyText.listInto(&c.command, "[./agent, --fast]")},
	}
}

// over fills what c leaves unsaid from base, but never with another runner's model.
func (c choice) over(base choice) choice {
	if c.runner == "" {
		c.runner, c.runnerAt = base.runner, base.runnerAt
	}
	if c.model == "" && c.runner == cmp.Or(base.runner, c.runner) {
		c.model, c.modelAt = base.model, base.modelAt
	}
	if len(c.command) == 0 {
		c.command = base.command
	}
	c.effort = cmp.Or(c.effort, base.effort)
	return c
}

func (c choice) agent() run.Agent {
	own, alias := agent.Lookup(c.runner), strings.ToLower(c.model)
	chosen := run.Agent{Runner: c.runner, Model: cmp.Or(own.Aliases[alias], c.model, own.DefaultModel), Effort: c.effort}
	for _, other := range agent.BuiltIn {
		switch {
		case own.Aliases[alias] != "" || other.Aliases[alias] == "":
		case !own.IsBuiltIn(): // and so may use any provider
			chosen.Model = other.Aliases[alias]
		default:
			c.modelAt.problem("%q is a model for %s, but the runner is %s; give a model id such as %s",
				c.model, other.Name, c.runner, own.DefaultModel)
		}
	}
	if !own.IsBuiltIn() {
		if chosen.Command = c.command; len(c.command) == 0 || c.command[0] == "" {
			c.runnerAt.problem(`the %s runner needs a command, such as "command: %s"`, c.runner, own.Example)
		}
	}
	return chosen
}

// agentChoices keeps the phases apart from the general choice, so that an
// owner's choice for one phase outlasts a repository's choice for all.
type agentChoices struct {
	general choice
	byPhase map[run.Phase]choice
}

func (a *agentChoices) phaseKeys() section {
	var keys section
	for _, phase := range run.AgentPhases() {
		keys = append(keys, key{string(phase), readFunc(func(v value) {
			var c choice
			c.keys().read(v)
			a.byPhase[phase] = c.over(a.byPhase[phase])
		})})
	}
	return keys
}

func (a *agentChoices) resolve() map[run.Phase]run.Agent {
	agents := map[run.Phase]run.Agent{}
	for _, phase := range run.AgentPhases() {
		agents[phase] = a.byPhase[phase].over(a.general).agent()
	}
	return agents
}

var (
	// fileArgument tells a path from an option, a word and a line of script.
	fileArgument = regexp.MustCompile(`^([^-\s]\S*)?[./]\S+$`)
	globSign     = regexp.MustCompile(`[][*?{}\\]`)
)

// filesIn lists the arguments of a command that may be files in the repository.
func filesIn(command []string) (files []string) {
	for _, argument := range command {
		if file := path.Clean(argument); fileArgument.MatchString(argument) && fs.ValidPath(file) {
			files = append(files, file)
		}
	}
	return files
}

// protectCommands protects the files that a runner or an MCP server names. They are run as the change has left them, so
// an agent that edited one would choose its own reviewer's answer.
func (s *settings) protectCommands() {
	var files []string
	for _, phase := range run.AgentPhases() {
		chosen := s.policy.Agents[phase]
		files = append(files, filesIn(chosen.Command)...)
		s.protect(agent.Lookup(chosen.Runner).Protected...)
	}
	for _, server := range s.policy.MCP {
		files = append(files, server.Files...)
	}
	for _, file := range files {
		s.protect(globSign.ReplaceAllString(file, `\$0`))
	}
}
