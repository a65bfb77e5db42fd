// Package agent drives one agent process in a sandbox: Claude Code, Codex, or
// any program that keeps the command runner's contract.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

// maxAnswer bounds the answer, and so what one call can add to a run's stored state.
const maxAnswer = 256 << 10

// Call is one fresh agent process.
type Call struct {
	Agent    run.Agent
	Phase    run.Phase
	Persona  string
	Prompt   string
	Schema   *Schema
	Timeouts run.Timeouts

	Box       *sandbox.Box
	Home      string     // the box's home, as the host sees it
	Token     string     // for the gateway
	Heartbeat *Heartbeat // beats when model traffic flows

	Services []sandbox.Service
	Activity *Activity // may be nil
	LoginEnv []string  // for a program that uses its user's own login, in place of the gateway
}

// Result is what an agent said. The answer has not been validated, and is nil if there was none.
type Result struct {
	Answer     []byte
	Transcript string
	Reported   money.Charge // the program's own count of what it used
}

// Run runs the agent to its end or to a deadline. The transcript is there even when the call fails.
func Run(ctx context.Context, call Call) (Result, error) {
	program := Lookup(call.Agent.Runner).newDriver()
	cmd, err := program.start(call)
	if err != nil {
		return Result{}, fmt.Errorf("preparing %s: %w", call.Agent.Runner, err)
	}

	ctx, watch := startWatch(ctx, call, program)
	defer watch.stop()
	var log transcript
	stdout := log.stream(watch.observe, call.Heartbeat)
	stderr := log.stream(func([]byte) {}, call.Heartbeat)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(call.Prompt), stdout, stderr

	cmd.Services = call.Services
	exitCode, err := call.Box.Run(ctx, cmd)
	stdout.flush()
	stderr.flush()
	result := Result{Transcript: log.String(), Reported: program.reported()}
	if err != nil && !errors.Is(err, errLingered) {
		return result, err
	}
	answer, failure := program.answer(call)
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

var errNoResult = errors.New("the agent ended without reporting a result")

// writeFile writes a file in a new folder of its own under the agent's home, where
// nothing is running, and returns its path as the agent sees it.
func (c Call) writeFile(name string, content []byte) (string, error) {
	file := filepath.Join(c.Home, name)
	folder := filepath.Dir(file)
	// The agent may be another user. The folders above its home keep everyone else out.
	err := errors.Join(sandbox.RemoveAll(folder), os.Mkdir(folder, 0o700), os.Chmod(folder, 0o777),
		os.WriteFile(file, content, 0o600), os.Chmod(file, 0o666))
	return filepath.Join(c.Box.Home, name), err
}
