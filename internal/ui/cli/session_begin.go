package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
)

// checkAgents says in one line what would keep them from starting.
func (b *session) checkAgents() error {
	for _, phase := range run.AgentPhases() {
		runner, command := b.policy.Agents[phase].Runner, b.policy.Agents[phase].Command
		provider := agent.Lookup(runner).Provider
		if provider == nil {
			// Setup may make a program that has a path.
			if b.policy.Build.Image == "" && !strings.Contains(command[0], "/") && !b.checkout.HasProgram(command[0]) {
				return fmt.Errorf("%s is not on PATH: install it, or change `command` in %s", command[0], local.SettingsFile)
			}
			continue
		}
		if _, err := exec.LookPath(string(runner)); err != nil {
			return fmt.Errorf("%s is not on PATH: install it with `npm install -g %s`, or choose another runner in %s", runner,
				agent.Lookup(runner).Package, local.SettingsFile)
		}
		if !b.config.Providers[provider.Name].Ready() {
			if b.options.Login = true; b.config.Sandbox != sandbox.None {
				return fmt.Errorf("%s has no key: set %s, or use your own %[1]s login with --sandbox none", runner,
					provider.KeyVariable)
			}
		}
	}
	return nil
}

// intent is what a command is about to do.
type intent struct {
	what, from, result, caps string
	onto                     string // the branch that it may write, or the prefix of one
	read                     string // the absolute path of what it reads from the working tree, committed or not
}

// begin starts idle workers, shows what will run, where and under which caps, and asks.
func (b *session) begin(ctx context.Context, i intent) error {
	if err := cmp.Or(b.checkAgents(), b.checkout.CheckWritable(ctx, i.onto)); err != nil {
		return err
	}
	if err := b.start(ctx); err != nil {
		return err
	}
	where := "in a sandbox, on a copy of " + i.from
	if b.config.Sandbox == sandbox.None {
		where = "as you, with no sandbox, on a copy of " + i.from
	}
	if dirty := b.checkout.Uncommitted(ctx, i.read); dirty > 0 {
		where += ", without your uncommitted changes to " + words.Count(dirty, "file")
	}
	budget := b.policy.Budget
	caps := fmt.Sprintf("%s for a run, %s for an agent call, %s a day", budget.PerRun, budget.PerCall,
		min(budget.PerDay, b.config.DailyBudget))
	b.tables(report.Facts(markup.Cut(markup.OneLine(i.what), 200),
		"Where", where, "Agents", b.agents(), "Gates", b.gates(ctx), "Caps", i.caps+caps, "Result", i.result))
	b.print("")
	asked, err := b.confirmLogin(ctx)
	if err == nil && !asked && !b.yes && b.interactive() {
		var agreed bool
		if agreed, err = b.confirm(ctx, "Start?", true); err == nil && !agreed {
			err = errDeclined
		}
	}
	return err
}

var errDeclined = errors.New("nothing was done")

func (b *session) agents() string {
	var names []string
	for _, phase := range run.AgentPhases() {
		a := b.policy.Agents[phase]
		name := strings.Join(slices.Concat([]string{string(a.Runner)}, a.Command, strings.Fields(a.Model)), " ")
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, "; ")
}

func (b *session) gates(ctx context.Context) string {
	files, _ := b.checkout.Files(ctx) // without them, the configured ones are still shown
	var names []string
	for _, g := range detect.Resolve(b.policy.Build, files).Gates {
		names = append(names, g.Name)
	}
	return cmp.Or(markup.Cut(strings.Join(names, ", "), 200), "none found, so nothing will be built or tested")
}

// confirmLogin has a person agree, once on this machine, to what using their own login means.
func (b *session) confirmLogin(ctx context.Context) (asked bool, err error) {
	mark := filepath.Join(b.config.DataDir, "login-confirmed")
	if !b.options.Login || exists(mark) {
		return false, nil
	}
	b.print("With no API key, the agent uses your own login, and runs as you: it can read and change all that you can. " +
		"Its cost is its own report, and the caps are checked only between its calls.\n")
	agreed := b.yes
	if !agreed && !b.interactive() {
		return true, errors.New("using your own login needs your consent once: run this in a terminal, or add --yes")
	} else if !agreed {
		agreed, err = b.confirm(ctx, "Allow that, and start?", false)
	}
	if !agreed {
		return true, cmp.Or(err, errDeclined)
	}
	return true, cmp.Or(os.MkdirAll(b.config.DataDir, 0o700), os.WriteFile(mark, nil, 0o600))
}
