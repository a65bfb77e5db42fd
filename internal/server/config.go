package server

import (
	"io"
	"net/url"
	"time"

	"colony.example/colony/internal/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/slack"
)

// Config is all that a server is told. Start from Defaults.
type Config struct {
	DataDir string
	Listen  string
	Workers int
	Log     io.Writer

	GitHubURL     string
	GitHubAPIURL  string
	AppID         int64
	PrivateKey    string
	WebhookSecret string
	Owners        []string

	Slack slack.Settings

	Anthropic, OpenAI gateway.Upstream
	Prices            []byte // the operator's override
	DailyBudget       run.Money

	Sandbox      sandbox.Kind
	Limits       sandbox.Limits
	Path         string   // where sandboxed commands find programs
	SecretFiles  []string // hidden from the sandbox, wherever they are
	Supervisor   string   // see sandbox.Config
	AllowPrivate []string
	Proxy        func(*url.URL) (*url.URL, error) // nil for none
	ExtraCA      []byte

	Backoff      time.Duration // the breaker's first pause
	Grace        time.Duration // how long a stop waits for phases before it interrupts them
	CIPatience   time.Duration // how long CI may take to start before that is reported
	PublishGap   time.Duration // the least time between two edits of a status comment
	ScheduleTick time.Duration // how often schedules are checked

	Observe func(run.Move) // told of each move that a phase makes; may be nil
}

// Defaults is a configuration that lacks only the data folder, the credentials and the PATH.
func Defaults() Config {
	return Config{
		Listen:       "127.0.0.1:8080",
		Workers:      4,
		Log:          io.Discard,
		GitHubURL:    "https://github.com",
		GitHubAPIURL: "https://api.github.com",
		Slack:        defaultSlack(),
		DailyBudget:  200 * run.Dollar,
		Sandbox:      sandbox.Bubblewrap,
		Backoff:      run.DefaultBackoff,
		Grace:        20 * time.Second, // under the 30 seconds that Kubernetes allows
		CIPatience:   15 * time.Minute,
		PublishGap:   3 * time.Second,
		ScheduleTick: time.Minute,
	}
}
