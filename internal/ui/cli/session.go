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
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/spf13/cobra"

	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/live"
	"colony.example/colony/internal/ui/report"
)

// session is what the commands that work on a checkout have in common.
type session struct {
	terminal
	yes     bool
	strict  bool // a doubt is a failure
	sandbox sandbox.Kind

	config   server.Config
	checkout local.Checkout
	policy   run.Policy
	options  local.Options
	open     *local.Session // nil until start
}

func (b *session) addSandboxFlag(cmd *cobra.Command) {
	choiceFlag(cmd, &b.sandbox, "sandbox", []sandbox.Kind{sandbox.Bubblewrap, sandbox.Container, sandbox.None})
}

func (b *session) addFlags(cmd *cobra.Command) {
	b.addJSONFlag(cmd)
	b.addSandboxFlag(cmd)
	cmd.Flags().BoolVarP(&b.yes, "yes", "y", false, "")
}

// run finds the checkout and its settings, and afterwards closes the session if the command has started it.
func (b *session) run(do action) action {
	return func(ctx context.Context, args []string) error {
		err := b.find(ctx)
		if err == nil {
			err = do(ctx, args)
		}
		return errors.Join(err, b.close())
	}
}

func (b *session) find(ctx context.Context) (err error) {
	if b.config, err = machine(); err != nil {
		return err
	}
	b.config.Clock = clockwork.FromContext(ctx)
	b.config.Sandbox, b.secrets = cmp.Or(b.sandbox, b.config.Sandbox), b.config.Secrets()
	if b.checkout, err = local.Find(ctx, "."); err != nil {
		return err
	}
	b.policy, err = b.checkout.Policy()
	return err
}

func (b *session) start(ctx context.Context) (err error) {
	if b.open, err = local.Open(ctx, b.checkout, b.config, b.options); err == nil {
		b.secrets = b.open.Secrets
	}
	return err
}

func (b *session) close() error {
	if open := b.open; open != nil {
		b.open = nil
		return open.Close()
	}
	return nil
}

// readRuns works whether or not another command is at work.
func (b *session) readRuns(ctx context.Context, read func(local.Runs) error) error {
	s, err := b.checkout.Config(b.config).OpenStore(ctx)
	if err != nil {
		return err
	}
	return errors.Join(read(local.Runs{Checkout: b.checkout, Store: s, GitHub: b.options.Origin}), s.Close())
}

func (b *session) needGitHub(ctx context.Context) (err error) {
	if b.options.Origin == nil {
		b.options.Origin, err = b.checkout.Origin(ctx, b.config)
	}
	return err
}

// again is a command as this one would give it: in the same sandbox.
func (b *session) again(command string) string {
	if b.sandbox == "" {
		return command
	}
	return command + " --sandbox " + string(b.sandbox)
}

// follow shows a run until it stops, or returns an error when a person or the context stops the command first.
func (b *session) follow(ctx context.Context, id int64) error {
	if b.interactive() {
		say := func(ctx context.Context, a live.Action) (int64, error) { return id, b.open.Say(ctx, id, a.Text) }
		return live.Follow(ctx, live.Source{Reader: b.open.Reader(), Secrets: b.secrets, Do: say}, id)
	}
	trail, err := b.open.Store.Events(ctx, id)
	if err != nil {
		return err
	}
	said, clock := len(trail)-1, b.config.Clock
	var shown string
	began, spoke := clock.Now(), clock.Now()
	return await(ctx, func() (bool, error) {
		events, err := b.open.Store.Events(ctx, id)
		if err != nil {
			return false, err
		}
		for _, e := range events[said:] {
			if e.State.Scheduled() {
				b.say("%s  %s", e.At.Local().Format(time.TimeOnly), e.Reason)
			}
			began, spoke = clock.Now(), clock.Now()
		}
		said = len(events)
		step, activity, err := b.open.Store.Doing(ctx, id)
		news := step != "" && step != shown
		if news {
			shown, activity = step, ""
		}
		if news || clock.Since(spoke) >= longestSilence {
			spoke = clock.Now()
			b.say("%s  [%s] %s", spoke.Format(time.TimeOnly), message.Duration(spoke.Sub(began)),
				cmp.Or(activity, step, "Still at work."))
		}
		return !events[said-1].State.Scheduled(), err
	})
}

// longestSilence is how long a log goes without a line while a run is at work.
const longestSilence = 15 * time.Second

// await is follow for one run, which Ctrl-C pauses.
// It passes on an agent's questions, and returns how the run has stopped.
func (b *session) await(ctx context.Context, id int64) (report.Detail, error) {
	lasting := context.WithoutCancel(ctx)
	for {
		if err := b.follow(ctx, id); errors.Is(err, context.Canceled) {
			if err := b.open.Store.PauseAll(lasting, local.You); err != nil {
				return report.Detail{}, err
			}
		} else if err != nil {
			return report.Detail{}, err
		}
		d, err := b.open.Reader().Run(lasting, id)
		if err != nil || d.Cause != run.Question || !b.interactive() {
			return d, err
		}
		b.print("\nThe agent asks:")
		b.quote(d.Reason)
		answer, _ := b.ask(ctx, "Your answer, or nothing to stop here:", "")
		if answer == "" {
			return d, nil
		}
		if err := b.open.Resume(ctx, id, local.Resumption{Answer: answer}); err != nil {
			return d, err
		}
	}
}

// work begins a run and sees it through.
func (b *session) work(ctx context.Context, repo run.Repo, flow run.Flow, request run.Request) (report.Detail, error) {
	id, err := b.open.Begin(ctx, repo, flow, request)
	if err != nil {
		return report.Detail{}, err
	}
	return b.await(ctx, id)
}

// checkAgents says in one line what would keep them from starting.
func (b *session) checkAgents() error {
	for _, phase := range run.AgentPhases() {
		runner, command := b.policy.Agents[phase].Runner, b.policy.Agents[phase].Command
		protocol := agent.Lookup(runner).Protocol
		if protocol == nil {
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
		if b.config.Providers.Serving(protocol) == nil {
			if b.options.Login = true; b.config.Sandbox != sandbox.None {
				return fmt.Errorf("%s has no key: set %s, or use your own %[1]s login with --sandbox none", runner,
					protocol.KeyVariable)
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
	if asked, err := b.confirmLogin(ctx); err != nil || asked || b.yes || !b.interactive() {
		return err
	}
	return b.consent(ctx, "Start?", true)
}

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

func (b *session) loginMark() string { return filepath.Join(b.config.DataDir, "login-confirmed") }

// confirmLogin has a person agree, once on this machine, to what using their own login means.
func (b *session) confirmLogin(ctx context.Context) (asked bool, err error) {
	mark := b.loginMark()
	if !b.options.Login || exists(mark) {
		return false, nil
	}
	b.print("With no API key, the agent uses your own login, and runs as you: it can read and change all that you can. " +
		"Its cost is its own report, and the caps are checked only between its calls.\n")
	if !b.yes && !b.interactive() {
		err = errors.New("using your own login needs your consent once: run this in a terminal, or add --yes")
	} else if !b.yes {
		err = b.consent(ctx, "Allow that, and start?", false)
	}
	if err != nil {
		return true, err
	}
	return true, cmp.Or(os.MkdirAll(b.config.DataDir, 0o700), os.WriteFile(mark, nil, 0o600))
}
