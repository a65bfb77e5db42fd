package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

var errTimedOut = errors.New("it timed out")

// killed is a shell's exit code for SIGKILL.
const killed = 128 + 9

// What a gate is told.
const (
	baseVariable, changedVariable = "COLONY_BASE", "COLONY_CHANGED_FILES"
	changedFile                   = "changed-files"
)

// gatesFor lists those that a commit's change calls for. With no change to go by, that is all of them.
func (a *attempt) gatesFor(ctx context.Context, commit run.Commit) ([]evidence.Gate, error) {
	changed, err := a.changedBy(ctx, commit)
	if err != nil {
		return nil, err
	}
	return a.gatesWhere(ctx, commit, func(g evidence.Gate) bool { return len(changed) == 0 || g.Concerns(changed) })
}

// gatesWhere picks among those that Colony runs. They are the default branch's, so some may be for a folder that an older branch lacks.
func (a *attempt) gatesWhere(ctx context.Context, commit run.Commit, wanted func(evidence.Gate) bool) (gates []evidence.Gate, err error) {
	work := a.run.Work
	has := func(commit run.Commit, dir string) bool {
		tree, failed := a.mirror.Tree(ctx, commit)
		if err = cmp.Or(err, failed); failed != nil {
			return false
		}
		_, missing := fs.Stat(tree, path.Clean(dir))
		return missing == nil
	}
	for _, g := range a.run.Policy.Build.Gates {
		if !g.CI && wanted(g) && (g.Dir == "" || has(commit, g.Dir) || has(work.MergeBase, g.Dir) || !has(work.Trusted, g.Dir)) {
			gates = append(gates, g)
		}
	}
	return gates, err
}

func (a *attempt) changedBy(ctx context.Context, commit run.Commit) ([]string, error) {
	changes, err := a.mirror.Changes(ctx, a.run.Work.MergeBase, commit)
	return workspace.Paths(changes), err
}

// inTurn runs checks in one box. Each sees the commit, and not what setup or another check made of it.
func inTurn[T any](ctx context.Context, a *attempt, c checkout, commit run.Commit, checks []T, do func(box, sandbox.Command, T) error) error {
	if len(checks) == 0 {
		return nil
	}
	changed, err := a.changedBy(ctx, commit)
	if err != nil {
		return err
	}
	list := file{name: changedFile, content: []byte(each(changed, func(_ int, path string) string { return path }))}
	return a.inBox(ctx, c, a.packageAccess(), []file{list}, func(b box) error {
		surroundings := sandbox.Command{
			Env: []string{baseVariable + "=" + a.run.Work.MergeBase.SHA, changedVariable + "=" + path.Join(b.Home, changedFile)}, Services: a.services(),
		}
		for i, check := range checks {
			if i > 0 || !c.untouched {
				if err := a.housekeep(ctx, b, "resetting the checkout", workspace.ResetCommand(commit)); err != nil {
					return err
				}
			}
			if err := do(b, surroundings, check); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *attempt) services() (services []sandbox.Service) {
	for _, s := range a.run.Policy.Build.Services {
		services = append(services, sandbox.Service(s))
	}
	return services
}

// runGate runs a gate as a command that already has its variables and services.
func (a *attempt) runGate(ctx context.Context, b box, g evidence.Gate, command sandbox.Command, withReports bool) (evidence.GateResult, error) {
	output, started := testoutput.New(), time.Now()
	command.Args, command.Stdout, command.Stderr = []string{"sh", "-c", g.Command}, output, output
	if g.Dir != "" {
		command.Args = []string{"sh", "-c", `cd "./$1" && exec sh -c "$2"`, "colony", g.Dir, g.Command}
	}
	code, stopped, err := a.shell(ctx, b, command, g.Timeout)
	took := time.Since(started)
	if err == nil && stopped == nil && withReports {
		_, _, err = a.shell(ctx, b, sandbox.Command{Args: testoutput.ReportsCommand(), Stdout: output}, 0)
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
	result.Excerpt = a.Text.Secrets.Redact(result.Excerpt)
	a.logf("$ %s\n%s\n%s: %s\n\n", g.Command, output.Excerpt(), g.Name, result.Describe())
	return result, nil
}

// shell runs one of the repository's commands. Being stopped by a limit, or by a service, is its result and not an error.
func (a *attempt) shell(ctx context.Context, b box, command sandbox.Command, timeout time.Duration) (exitCode int, stopped, err error) {
	timeout = cmp.Or(timeout, a.run.Policy.Timeouts.Gate)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %s", errTimedOut, timeout))
	defer cancel()
	exitCode, err = b.Run(ctx, command)
	if service, failed := errors.AsType[*sandbox.ServiceError](err); failed {
		return killed, fmt.Errorf("%w\n%s", service, service.Output), nil
	}
	if _, overLimit := errors.AsType[*sandbox.LimitError](err); overLimit || errors.Is(err, errTimedOut) {
		return killed, err, nil
	}
	return exitCode, nil, err
}

// maxPhaseLog bounds what one phase keeps of its commands' output.
const maxPhaseLog = 1 << 20

// logf adds to the log that is stored with the phase's outcome.
func (a *attempt) logf(format string, args ...any) {
	if len(a.log) < maxPhaseLog {
		a.log = append(a.log, a.Text.Secrets.Redact(fmt.Sprintf(format, args...))...)
	}
}
