// Package settings reads what the operator tells a server. A repository's own settings are in package config.
package settings

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server/datadir"
	"colony.example/colony/internal/server/outbound"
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
	datadir.Location
	outbound.Network
	Serving
	App
	Models
	Isolation
	Timing
	Hooks
	Slack slack.Settings
}

// Serving is how the server itself runs.
type Serving struct {
	Listen       string
	SetUpAt      string // the address that set-up created the App for
	PublicURL    string // empty for the address that it listens on
	MetricsToken string // empty to serve /metrics only to this machine, and only with no public address
	Role         Role
	Workers      int
	Retention    time.Duration
	WarmFor      time.Duration // after its last run, a repository is kept ready for the next
}

// App is the GitHub App, and whom it works for.
type App struct {
	GitHubURL, GitHubAPIURL string
	github.Credentials
	Owners      []string
	WriteLimits []github.WriteLimit
	Grants      []job.Grant
}

// Models are where agents' requests go, and what they may cost.
type Models struct {
	Providers    provider.Upstreams
	Prices       []byte // the operator's override
	Deployments  price.Deployments
	CloudSecrets []string // that a cloud's library finds by itself
	DailyBudget  money.Amount
}

// Isolation is what a sandboxed command gets.
type Isolation struct {
	Sandbox      sandbox.Kind // empty for the best that works
	Limits       sandbox.Limits
	Path         string   // where it finds programs
	ToolchainDir string   // for the versions that are installed; empty for one in the data folder
	ToolchainEnv []string // NAME=value, for what installs them
	SecretFiles  []string // hidden from it, wherever they are
	Supervisor   string   // see sandbox.Config
	AllowPrivate []string
}

// Hooks let the program that starts a server watch it.
type Hooks struct {
	Log          io.Writer
	Observe      func(worker.Step)               // may be nil
	AroundCommit func(commit func() error) error // may be nil; see store.Store
}

// Timing has no variables, and is changed only by tests and commands.
type Timing struct {
	Clock clockwork.Clock // measures days, timeouts, leases and the pace of writes

	Backoff      time.Duration // the breaker's first pause
	Grace        time.Duration // how long a stop waits for phases before it interrupts them
	Lease        time.Duration // after so long a silence, other servers take over
	CIPatience   time.Duration // how long CI may take to start before that is reported
	PublishGap   time.Duration // the least time between two edits of a status comment
	PollTick     time.Duration // how often GitHub is polled while no webhook gets through
	ScheduleTick time.Duration // how often schedules are checked
}

const day = 24 * time.Hour

// Defaults is a configuration that lacks only the data folder, the credentials and the PATH.
func Defaults() Config {
	return Config{
		Serving: Serving{Listen: "127.0.0.1:8080", Role: Both, Workers: 4, Retention: 30 * day, WarmFor: 7 * day},
		App:     App{GitHubURL: "https://github.com", GitHubAPIURL: "https://api.github.com"},
		Models:  Models{DailyBudget: 200 * money.Dollar, Providers: provider.Upstreams{}, Deployments: price.Deployments{}},
		Hooks:   Hooks{Log: io.Discard},
		Slack:   slack.Settings{APIURL: "https://slack.com/api", HourlyLimit: 10, DailyBudget: 50 * money.Dollar},
		Timing: Timing{
			Clock:        clockwork.NewRealClock(),
			Backoff:      run.DefaultBackoff,
			Grace:        20 * time.Second, // under the 30 seconds that Kubernetes allows
			Lease:        store.DefaultLease,
			CIPatience:   15 * time.Minute,
			PublishGap:   3 * time.Second,
			PollTick:     20 * time.Second,
			ScheduleTick: time.Minute,
		},
	}
}

// Secrets finds the operator's own, and anything shaped like one.
func (c Config) Secrets(more ...string) secret.Scanner {
	known := append([]string{
		c.PrivateKey, c.WebhookSecret, c.ClientSecret, c.Slack.AppToken, c.Slack.BotToken, c.DatabaseURL, c.MetricsToken,
	}, more...)
	for _, p := range provider.All {
		known = append(known, c.Providers[p.Name].Key)
	}
	known = append(known, c.CloudSecrets...)
	for _, grant := range c.Grants {
		known = append(known, grant.Value)
	}
	return secret.NewScanner(known...)
}

// GitHub says how to reach it as the App, through the operator's proxy.
func (c Config) GitHub() (github.Config, error) {
	transport, err := c.Transport()
	site, failed := url.Parse(c.GitHubURL)
	if err = cmp.Or(err, failed); err != nil {
		return github.Config{}, err
	}
	return github.Config{
		URL: c.GitHubURL, APIURL: c.GitHubAPIURL, AppID: c.AppID, PrivateKey: []byte(c.PrivateKey),
		Transport: transport, Clock: c.Clock, WriteLimits: slices.Concat(github.WriteLimits(site), c.WriteLimits),
	}, nil
}
