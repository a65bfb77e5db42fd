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
	"slices"
	"strings"

	"colony.example/colony/internal/model/gateway"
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

	Box   *sandbox.Box
	Home  string // the box's home, as the host sees it
	Token string // for the gateway
	Pulse *Pulse // beats when model traffic flows

	Services []sandbox.Service
	Activity *Activity // may be nil
	LoginEnv []string  // for a program that uses its user's own login, in place of the gateway
}

// Result is what an agent said. The answer has not been validated, and is nil if there was none.
type Result struct {
	Answer     []byte
	Transcript string
	Reported   money.Charge // the program's own account of what it used
}

// A runner knows one kind of agent program.
type runner interface {
	// start writes whatever files the program needs, and returns its command.
	start(Call) (sandbox.Command, error)
	// observe reads one line of the program's standard output, and notes what it tells.
	observe(line []byte, note func(string)) state
	// reported is the program's own account of what it has used.
	reported() money.Charge
	// answer is the program's answer, or its own account of having failed.
	answer(Call) ([]byte, error)
}

// state is what a program's output so far says that it is doing.
type state int

const (
	thinking state = iota
	usingTool
	finished
)

func newRunner(kind run.Runner) runner {
	switch kind {
	case run.Claude:
		return &claude{}
	case run.Codex:
		return &codex{}
	default:
		return command{}
	}
}

// Provider is the model API that a runner cannot work without. The command runner needs none.
func Provider(kind run.Runner) (money.Provider, bool) {
	switch kind {
	case run.Claude:
		return money.Anthropic, true
	case run.Codex:
		return money.OpenAI, true
	default:
		return "", false
	}
}

// RequestedModel is the model that an agent will ask its provider for, or empty if only its program knows.
func RequestedModel(a run.Agent) string {
	switch a.Runner {
	case run.Claude:
		model := strings.TrimSuffix(strings.ToLower(a.Model), "[1m]") // which asks for a longer context
		if slices.Contains([]string{"default", "best", "opusplan", "fable", "opus", "sonnet", "haiku"}, model) {
			return ""
		}
		return a.Model[:len(model)]
	case run.Codex:
		return a.Model
	default:
		return ""
	}
}

// Package is the npm package that installs a runner. The command runner has none.
func Package(kind run.Runner) string {
	switch kind {
	case run.Claude:
		return "@anthropic-ai/claude-code"
	case run.Codex:
		return "@openai/codex"
	default:
		return ""
	}
}

// Run runs the agent to its end or to a deadline. The transcript is there even when the call fails.
func Run(ctx context.Context, call Call) (Result, error) {
	program := newRunner(call.Agent.Runner)
	cmd, err := program.start(call)
	if err != nil {
		return Result{}, fmt.Errorf("preparing %s: %w", call.Agent.Runner, err)
	}

	ctx, watch := startWatch(ctx, call.Timeouts, call.Pulse)
	defer watch.stop()
	var log transcript
	stdout := log.stream(func(line []byte) { watch.saw(program.observe(line, call.Activity.note)) }, call.Pulse)
	stderr := log.stream(func([]byte) {}, call.Pulse)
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
		complaint := cmp.Or(stderr.last, "it printed no error")
		if failure != nil && !errors.Is(failure, errNoResult) {
			complaint = failure.Error()
		}
		return result, fmt.Errorf("the agent exited with code %d: %s", exitCode, complaint)
	}
	result.Answer = answer
	return result, failure
}

var errNoResult = errors.New("the agent ended without reporting a result")

// put writes a file in a new folder of its own under the agent's home, where
// nothing is running, and returns its path as the agent sees it.
func (c Call) put(name string, content []byte) (string, error) {
	file := filepath.Join(c.Home, name)
	folder := filepath.Dir(file)
	// The agent may be another user. The folders above its home keep everyone else out.
	err := errors.Join(sandbox.RemoveAll(folder), os.Mkdir(folder, 0o700), os.Chmod(folder, 0o777), os.WriteFile(file, content, 0o600), os.Chmod(file, 0o666))
	return filepath.Join(c.Box.Home, name), err
}

func (c Call) anthropicURL() string { return c.Box.GatewayURL + gateway.AnthropicPath }
func (c Call) openAIURL() string    { return c.Box.GatewayURL + gateway.OpenAIPath }
