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
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/prepare"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/datadir"
	"colony.example/colony/internal/text/secret"
)

// You is the actor of all that is asked for in a terminal.
const You = "you"

// ErrBusy means that another command has the session.
var ErrBusy = errors.New("another colony command is at work in this repository: wait for it to end, " +
	"or follow it with `colony status --watch`")

// Options say what a command needs of its session.
type Options struct {
	Origin  *Origin // nil unless it needs GitHub
	History bool    // its runs are in the past, and are kept apart from the checkout's own
	Login   bool    // a runner with no key may use its user's own login
}

// Session is a checkout's runtime, with workers. One command at a time has it.
type Session struct {
	Runs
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

// Open starts workers that have nothing to do yet: what an earlier command left under way is paused.
func Open(ctx context.Context, c Checkout, machine server.Config, options Options) (_ *Session, err error) {
	if err := c.checkCopyable(ctx); err != nil {
		return nil, err
	}
	b, config := &Session{Runs: Runs{Checkout: c, GitHub: options.Origin}}, c.Config(machine)
	if options.History {
		config.SecretFiles = append(config.SecretFiles, c.Dir, c.gitDir) // even if they lie among the tools
		config.DataDir = c.BacktestDir(machine.DataDir)
	}
	if b.runtime, err = server.OpenRuntime(ctx, config); errors.Is(err, datadir.ErrInUse) {
		return nil, ErrBusy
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
		here := target{options.Origin, b.Runs, r.Checkout(), r.Base, b.Tools()}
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
