package agent

import (
	"context"
	"slices"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

// BuiltIn lists the runners whose program Colony knows, the default first.
// Settings, `colony doctor`, the sandbox and the command line range over it.
var BuiltIn = []*Runner{claudeRunner, codexRunner}

// A Runner is a kind of agent program.
type Runner struct {
	Name         run.Runner         // also that of its program, if it is built in
	Example      string             // of the command, if the settings give it
	Package      string             // on npm
	Protocol     *provider.Protocol // the one that it needs; nil unless it is built in
	DefaultModel string
	Aliases      map[string]string // short names for models
	Protected    []string          // globs for the files in a repository that steer it

	// These matter when it uses a person's own login in place of the gateway.
	LoginVariables []string // by which it finds the login
	LoginSecret    string   // the one of those that holds a secret, if any
	ReportsCost    bool     // and not only tokens

	obeys          func(Altered) []string         // nil if it can be told to load nothing from a checkout
	requestedModel func(configured string) string // nil if that is the one
	newDriver      func() driver
}

// Lookup returns the built-in runner of that name, or else one that takes its program from the settings.
func Lookup(name run.Runner) *Runner {
	if i := slices.Index(Names(), name); i >= 0 {
		return BuiltIn[i]
	}
	if name == run.ACP {
		return acpRunner
	}
	return commandRunner
}

// IsBuiltIn reports whether Colony chooses the program.
func (r *Runner) IsBuiltIn() bool { return r.Protocol != nil }

// Altered lists the picked files that the change has had a hand in.
type Altered func(picked func(name string) bool) []string

// Obeys lists the files in a checkout that the program must not find.
func (r *Runner) Obeys(altered Altered) []string {
	if r.obeys == nil {
		return nil
	}
	return r.obeys(altered)
}

// Programs lists the agents that an image gets from the host.
func Programs() []string {
	return append(collect.Texts(BuiltIn, func(r *Runner) string { return string(r.Name) }), "gemini", "opencode")
}

// Names lists the built-in runners.
func Names() (names []run.Runner) {
	for _, r := range BuiltIn {
		names = append(names, r.Name)
	}
	return names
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
	// run runs that command, and is what it reads from.
	run(context.Context, Call, sandbox.Command) (exitCode int, err error)
	// history is zero for a program that cannot resume a conversation.
	history() history
	// observe reads one line of the program's standard output, and notes what it tells.
	observe(line []byte, note noter) state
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
