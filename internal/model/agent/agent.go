// Package agent drives one agent process in a sandbox: Claude Code, Codex, or
// any program that speaks the Agent Client Protocol or keeps the command runner's contract.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

// maxAnswer bounds the answer, and so what one call can add to a run's stored state.
const maxAnswer = 256 << 10

// Call is one agent process.
type Call struct {
	Agent    run.Agent
	Phase    run.Phase
	Persona  string
	Builder  bool   // and not a judge
	Shared   string // what other calls are told too, which goes where the provider will cache it
	Prompt   string
	Schema   *Schema       // of this answer
	Common   *Schema       // of every answer: a schema is part of what is cached
	Resume   *Conversation // nil to start a new one
	Timeouts run.Timeouts
	MCP      []run.MCPServer

	Box       *sandbox.Box
	Home      string             // the box's home, as the host sees it
	Token     string             // for the gateway
	Upstreams provider.Upstreams // behind the gateway; their keys are not for the program
	Heartbeat *Heartbeat         // beats when model traffic flows

	Services []sandbox.Service
	Activity *Activity // may be nil
	LoginEnv []string  // for a program that uses its user's own login, in place of the gateway
}

// Result is what an agent said. The answer has not been validated, and is nil if there was none.
type Result struct {
	Answer       []byte
	Transcript   string
	Conversation *Conversation // nil if it cannot be resumed
	Reported     money.Charge  // the program's own count of what it used
}

// Run runs the agent to its end or to a deadline. The transcript is there even when the call fails.
func Run(ctx context.Context, call Call) (Result, error) {
	program := Lookup(call.Agent.Runner).newDriver()
	restored := call.restore(program) // first, so that it cannot replace a file of Colony's
	cmd, err := program.start(call)
	if err = cmp.Or(restored, err); err != nil {
		return Result{}, fmt.Errorf("preparing %s: %w", call.Agent.Runner, err)
	}

	ctx, watch := startWatch(ctx, call, program)
	defer watch.stop()
	var log transcript
	stdout := log.stream(watch.observe, call.Heartbeat)
	stderr := log.stream(func([]byte) {}, call.Heartbeat)
	cmd.Stdout, cmd.Stderr, cmd.Services = stdout, stderr, call.Services

	exitCode, err := program.run(ctx, call, cmd)
	stdout.flush()
	stderr.flush()
	result := Result{Transcript: log.String(), Reported: program.reported(), Conversation: call.conversation(program)}
	if err != nil && !errors.Is(err, errLingered) {
		return result, err
	}
	answer, failure := program.answer(call)
	if errors.As(failure, new(UnfitError)) {
		return result, failure
	}
	if err == nil && exitCode != 0 {
		reason := cmp.Or(stderr.last, "it printed no error")
		if failure != nil && !errors.Is(failure, errNoResult) {
			reason = failure.Error()
		}
		return result, fmt.Errorf("the agent exited with code %d: %s", exitCode, reason)
	}
	result.Answer = answer
	return result, failure
}

// UnfitError is a call that went well but for the form of its answer.
type UnfitError struct{ Err error }

func (e UnfitError) Error() string { return e.Err.Error() }

var errNoResult = errors.New("the agent ended without reporting a result")

// writeFile writes a file under the agent's home, and returns its path as the agent sees it.
// A service that has failed may have left anything there.
func (c Call) writeFile(name string, content []byte) (string, error) {
	home, err := os.OpenRoot(c.Home)
	if err != nil {
		return "", err
	}
	defer home.Close()
	err = errors.Join(home.RemoveAll(name), home.MkdirAll(filepath.Dir(name), 0o700), home.WriteFile(name, content, 0o600))
	return filepath.Join(c.Box.Home, name), err
}

func (c Call) makeFolder(name string) error {
	home, err := os.OpenRoot(c.Home)
	if err != nil {
		return err
	}
	defer home.Close()
	return home.MkdirAll(name, 0o700)
}

// runWith runs a program that reads all that it is told at once.
func (c Call) runWith(ctx context.Context, cmd sandbox.Command, input string) (exitCode int, err error) {
	cmd.Stdin = strings.NewReader(input)
	return c.Box.Run(ctx, cmd)
}

// lags reports whether the provider of a protocol refuses its newest features.
func (c Call) lags(protocol *provider.Protocol) bool {
	p := c.Upstreams.Serving(protocol)
	return p != nil && p.Lags
}

// withSchema is the prompt for a program that is given the common schema.
func (c Call) withSchema() string {
	return c.Prompt + "\n## This job's schema\n\nGive these fields, and leave out any other, or make it null.\n\n" +
		c.Schema.String() + "\n"
}
