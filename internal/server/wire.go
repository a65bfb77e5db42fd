package server

import (
	"context"
	"fmt"

	"colony.example/colony/internal/gateway"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/intake"
	"colony.example/colony/internal/markup"
	"colony.example/colony/internal/phase"
	"colony.example/colony/internal/publish"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/secret"
	"colony.example/colony/internal/store"
	"colony.example/colony/internal/worker"
	"colony.example/colony/internal/workspace"
)

// wire builds the server's parts around its data folder and store. It starts nothing.
func (s *Server) wire(ctx context.Context, config Config) error {
	secrets := secret.NewScanner(config.PrivateKey, config.WebhookSecret, config.Anthropic.Key, config.OpenAI.Key, config.Slack.AppToken, config.Slack.BotToken)
	s.log = newLogger(config.Log, secrets)
	text, breaker := markup.Text{Secrets: secrets}, run.Breaker{Backoff: config.Backoff}

	out, err := newOutbound(config, s.data)
	if err != nil {
		return err
	}
	if s.github, err = newGitHub(config, out); err != nil {
		return err
	}
	models, err := s.newGateway(config, out)
	if err != nil {
		return err
	}
	boxes, err := sandbox.New(ctx, sandbox.Config{
		Kind: config.Sandbox, Path: config.Path, Supervisor: config.Supervisor, Dir: s.data.folders.Scratch,
		Hide: append([]string{s.data.path}, config.SecretFiles...), ExtraCA: config.ExtraCA, Limits: config.Limits, Log: s.log,
	})
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoSandbox, err)
	}

	publisher := &publish.Publisher{Renderer: publish.Renderer{Text: text}, GitHub: s.github, Store: s.store}
	s.phases = &phase.Phases{
		Source: s.github, Destination: publisher, Tracker: publisher, Pulls: s.github, Checks: s.github, Signer: s.github,
		Store: s.store, Sandbox: boxes, Gateway: models,
		Mirrors: &workspace.Mirrors{Dir: s.data.join("mirrors"), Scratch: s.data.folders.Scratch, Env: out.gitEnv},
		Text:    text, Breaker: breaker, Folders: s.data.folders,
	}
	s.store.MaxBuilds = config.Workers
	s.desk = intake.Desk{Store: s.store, GitHub: s.github, Owners: config.Owners}
	s.intake = &intake.Intake{Store: s.store, GitHub: s.github, Publisher: publisher, Breaker: breaker, CIPatience: config.CIPatience, Owners: config.Owners, Log: s.log}
	s.slack = s.newSlack(config, out.transport, text)
	s.queue, err = worker.New(worker.Config{
		Store: s.store, Phases: s.phases, Publisher: publisher, Breaker: breaker, Log: s.log, Observe: config.Observe,
		Workers: config.Workers, Grace: config.Grace, PublishGap: config.PublishGap,
	})
	return err
}

func newGitHub(config Config, out outbound) (*github.App, error) {
	return github.NewApp(github.Config{
		URL: config.GitHubURL, APIURL: config.GitHubAPIURL, AppID: config.AppID, PrivateKey: []byte(config.PrivateKey), Transport: out.transport,
	})
}

func (s *Server) newGateway(config Config, out outbound) (*gateway.Gateway, error) {
	prices, err := gateway.LoadPrices(config.Prices)
	if err != nil {
		return nil, fmt.Errorf("COLONY_PRICES_FILE: %w", err)
	}
	return gateway.New(gateway.Config{
		Anthropic: config.Anthropic, OpenAI: config.OpenAI, Prices: prices,
		AllowPrivate: config.AllowPrivate, Proxy: config.Proxy, RootCAs: out.roots, Log: s.log,
	}, store.Ledger{Store: s.store, DailyCap: config.DailyBudget})
}
