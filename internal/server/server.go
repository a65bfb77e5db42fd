// Package server wires Colony's parts together, starts them, and drains them.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/server/metrics"
	"colony.example/colony/internal/server/settings"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/ui/web"
)

// HookPath is where GitHub sends webhooks.
const HookPath = web.HookPath

// Config is all that a server is told.
type Config = settings.Config

// Server is a running Colony.
type Server struct {
	URL      string
	SetupURL string // empty unless it started with no App

	runtime *Runtime
	log     *slog.Logger
	metrics *metrics.Metrics
	http    *http.Server
	routes  atomic.Pointer[http.ServeMux] // those that depend on having an App

	mu       sync.Mutex // keeps going live and stopping apart
	stopping bool
	workers  worker.Pool
	caughtUp atomic.Bool

	lifetime   context.Context
	end        context.CancelFunc
	background sync.WaitGroup
}

// Start returns a server that is taking webhooks and has picked up whatever the last
// one left, or else one that waits to be set up. ctx bounds only the start; Stop ends the server.
func Start(ctx context.Context, config Config) (_ *Server, err error) {
	if config, err = config.WithStored(); err != nil {
		return nil, err
	}
	s := &Server{log: newLogger(config.Log, config.Secrets())}
	if s.runtime, err = OpenRuntime(ctx, config); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("COLONY_LISTEN: %w", err), s.runtime.Close())
	}
	s.URL, s.metrics = addressOf(listener), metrics.New(s.runtime.Store, config.DailyBudget)
	s.lifetime, s.end = context.WithCancel(context.WithoutCancel(ctx))
	if config.AppID == 0 {
		err = s.awaitSetup(config)
	} else {
		err = s.goLive(ctx, config)
	}
	if err != nil {
		s.end()
		return nil, errors.Join(err, listener.Close(), s.runtime.Close())
	}
	s.serve(listener, config)
	return s, nil
}

// addressOf is one that a browser on this machine can open.
func addressOf(listener net.Listener) string {
	if address := listener.Addr().(*net.TCPAddr); address.IP.IsUnspecified() {
		return fmt.Sprint("http://localhost:", address.Port)
	}
	return "http://" + listener.Addr().String()
}

// awaitSetup serves only the set-up pages, until they have an App to go live with.
func (s *Server) awaitSetup(config Config) error {
	if config.Role != settings.Both {
		return errors.New("a server with COLONY_ROLE needs the App's credentials in its settings; " +
			"docs/installing.md says how to get them")
	}
	site, err := config.GitHub()
	if err != nil {
		return err
	}
	handovers, err := config.Handovers()
	if err != nil {
		return fmt.Errorf("reading what set-up had begun: %w", err)
	}
	setup := &web.Setup{
		Pending: handovers, Remember: config.StoreHandovers,
		Token: rand.Text(), GitHub: site, PublicURL: config.PublicURL, Log: s.log, Store: config.StoreApp,
		GoLive: func(ctx context.Context, app web.NewApp) error { return s.goLive(ctx, config.WithApp(app)) },
	}
	s.routes.Store(setup.Routes())
	s.SetupURL = cmp.Or(config.PublicURL, s.URL) + "/setup?token=" + setup.Token
	return nil
}

func (s *Server) serve(listener net.Listener, config Config) {
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.routes.Load().ServeHTTP(w, r) })
	routes.Handle("GET /metrics", metrics.Guard(config.MetricsToken, config.PublicURL, s.metrics))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := s.runtime.Store.Ping(r.Context()); err != nil {
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	s.http = &http.Server{
		Handler: routes, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelError),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	s.background.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("serving HTTP", "error", err)
		}
	})
}

// Idle reports whether a server that leads has nothing left to do until somebody asks for more.
func (s *Server) Idle(ctx context.Context) (bool, error) {
	if !s.caughtUp.Load() {
		return false, nil
	}
	return s.runtime.Store.Idle(ctx)
}

// Stop lets phases finish within the grace period, and interrupts the rest for
// the next start to repeat. Webhooks are taken until last: GitHub does not retry.
func (s *Server) Stop() error {
	s.mu.Lock()
	s.stopping = true
	s.mu.Unlock()
	s.log.Info("draining")
	err := s.workers.Drain()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil { // slow clients are cut off
		err = errors.Join(err, s.http.Close())
	}
	s.end()
	err = errors.Join(err, s.workers.Leave())
	s.background.Wait()
	s.log.Info("stopped")
	return errors.Join(err, s.runtime.Close())
}

// newLogger writes JSON lines, with secrets masked in every message and value.
func newLogger(to io.Writer, secrets secret.Scanner) *slog.Logger {
	return slog.New(slog.NewJSONHandler(to, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
				attr.Value = slog.StringValue(secrets.Redact(attr.Value.String()))
			}
			return attr
		},
	}))
}
