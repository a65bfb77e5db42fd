package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os/exec"
	"sync"

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/discussion"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/github/publish"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/egress"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server/datadir"
	"colony.example/colony/internal/server/settings"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// ErrNoSandbox is why no work starts on a machine that cannot contain agents.
var ErrNoSandbox = errors.New("no sandbox, so no agent can run")

// Runtime is a data folder, held by this process alone, and the database. A server, a command
// on a local checkout and `colony doctor` each have one, and differ in where their work comes from.
type Runtime struct {
	Store *store.Store

	data    *datadir.Dir
	boxes   *sandbox.Sandbox
	cleanup sync.WaitGroup
}

// OpenRuntime also sees a command run in the sandbox, unless this is a server that works no jobs.
func OpenRuntime(ctx context.Context, config Config) (r *Runtime, err error) {
	r = &Runtime{}
	if r.data, err = datadir.Lock(config.DataDir); err != nil {
		return nil, fmt.Errorf("opening the data folder: %w", err)
	}
	if r.Store, err = config.OpenOwnStore(ctx); err != nil {
		return nil, errors.Join(err, r.data.Close())
	}
	if config.AroundCommit != nil {
		r.Store.AroundCommit = config.AroundCommit
	}
	r.Store.Clock = config.Clock
	log := newLogger(config.Log, config.Secrets())
	r.cleanup.Go(func() {
		if err := r.data.EmptyTrash(); err != nil {
			log.Warn("removing the last server's scratch files", "error", err)
		}
	})
	if config.Role != settings.Webhooks {
		err = r.openSandbox(ctx, config, log)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Runtime) openSandbox(ctx context.Context, config Config, log *slog.Logger) (err error) {
	if _, err := exec.LookPath("git"); err != nil {
		return fmt.Errorf("git must be installed: %w", err)
	}
	r.boxes, err = sandbox.New(ctx, sandbox.Config{
		Kind: config.Sandbox, Path: config.Path, Supervisor: config.Supervisor, Dir: r.data.Scratch,
		Hide: append([]string{r.data.Path}, config.SecretFiles...), Agents: agent.Programs(),
		ExtraCA: config.ExtraCA, Limits: config.Limits, Log: log,
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoSandbox, err)
	}
	return nil
}

// WorkerConfig returns all that workers need, except where their work comes from and goes to. It starts nothing.
func (r *Runtime) WorkerConfig(config Config, secrets ...string) (worker.Config, error) {
	scanner := config.Secrets(secrets...)
	log, breaker := newLogger(config.Log, scanner), run.Breaker{Backoff: config.Backoff}
	models, err := r.newGateway(config, log)
	if err != nil {
		return worker.Config{}, err
	}
	gitEnv, err := config.GitEnv(config.GitHubURL, r.data.Join("certificates.pem"))
	return worker.Config{
		Store: r.Store, Breaker: breaker, Log: log, Observe: config.Observe,
		Workers: config.Workers, Grace: config.Grace, PublishGap: config.PublishGap, Place: r.data.Name, Lease: config.Lease,
		Phases: &phase.Phases{Tools: &job.Tools{
			Store: r.Store, Sandbox: r.boxes, Gateway: models, Text: markup.Text{Secrets: scanner}, Breaker: breaker,
			Grants: config.Grants, CIPatience: config.CIPatience, Clock: config.Clock,
			ToolchainEnv: config.ToolchainEnv,
			Folders: job.Folders{
				Scratch: r.data.Scratch, Checkouts: r.data.Checkouts, Caches: r.data.Caches,
				Toolchains: cmp.Or(config.ToolchainDir, r.data.Join("toolchains")),
			},
			Mirrors: &workspace.Mirrors{Dir: r.data.Join("mirrors"), Scratch: r.data.Scratch, Env: gitEnv},
		}},
	}, err
}

func (r *Runtime) newGateway(config Config, log *slog.Logger) (*gateway.Gateway, error) {
	roots, err := config.Roots()
	if err != nil {
		return nil, err
	}
	prices, err := price.Load(config.Prices)
	if err != nil {
		return nil, fmt.Errorf("COLONY_PRICES_FILE: %w", err)
	}
	return gateway.New(gateway.Config{
		Upstreams: config.Providers, Prices: prices, Deployments: config.Deployments, Log: log,
		FirstPause: config.Backoff / 5,
		Network:    egress.Config{AllowPrivate: config.AllowPrivate, Proxy: config.Proxy, RootCAs: roots},
	}, store.Ledger{Store: r.Store, DailyCap: config.DailyBudget})
}

// gitHubTarget reads through the App, and shows work through the publisher.
type gitHubTarget struct {
	*github.App
	*publish.Publisher
}

func (t gitHubTarget) Discussion(ctx context.Context, change run.Change, r run.Run) (run.Reading, error) {
	return discussion.Read(ctx, t.App, change, r)
}

// StackTop is nothing: on GitHub a build waits for what it depends on to be merged.
func (gitHubTarget) StackTop(context.Context, run.Run) (string, error) { return "", nil }

// UseGitHub makes GitHub the target of every run.
func UseGitHub(pool *worker.Config, app *github.App) {
	publisher := &publish.Publisher{Renderer: message.Renderer{Text: pool.Phases.Text}, GitHub: app, Store: pool.Store}
	pool.Publisher = publisher
	pool.Phases.TargetOf = func(run.Request) job.Target { return gitHubTarget{app, publisher} }
}

// Close closes the database and unlocks the folder.
func (r *Runtime) Close() error {
	r.cleanup.Wait()
	return errors.Join(r.Store.Close(), r.data.Close())
}
