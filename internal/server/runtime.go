package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os/exec"
	"slices"
	"sync"

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/github/publish"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// ErrNoSandbox is why no work starts on a machine that cannot contain agents.
var ErrNoSandbox = errors.New("no sandbox, so no agent can run")

// Runtime is a data folder, held by this process alone, and the database. A server, a command
// on a local checkout and `colony doctor` each have one, and differ in where their work comes from.
type Runtime struct {
	Store *store.Store

	data     *dataDir
	boxes    *sandbox.Sandbox
	clearing sync.WaitGroup
}

// OpenRuntime also sees a command run in the sandbox, unless this is a server that works no jobs.
func OpenRuntime(ctx context.Context, config Config) (w *Runtime, err error) {
	w = &Runtime{}
	if w.data, err = openDataDir(config.DataDir); err != nil {
		return nil, fmt.Errorf("opening the data folder: %w", err)
	}
	if w.Store, err = openStore(ctx, config); err != nil {
		return nil, errors.Join(err, w.data.Close())
	}
	if config.AroundCommit != nil {
		w.Store.AroundCommit = config.AroundCommit
	}
	log := newLogger(config.Log, config.Secrets())
	w.clearing.Go(func() {
		if err := w.data.clearLitter(); err != nil {
			log.Warn("removing the last server's scratch files", "error", err)
		}
	})
	if config.Role != Webhooks {
		err = w.openSandbox(ctx, config, log)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func (w *Runtime) openSandbox(ctx context.Context, config Config, log *slog.Logger) (err error) {
	if _, err := exec.LookPath("git"); err != nil {
		return fmt.Errorf("git must be installed: %w", err)
	}
	w.boxes, err = sandbox.New(ctx, sandbox.Config{
		Kind: config.Sandbox, Path: config.Path, Supervisor: config.Supervisor, Dir: w.data.folders.Scratch,
		Hide: append([]string{w.data.path}, config.SecretFiles...), ExtraCA: config.ExtraCA, Limits: config.Limits, Log: log,
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoSandbox, err)
	}
	return nil
}

// Equip returns all that workers need but for the ports through which work comes and goes. It starts nothing.
func (w *Runtime) Equip(config Config, secrets ...string) (worker.Config, error) {
	scanner := config.Secrets(secrets...)
	log, breaker := newLogger(config.Log, scanner), run.Breaker{Backoff: config.Backoff}
	out, err := newOutbound(config, w.data)
	if err != nil {
		return worker.Config{}, err
	}
	prices, err := gateway.LoadPrices(config.Prices)
	if err != nil {
		return worker.Config{}, fmt.Errorf("COLONY_PRICES_FILE: %w", err)
	}
	models, err := gateway.New(gateway.Config{
		Anthropic: config.Anthropic, OpenAI: config.OpenAI, Prices: prices,
		AllowPrivate: config.AllowPrivate, Proxy: config.Proxy, RootCAs: out.roots, Log: log, FirstPause: config.Backoff / 5,
	}, store.Ledger{Store: w.Store, DailyCap: config.DailyBudget})
	return worker.Config{
		Store: w.Store, Breaker: breaker, Log: log, Observe: config.Observe,
		Workers: config.Workers, Grace: config.Grace, PublishGap: config.PublishGap, Place: w.data.name, Lease: config.Lease,
		Phases: &phase.Phases{
			Store: w.Store, Sandbox: w.boxes, Gateway: models, Text: markup.Text{Secrets: scanner}, Breaker: breaker, Folders: w.data.folders, Grants: config.Grants,
			CIPatience: config.CIPatience,
			Mirrors:    &workspace.Mirrors{Dir: w.data.join("mirrors"), Scratch: w.data.folders.Scratch, Env: out.gitEnv},
		},
	}, err
}

// UseGitHub makes GitHub all of the ports.
func UseGitHub(tools *worker.Config, app *github.App) {
	p := tools.Phases
	tools.Publisher = &publish.Publisher{Renderer: message.Renderer{Text: p.Text}, GitHub: app, Store: p.Store}
	p.Source, p.Pulls, p.Checks, p.Signer, p.Neighbours = app, app, app, app, app
	p.Destination, p.Tracker = tools.Publisher, tools.Publisher
}

// GitHub says how to reach it as the App, through the operator's proxy.
func (c Config) GitHub() (github.Config, error) {
	out, err := newClients(c)
	site, failed := url.Parse(c.GitHubURL)
	if err = cmp.Or(err, failed); err != nil {
		return github.Config{}, err
	}
	return github.Config{
		URL: c.GitHubURL, APIURL: c.GitHubAPIURL, AppID: c.AppID, PrivateKey: []byte(c.PrivateKey), Transport: out.transport,
		Paces: slices.Concat(github.Paces(site), c.Paces),
	}, nil
}

// Close lets go of the folder.
func (w *Runtime) Close() error {
	w.clearing.Wait()
	return errors.Join(w.Store.Close(), w.data.Close())
}
