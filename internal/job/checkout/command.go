package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// Killed is a shell's exit code for SIGKILL.
const Killed = 128 + 9

var errTimedOut = errors.New("it timed out")

// Git runs one of Colony's own git commands, which hostile settings in the checkout could stall.
func (b Box) Git(ctx context.Context, activity string, args []string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	var complaint Output
	code, err := b.Run(ctx, sandbox.Command{Args: args, Stderr: &complaint})
	if err == nil && code != 0 {
		err = errors.New(markup.Cut(strings.TrimSpace(complaint.String()), 2000))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", activity, err)
	}
	return nil
}

// Shell runs one of the repository's commands, within the policy's timeout unless it has its own.
// Being stopped by a limit, or by a service, is its result and not an error.
func (b Box) Shell(ctx context.Context, command sandbox.Command, timeout time.Duration) (code int, stopped, err error) {
	timeout = cmp.Or(timeout, b.job.Run.Policy.Timeouts.Gate)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s", errTimedOut, timeout))
	defer cancel()
	code, err = b.Run(ctx, command)
	if service, failed := errors.AsType[*sandbox.ServiceError](err); failed {
		return Killed, fmt.Errorf("%w\n%s", service, service.Output), nil
	}
	if errors.As(err, new(*sandbox.LimitError)) || errors.Is(err, errTimedOut) {
		return Killed, err, nil
	}
	return code, nil, err
}

// Gate runs a gate as a command that already has its variables and services, and reads the reports that it leaves.
func (b Box) Gate(ctx context.Context, g evidence.Gate, command sandbox.Command) (evidence.GateResult, error) {
	command.Args = []string{"sh", "-c", g.Command}
	if g.Dir != "" {
		command.Args = []string{"sh", "-c", `cd "./$1" && exec sh -c "$2"`, "colony", g.Dir, g.Command}
	}
	return b.logged(ctx, g, command, testoutput.ReportsCommand())
}

// Format runs the repository's formatter on an agent's work. If it fails, the gates will say why.
func (b Box) Format(ctx context.Context) error {
	formatter := evidence.Gate{Name: "format", Command: b.job.Run.Policy.Build.Format}
	if formatter.Command == "" {
		return nil
	}
	if err := b.Git(ctx, "listing the files to format", workspace.BeforeFormatCommand(b.job.Run.Work.Head)); err != nil {
		return err
	}
	command := sandbox.Command{Args: workspace.FormatCommand(formatter.Command)}
	if _, err := b.logged(ctx, formatter, command, nil); err != nil {
		return err
	}
	return b.Git(ctx, "undoing the formatter's other changes", workspace.AfterFormatCommand())
}

// logged runs a command for its result, and then, unless that is nil, another that prints its reports.
func (b Box) logged(
	ctx context.Context, g evidence.Gate, command sandbox.Command, reports []string,
) (evidence.GateResult, error) {
	output, started := testoutput.New(), time.Now()
	command.Stdout, command.Stderr = output, output
	code, stopped, err := b.Shell(ctx, command, g.Timeout)
	took := time.Since(started)
	if err == nil && stopped == nil && reports != nil {
		_, _, err = b.Shell(ctx, sandbox.Command{Args: reports, Stdout: output}, 0)
	}
	if err != nil {
		return evidence.GateResult{}, fmt.Errorf("running %s: %w", g.Name, err)
	}
	if stopped != nil {
		fmt.Fprintf(output, "\ncolony: %v\n", stopped)
	}
	result := output.Result(g, code, errors.Is(stopped, errTimedOut), took)
	if stopped != nil {
		result.Tests = nil // they did not all run, so they explain nothing
	}
	result.Excerpt = b.job.Redact(result.Excerpt)
	b.job.Logf("$ %s\n%s\n%s: %s\n\n", g.Command, output.Excerpt(), g.Name, result.Describe())
	return result, nil
}

// Output keeps the first 8 MiB of what a command prints.
type Output struct {
	text       strings.Builder
	Overflowed bool
}

func (o *Output) Write(p []byte) (int, error) {
	room := 8<<20 - o.text.Len()
	o.text.Write(p[:min(len(p), room)])
	o.Overflowed = o.Overflowed || len(p) > room
	return len(p), nil
}

func (o *Output) String() string { return o.text.String() }
