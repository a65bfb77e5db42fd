package stories

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

// As the manual has them.
const (
	hookPath        = "/api/github/hook"
	credentialsFile = "credentials.json"
)

// Product is all that stories know of Colony's code. Only wiring_test.go, which is compiled
// apart, imports the server, so a change to Colony does not compile the stories again.
type Product struct {
	Start     func(context.Context, Config) (*Server, error)
	OpenStore func(ctx context.Context, location string) (Store, error)

	Permissions map[string]string // of the App
	Events      []string          // that it subscribes to
	Commands    []string          // the syntax of each
}

var product Product

// Server is a Colony that runs in this process.
type Server struct {
	URL, SetupURL string
	Idle          func(context.Context) (bool, error)
	Stop          func() error
}

// Store is Colony's database, opened beside a server.
type Store interface {
	Idle(context.Context) (bool, error)
	Close() error
}

// Config has the server's settings that stories use, by the same names. A zero keeps the default.
type Config struct {
	DataDir, DatabaseURL, Listen, PublicURL, Role, MetricsToken string

	Workers int
	Log     io.Writer
	ExtraCA []byte

	GitHubURL, GitHubAPIURL string
	App                     App
	Owners                  []string
	Pace                    Pace
	Grants                  []Grant
	Slack                   Slack

	Providers   provider.Upstreams
	Prices      []byte
	DailyBudget money.Amount

	Sandbox                    sandbox.Kind
	Path, Supervisor           string
	AllowPrivate, ToolchainEnv []string

	Clock   clockwork.Clock
	WarmFor time.Duration // zero for never

	Retention, Backoff, Grace, CIPatience, PublishGap, PollTick, ScheduleTick time.Duration
}

type (
	App struct {
		ID                                                int64
		PrivateKey, WebhookSecret, ClientID, ClientSecret string
	}
	Pace struct {
		Writes int
		Within time.Duration
	}
	Grant struct{ To, Name, Value, Sibling string }
	// Slack lets one user ask in one channel.
	Slack struct{ APIURL, AppToken, BotToken, User, Channel, Repo string }
)

// Database is a URL or a path.
func (c Config) Database() string {
	return cmp.Or(c.DatabaseURL, filepath.Join(c.DataDir, "colony.db"))
}
