package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/engine/webhook"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server/settings"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/slack"
	"colony.example/colony/internal/ui/web"
)

// goLive wires and starts all that needs the App.
func (s *Server) goLive(ctx context.Context, config Config) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping {
		return errors.New("the server is stopping")
	}
	pool, err := s.runtime.WorkerConfig(config)
	if err != nil {
		return err
	}
	site, err := config.GitHub()
	if err != nil {
		return err
	}
	site.MayWrite = s.workers.MayWrite
	app, err := github.NewApp(site)
	if err == nil {
		err = s.checkCredentials(ctx, app)
	}
	if err != nil {
		return err
	}
	UseGitHub(&pool, app)
	pool.Publisher.Dashboard = config.PublicURL // not s.URL: this server may not be the one that people reach
	requests := intake.Requests{Store: pool.Store, GitHub: app, Owners: config.Owners}
	inbox := intake.NewInbox(pool.Store)

	if config.Role != settings.Webhooks {
		pool.Observe = func(step worker.Step) {
			if s.metrics.Observe(step); config.Observe != nil {
				config.Observe(step)
			}
		}
		pool.Lead = s.leader(config, pool, requests, inbox, site)
		if err := s.workers.Start(ctx, pool); err != nil {
			return err
		}
		s.background.Go(func() {
			panics.Restart(s.lifetime, pool.Log, pauseAfterPanic, func() { s.applyRetention(pool, config.Retention) })
		})
		s.warn(config, pool)
	}
	routes, address := http.NewServeMux(), cmp.Or(config.PublicURL, s.URL)
	if config.Role != settings.Workers {
		routes.Handle("POST "+HookPath, s.metrics.CountWebhooks(webhook.Handler(config.WebhookSecret, inbox, pool.Log)))
		routes.Handle("/", web.NewDashboard(web.Config{
			URL: address, SetUpAt: config.SetUpAt, Requests: requests, Secrets: pool.Phases.Text.Secrets, Log: pool.Log,
			SignIn: github.SignIn{Config: site, ClientID: config.ClientID, ClientSecret: config.ClientSecret},
		}))
	}
	s.routes.Store(routes)
	s.log.Info("serving", "role", config.Role, "dashboard", address, "webhook", s.URL+HookPath,
		"data", s.runtime.data.Path)
	return nil
}

// checkCredentials stops the start if they are wrong, but not if GitHub is down or slow.
func (s *Server) checkCredentials(ctx context.Context, app *github.App) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, err := app.Identity(ctx)
	if fault.IsOutage(err) || errors.Is(err, context.DeadlineExceeded) {
		s.log.Warn("starting without GitHub", "error", err)
	} else if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w; COLONY_CA_FILE names further certificates to trust", err)
	} else if err != nil {
		return fmt.Errorf("%w; check COLONY_GITHUB_APP_ID, COLONY_GITHUB_PRIVATE_KEY and this machine's clock", err)
	}
	return nil
}

const pauseAfterPanic = time.Minute

// leader returns the work of the one server that reads the inbox and keeps the timers.
func (s *Server) leader(
	config Config, pool worker.Config, requests intake.Requests, inbox *intake.Inbox, site github.Config,
) func(context.Context) {
	in := &intake.Intake{
		Requests: requests, Messages: pool.Publisher.Renderer, Publisher: pool.Publisher,
		Breaker: pool.Breaker, CIPatience: config.CIPatience, WarmFor: config.WarmFor, Log: pool.Log,
	}
	return func(ctx context.Context) {
		var loops sync.WaitGroup
		defer loops.Wait()
		start := func(loop func()) { loops.Go(func() { panics.Restart(ctx, pool.Log, pauseAfterPanic, loop) }) }
		start(func() { in.Drain(ctx, inbox) })
		start(func() { in.Poll(ctx, config.PollTick, func() { s.caughtUp.Store(true) }) })
		start(func() { in.RunSchedules(ctx, config.ScheduleTick) })
		if bot := newSlack(config, pool, requests, site.Transport.(*http.Transport)); bot != nil {
			loops.Go(func() { bot.Run(ctx) })
		}
	}
}

// newSlack returns nil unless the operator has set Slack's tokens.
func newSlack(config Config, pool worker.Config, requests intake.Requests, transport *http.Transport) *slack.Bot {
	if config.Slack.AppToken == "" {
		return nil
	}
	if len(config.Slack.Channels) == 0 || len(config.Slack.Users) == 0 {
		pool.Log.Warn("nobody can ask from Slack: set COLONY_SLACK_CHANNELS and COLONY_SLACK_USERS")
	}
	return slack.New(slack.Config{
		Settings: config.Slack, Store: pool.Store, Requests: requests, Runs: pool.Store, GitHubURL: config.GitHubURL,
		Transport: transport, Text: pool.Phases.Text, Breaker: pool.Breaker, Gap: config.PublishGap, Log: pool.Log,
	})
}

// applyRetention removes old data at the start, and then every hour.
func (s *Server) applyRetention(pool worker.Config, retention time.Duration) {
	for hours := time.Tick(time.Hour); ; {
		if err := pool.Phases.Tidy(s.lifetime, time.Now().Add(-retention)); err != nil && s.lifetime.Err() == nil {
			pool.Log.Warn("removing old data", "error", err)
		}
		select {
		case <-s.lifetime.Done():
			return
		case <-hours:
		}
	}
}

// warn tells the operator of what is allowed but seldom meant.
func (s *Server) warn(config Config, pool worker.Config) {
	if config.Sandbox == sandbox.None {
		s.log.Warn("COLONY_SANDBOX is none: agents and gates run on this machine as Colony's user, and can read its keys")
	}
	installed := func(runner run.Runner) bool {
		_, err := pool.Phases.Sandbox.LookPath(string(runner))
		return err == nil
	}
	if !slices.ContainsFunc(agent.Names(), installed) {
		s.log.Warn("no agent is on PATH: install " + words.Or(agent.Names()...) +
			", unless repositories set their own command")
	}
	if len(config.Providers) == 0 {
		s.log.Warn("no agent can reach a model: set ANTHROPIC_API_KEY or OPENAI_API_KEY, or see docs/providers.md")
	}
	if config.WebhookSecret == "" && config.Role == settings.Both {
		s.log.Warn("there is no webhook secret, so no delivery is accepted, and Colony polls GitHub")
	}
}
