package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/prepare"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/datadir"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/ui/report"
)

// You is the actor of all that is asked for in a terminal.
const You = "you"

// Options say what a command needs of its session.
type Options struct {
	Origin  *Origin // nil unless it needs GitHub
	History bool    // its runs are in the past, and are kept apart from the checkout's own
	Login   bool    // a runner with no key may use its user's own login
}

// Session is a checkout's runtime, with workers. One command at a time has it.
type Session struct {
	Checkout
	Store   *store.Store
	Secrets secret.Scanner

	runtime *server.Runtime
	tools   worker.Config
	pool    worker.Pool
	pasts   sync.Map // by pastKey
}

// Config is a machine's settings, as they apply to work on a checkout.
func (c Checkout) Config(machine server.Config) server.Config {
	machine.SecretFiles = append(slices.Clip(machine.SecretFiles), machine.DataDir)
	machine.ToolchainDir = filepath.Join(machine.DataDir, "toolchains") // which all checkouts share
	machine.DataDir, machine.DatabaseURL, machine.Grace = c.DataDir(machine.DataDir), "", time.Millisecond
	return machine
}

// Run reads one of the checkout's runs, whether or not another command is at work.
func (c Checkout) Run(ctx context.Context, machine server.Config, id int64) (store.Entry, error) {
	s, err := c.Config(machine).OpenStore(ctx)
	if err != nil {
		return store.Entry{}, err
	}
	found, err := s.Listed(ctx, id)
	return found.Entry, errors.Join(err, s.Close())
}

// Open starts workers that have nothing to do yet: what an earlier command left under way is paused.
func Open(ctx context.Context, c Checkout, machine server.Config, options Options) (_ *Session, err error) {
	if err := c.checkCopyable(ctx); err != nil {
		return nil, err
	}
	b, config := &Session{Checkout: c}, c.Config(machine)
	if options.History {
		config.SecretFiles = append(config.SecretFiles, c.Dir, c.gitDir) // even if they lie among the tools
		config.DataDir = c.BacktestDir(machine.DataDir)
	}
	if b.runtime, err = server.OpenRuntime(ctx, config); errors.Is(err, datadir.ErrInUse) {
		return nil, errors.New("another colony command is at work in this repository: wait for it to end, " +
			"or follow it with `colony status --watch`")
	} else if errors.Is(err, server.ErrNoSandbox) {
		return nil, fmt.Errorf("%w; or, for code that you trust, use --sandbox none", err)
	} else if err != nil {
		return nil, err
	}
	if err := b.start(ctx, config, options); err != nil {
		return nil, errors.Join(err, b.runtime.Close())
	}
	return b, nil
}

func (b *Session) start(ctx context.Context, config server.Config, options Options) (err error) {
	repos, secrets := []run.Repo{b.Repo()}, []string{}
	for _, runner := range agent.BuiltIn {
		secrets = append(secrets, os.Getenv(runner.LoginSecret))
	}
	if origin := options.Origin; origin != nil {
		repos, secrets = append(repos, origin.Repo), append(secrets, origin.token)
	}
	if b.tools, err = b.runtime.WorkerConfig(config, secrets...); err != nil {
		return err
	}
	b.Store, b.Secrets, b.tools.Lead = b.runtime.Store, b.tools.Phases.Text.Secrets, b.intake
	b.tools.Phases.TargetOf = func(r run.Request) job.Target {
		here := target{options.Origin, b.Checkout, r.Checkout(), r.Base, b.Store, b.Tools()}
		if options.History {
			return history{here, &b.pasts}
		}
		return here
	}
	if options.History {
		b.Tools().Store = offline{b.Store}
	}
	if err := b.trustCheckout(ctx, config.DataDir); err != nil {
		return err
	}
	if options.Login {
		b.tools.Phases.LoginEnv = loginEnv()
	}
	for _, repo := range repos {
		err = errors.Join(err, b.Store.SetPresence(ctx, repo, run.Local))
	}
	expiry := time.Now().Add(-config.Retention)
	if err = errors.Join(err, b.Store.PauseAll(ctx, You), b.tools.Phases.Tidy(ctx, expiry)); err != nil {
		return err
	}
	return b.pool.Start(ctx, b.tools)
}

// trustCheckout lets Colony's git, which reads none of the person's settings, use a checkout that another user owns,
// as theirs has just done.
func (b *Session) trustCheckout(ctx context.Context, dataDir string) error {
	settings, mirrors := filepath.Join(dataDir, "gitconfig"), b.tools.Phases.Mirrors
	mirrors.Env = append(slices.Clip(mirrors.Env), "GIT_CONFIG_GLOBAL="+settings)
	dir, err := b.git(ctx, "rev-parse", "--absolute-git-dir")
	dir = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(dir)
	return cmp.Or(err, os.WriteFile(settings, []byte("[safe]\ndirectory = \""+dir+"\"\n"), 0o600))
}

// loginEnv is what an agent's program needs in order to find its user's login, and to reach its provider by itself.
func loginEnv() (env []string) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	names := []string{"HOME", "USER"}
	for _, runner := range agent.BuiltIn {
		names = append(names, runner.LoginVariables...)
	}
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Reader reports on the checkout's runs.
func (b *Session) Reader() report.Reader {
	return report.Reader{Store: b.Store, Scope: store.Everything}
}

// Begin starts a run, in place of any that the same issue or pull request has.
func (b *Session) Begin(ctx context.Context, repo run.Repo, flow run.Flow, request run.Request) (id int64, err error) {
	number := request.Number
	if number == 0 {
		if number, err = b.Store.NextLocalNumber(ctx); err != nil {
			return 0, err
		}
	}
	request.Actor, request.At = You, time.Now()
	err = b.Store.Transition(ctx, store.ByTerminal(run.Ref{Repo: repo, Number: number}),
		func(c store.Current) (next store.Next) {
			if active := c.Active(); active != nil {
				superseded, _ := active.Cancel(You, "A new run took its place.") // only a run that has ended refuses
				next.Moves = []run.Move{superseded}
			}
			next.Moves = append(next.Moves, run.Start(flow, request))
			return next
		})
	if err != nil {
		return 0, err
	}
	begun, err := b.Store.LatestRun(ctx, repo.ID, number)
	return cmp.Or(begun, &run.Run{}).ID, err
}

// Cancel ends a run for good.
func (b *Session) Cancel(ctx context.Context, id int64, reason string) error {
	return b.Store.Control(ctx, id, func(r run.Run, _ money.Amount) (run.Move, error) { return r.Cancel(You, reason) })
}

// Examine says whether the checkout is ready.
func Examine(ctx context.Context, c Checkout, machine server.Config) (_ checkup.Report, err error) {
	request, err := c.Request(ctx)
	if err != nil {
		return checkup.Report{}, err
	}
	b, err := Open(ctx, c, machine, Options{})
	if err != nil {
		return checkup.Report{}, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	return prepare.Examine(ctx, b.tools.Phases.Tools, b.Repo(), request)
}

// Close pauses whatever is under way, which ends its processes.
func (b *Session) Close() error {
	return errors.Join(b.pool.Drain(), b.Store.PauseAll(context.Background(), You), b.pool.Leave(), b.runtime.Close())
}
