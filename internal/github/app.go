// Package github is Colony's only contact with GitHub's API and webhook
// payloads. It speaks Colony's own small types, and reports an outage or a rate
// limit as a *fault.Outage.
package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v62/github"
	"github.com/jonboulle/clockwork"
	"github.com/palantir/go-githubapp/githubapp"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/vcs"
)

// GitHub cuts a request off after ten seconds, so a longer silence is the network's.
const requestTimeout = 20 * time.Second

// Config locates GitHub and holds the App's credentials, or else a person's token.
type Config struct {
	URL         string // without a trailing slash, like APIURL
	APIURL      string
	AppID       int64
	PrivateKey  []byte
	Token       string
	Transport   http.RoundTripper
	WriteLimits []WriteLimit    // for each installation's creating of content
	Clock       clockwork.Clock // may be nil
	MayWrite    func() error    // asked before each write; may be nil
}

func (c Config) httpClient() *http.Client {
	return &http.Client{Transport: c.Transport, Timeout: requestTimeout}
}

// clientFor returns a client that acts with a person's token, or with none.
func (c Config) clientFor(token string) (_ *gh.Client, err error) {
	client := gh.NewClient(c.httpClient())
	if token != "" {
		client = client.WithAuthToken(token)
	}
	client.UserAgent = "colony"
	client.BaseURL, err = url.Parse(c.APIURL + "/")
	return client, err
}

func isCloud(site *url.URL) bool {
	return site.Hostname() == "github.com" || strings.HasSuffix(site.Hostname(), ".ghe.com")
}

// APIURL derives the REST API's address from that of a GitHub site.
func APIURL(site *url.URL) string {
	if isCloud(site) {
		return site.Scheme + "://api." + site.Host
	}
	return site.JoinPath("api/v3").String()
}

// App is Colony's GitHub App, across all its installations.
type App struct {
	config   Config
	cache    responseCache
	limits   limits
	identity atomic.Value // an Identity, once it is known
	author   atomic.Value // likewise, a run.Author

	mu       sync.Mutex
	clients  map[int64]*gh.Client  // by installation; asApp is the App itself
	listings map[int64]listing     // by repository
	absent   map[absence]time.Time // when GitHub last said so
}

const asApp = 0

// NewApp checks the credentials' form. It makes no request.
func NewApp(config Config) (*App, error) {
	config.Transport = cmp.Or(config.Transport, http.DefaultTransport)
	app := &App{
		config: config, limits: limits{refusal: map[int64]refusal{}, writes: map[int64][]time.Time{}},
		clients: map[int64]*gh.Client{}, listings: map[int64]listing{}, absent: map[absence]time.Time{},
	}
	app.limits.clock = cmp.Or(config.Clock, clockwork.NewRealClock())
	if _, err := app.client(asApp); err != nil {
		return nil, fmt.Errorf("reading the App's private key: %w", err)
	}
	return app, nil
}

func (a *App) client(installation int64) (client *gh.Client, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if client := a.clients[installation]; client != nil {
		return client, nil
	}
	creator := githubapp.NewClientCreator(a.config.APIURL, "", a.config.AppID, a.config.PrivateKey,
		githubapp.WithTransport(conditional{a.config.Transport, &a.cache, installation}),
		githubapp.WithClientTimeout(requestTimeout),
		githubapp.WithClientUserAgent("colony"))
	switch {
	case a.config.Token != "":
		client, err = a.config.clientFor(a.config.Token)
	case installation == asApp:
		client, err = creator.NewAppClient()
	default:
		client, err = creator.NewInstallationClient(installation)
	}
	a.clients[installation] = client
	return client, err
}

// forget drops a client and the token inside it.
func (a *App) forget(installation int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.clients, installation)
}

// Identity is who the App is.
type Identity struct {
	Login string // of its bot user
	Owner string
	Page  string // where it is installed from
}

// Identity asks GitHub once, and remembers.
func (a *App) Identity(ctx context.Context) (Identity, error) {
	if known, ok := a.identity.Load().(Identity); ok {
		return known, nil
	}
	identity, err := a.identify(ctx)
	if err != nil {
		return Identity{}, err
	}
	a.identity.Store(identity)
	return identity, nil
}

func (a *App) identify(ctx context.Context) (Identity, error) {
	if a.config.Token == "" {
		app, err := a.Registration(ctx)
		return Identity{Login: app.Slug + "[bot]", Owner: app.Owner.Login, Page: app.Page}, err
	}
	user, err := get[account](ctx, a.at(asApp, "user"))
	return Identity{Login: user.Login}, wrap(err, "asking whose token this is")
}

// Author is the identity under which GitHub credits commits to the App.
func (a *App) Author(ctx context.Context, repo run.Repo) (vcs.Author, error) {
	if known, ok := a.author.Load().(vcs.Author); ok {
		return known, nil
	}
	identity, err := a.Identity(ctx)
	if err != nil {
		return vcs.Author{}, err
	}
	bot, err := get[gh.User](ctx, a.at(repo.Installation, "users/"+url.PathEscape(identity.Login)))
	site, invalid := url.Parse(a.config.URL)
	if err = cmp.Or(err, invalid); err != nil {
		return vcs.Author{}, wrap(err, "looking up "+identity.Login)
	}
	email := fmt.Sprintf("%d+%s@users.noreply.%s", bot.GetID(), identity.Login, site.Hostname())
	author := vcs.Author{Name: identity.Login, Email: email}
	a.author.Store(author)
	return author, nil
}
