package agent

import (
	"slices"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

// BuiltIn lists the runners whose program Colony knows, the default first.
// Settings, `colony doctor`, the sandbox and the command line range over it.
var BuiltIn = []*Runner{claudeRunner, codexRunner}

// A Runner is a kind of agent program.
type Runner struct {
	Name         run.Runner         // also that of its program, if it is built in
	Package      string             // on npm
	Provider     *provider.Provider // the one that it needs; nil unless it is built in
	DefaultModel string
	Aliases      map[string]string // short names for models
	Protected    []string          // globs for the files in a repository that steer it

	// These matter when it uses a person's own login in place of the gateway.
	LoginVariables []string // by which it finds the login
	LoginSecret    string   // the one of those that holds a secret, if any
	ReportsCost    bool     // and not only tokens

	requestedModel func(configured string) string // nil if that is the one
	newDriver      func() driver
}

// Lookup returns the built-in runner of that name, or else the command runner.
func Lookup(name run.Runner) *Runner {
	if i := slices.Index(Names(), name); i >= 0 {
		return BuiltIn[i]
	}
	return commandRunner
}

// Names lists the built-in runners.
func Names() (names []run.Runner) {
	for _, r := range BuiltIn {
		names = append(names, r.Name)
	}
	return names
}

// Provider is the model API that a runner cannot work without. The command runner needs none.
func Provider(name run.Runner) (money.Provider, bool) {
	if p := Lookup(name).Provider; p != nil {
		return p.Name, true
	}
	return "", false
}

// RequestedModel is the model that an agent will ask its provider for, or empty if only its program knows.
func RequestedModel(a run.Agent) string {
	if requested := Lookup(a.Runner).requestedModel; requested != nil {
		return requested(a.Model)
	}
	return a.Model
}

// A driver runs one call of an agent program.
type driver interface {
	// start writes whatever files the program needs, and returns its command.
	start(Call) (sandbox.Command, error)
	// input is what it reads from standard input.
	input(Call) string
	// history is zero for a program that cannot resume a conversation.
	history() history
	// observe reads one line of the program's standard output, and notes what it tells.
	observe(line []byte, note func(string)) state
	// reported is the program's own count of what it has used.
	reported() money.Charge
	// answer is the program's answer, or the reason that it gives for failing.
	answer(Call) ([]byte, error)
}

// state is what a program's output so far says that it is doing.
type state int

const (
	thinking state = iota
	usingTool
	finished
)

func stateOf(ended bool, toolsRunning int) state {
	switch {
	case ended:
		return finished
	case toolsRunning > 0:
		return usingTool
	}
	return thinking
}
