package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/engine/webhook"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/ui/web"
)

// goLive wires and starts all that needs the App.
func (s *Server) goLive(ctx context.Context, config Config) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping {
		return errors.New("the server is stopping")
	}
	tools, err := s.shop.Equip(config)
	if err != nil {
		return err
	}
	site, err := config.GitHub()
	if err != nil {
		return err
	}
	site.MayWrite = s.crew.MayWrite
	app, err := github.NewApp(site)
	if err == nil {
		err = s.greet(ctx, app)
	}
	if err != nil {
		return err
	}
	UseGitHub(&tools, app)
	desk, inbox := intake.Requests{Store: tools.Store, GitHub: app, Owners: config.Owners}, intake.NewInbox(tools.Store)

	if config.Role != Webhooks {
		tools.Observe, tools.Lead = s.metrics.observing(config.Observe), s.leader(config, tools, desk, inbox, site)
		if err := s.crew.Start(ctx, tools); err != nil {
			return err
		}
		s.background.Go(func() {
			panics.Restart(s.lifetime, tools.Log, restAfterPanic, func() { s.keepHouse(tools, config.Retention) })
		})
		s.warn(config, tools)
	}
	routes, address := http.NewServeMux(), cmp.Or(config.PublicURL, s.URL)
	if config.Role != Workers {
		routes.Handle("POST "+HookPath, s.metrics.counting(webhook.Handler(config.WebhookSecret, inbox, tools.Log)))
		routes.Handle("/", web.NewDashboard(web.Config{
			URL: address, Desk: desk, Secrets: tools.Phases.Text.Secrets, Log: tools.Log,
			SignIn: github.SignIn{Config: site, ClientID: config.ClientID, ClientSecret: config.ClientSecret},
		}))
	}
	s.routes.Store(routes)
	s.log.Info("serving", "role", config.Role, "dashboard", address, "webhook", s.URL+HookPath, "data", s.shop.data.path)
	return nil
}

// greet has wrong credentials stop the start. GitHub being down, or slow, does not.
func (s *Server) greet(ctx context.Context, app *github.App) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_, err := app.Identity(ctx)
	if _, outage := errors.AsType[*run.OutageError](err); outage || errors.Is(err, context.DeadlineExceeded) {
		s.log.Warn("starting without GitHub", "error", err)
	} else if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("%w; COLONY_CA_FILE names further certificates to trust", err)
	} else if err != nil {
		return fmt.Errorf("%w; check COLONY_GITHUB_APP_ID, COLONY_GITHUB_PRIVATE_KEY and this machine's clock", err)
	}
	return nil
}

const restAfterPanic = time.Minute

// leader returns the work of the one server that reads the inbox and keeps the timers.
func (s *Server) leader(config Config, tools worker.Config, desk intake.Requests, inbox *intake.Inbox, site github.Config) func(context.Context) {
	in := &intake.Intake{
		Requests: desk, Messages: tools.Publisher.Renderer, Publisher: tools.Publisher,
		Breaker: tools.Breaker, CIPatience: config.CIPatience, Log: tools.Log,
	}
	return func(ctx context.Context) {
		var duties sync.WaitGroup
		defer duties.Wait()
		keep := func(duty func()) { duties.Go(func() { panics.Restart(ctx, tools.Log, restAfterPanic, duty) }) }
		keep(func() { in.Drain(ctx, inbox) })
		keep(func() { in.KeepUp(ctx, config.PollTick, func() { s.caughtUp.Store(true) }) })
		keep(func() { in.KeepSchedules(ctx, config.ScheduleTick) })
		if bot := newSlack(config, tools, desk, site.Transport.(*http.Transport)); bot != nil {
			duties.Go(func() { bot.Run(ctx) })
		}
	}
}

// keepHouse applies the retention at the start, and then every hour.
func (s *Server) keepHouse(tools worker.Config, retention time.Duration) {
	for hours := time.Tick(time.Hour); ; {
		if err := tools.Phases.Tidy(s.lifetime, time.Now().Add(-retention)); err != nil && s.lifetime.Err() == nil {
			tools.Log.Warn("removing old data", "error", err)
		}
		select {
		case <-s.lifetime.Done():
			return
		case <-hours:
		}
	}
}

// warn tells the operator of what is allowed but seldom meant.
func (s *Server) warn(config Config, tools worker.Config) {
	if config.Sandbox == sandbox.None {
		s.log.Warn("COLONY_SANDBOX is none: agents and gates run on this machine as Colony's user, and can read its keys")
	}
	missing := func(runner run.Runner) bool {
		_, err := tools.Phases.Sandbox.LookPath(string(runner))
		return err != nil
	}
	if missing(run.Claude) && missing(run.Codex) {
		s.log.Warn("neither claude nor codex is on PATH: only a repository with its own agent command can be worked on")
	}
	if models := tools.Phases.Gateway; !models.Ready(money.Anthropic) && !models.Ready(money.OpenAI) {
		s.log.Warn("no agent can reach a model: set ANTHROPIC_API_KEY, OPENAI_API_KEY, ANTHROPIC_BASE_URL or OPENAI_BASE_URL")
	}
	if config.WebhookSecret == "" && config.Role == Both {
		s.log.Warn("there is no webhook secret, so no delivery is accepted, and Colony polls GitHub")
	}
}
