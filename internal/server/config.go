package server

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"time"

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/ui/slack"
)

// Role is what one of several servers does.
type Role string

// The roles.
const (
	Both     Role = "all"
	Webhooks Role = "webhooks" // and the dashboard
	Workers  Role = "workers"
)

// Config is all that a server is told. Start from Defaults.
type Config struct {
	DataDir     string
	DatabaseURL string // empty for SQLite in the data folder
	Listen      string
	PublicURL   string // empty for the address that it listens on
	Role        Role
	Workers     int
	Retention   time.Duration
	Log         io.Writer

	MetricsToken string // empty to serve /metrics only to this machine, and only with no public address

	GitHubURL    string
	GitHubAPIURL string
	github.Credentials
	Owners []string
	Paces  []github.Pace
	Grants []phase.SetupGrant

	Slack slack.Settings

	Anthropic, OpenAI gateway.Upstream
	Prices            []byte // the operator's override
	DailyBudget       money.Amount

	Sandbox      sandbox.Kind // empty for the best that works
	Limits       sandbox.Limits
	Path         string   // where sandboxed commands find programs
	SecretFiles  []string // hidden from the sandbox, wherever they are
	Supervisor   string   // see sandbox.Config
	AllowPrivate []string
	Proxy        func(*url.URL) (*url.URL, error) // nil for none
	ExtraCA      []byte

	Backoff      time.Duration // the breaker's first pause
	Grace        time.Duration // how long a stop waits for phases before it interrupts them
	Lease        time.Duration // after so long a silence, other servers take over
	CIPatience   time.Duration // how long CI may take to start before that is reported
	PublishGap   time.Duration // the least time between two edits of a status comment
	PollTick     time.Duration // how often GitHub is polled while no webhook gets through
	ScheduleTick time.Duration // how often schedules are checked

	Observe      func(worker.Step)               // may be nil
	AroundCommit func(commit func() error) error // may be nil; see store.Store
}

// Defaults is a configuration that lacks only the data folder, the credentials and the PATH.
func Defaults() Config {
	return Config{
		Listen:       "127.0.0.1:8080",
		Role:         Both,
		Workers:      4,
		Retention:    30 * 24 * time.Hour,
		Log:          io.Discard,
		GitHubURL:    "https://github.com",
		GitHubAPIURL: "https://api.github.com",
		Slack:        defaultSlack(),
		DailyBudget:  200 * money.Dollar,
		Backoff:      run.DefaultBackoff,
		Grace:        20 * time.Second, // under the 30 seconds that Kubernetes allows
		Lease:        store.DefaultLease,
		CIPatience:   15 * time.Minute,
		PublishGap:   3 * time.Second,
		PollTick:     20 * time.Second,
		ScheduleTick: time.Minute,
	}
}

// Database is where the state is, for store.Open.
func (c Config) Database() string {
	return cmp.Or(c.DatabaseURL, filepath.Join(c.DataDir, databaseFile))
}

// Secrets finds the operator's own, and anything shaped like one.
func (c Config) Secrets(more ...string) secret.Scanner {
	known := append([]string{c.PrivateKey, c.WebhookSecret, c.ClientSecret, c.Anthropic.Key, c.OpenAI.Key, c.Slack.AppToken, c.Slack.BotToken, c.DatabaseURL}, more...)
	known = append(known, c.MetricsToken)
	for _, grant := range c.Grants {
		known = append(known, grant.Value)
	}
	return secret.NewScanner(known...)
}
