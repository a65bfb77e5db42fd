// Package slack turns a mention or a reaction in Slack into an issue that
// Colony builds, and keeps one message in the thread up to date.
//
// A listener stores each request before it acknowledges it. A second loop takes
// stored requests forward one step at a time, so either can stop at any moment.
package slack

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/markup"
)

// Settings are the operator's choices.
type Settings struct {
	AppToken, BotToken string
	APIURL             string

	Channels []Channel
	Users    []string // the IDs of those who may ask
	Reaction string   // an emoji's name; empty for none

	HourlyLimit int
	DailyBudget money.Amount
	DryRun      bool
}

// Channel says where a channel's requests are filed.
type Channel struct {
	ID   string
	Repo string // owner/name
}

// repoFor reports false unless the person may ask in that channel.
func (s Settings) repoFor(ask store.SlackAsk) (string, bool) {
	i := slices.IndexFunc(s.Channels, func(c Channel) bool { return c.ID == ask.Channel })
	if i < 0 || !slices.Contains(s.Users, ask.Asker) {
		return "", false
	}
	return s.Channels[i].Repo, true
}

// Requests files issues and has them built, once for each key.
type Requests interface {
	Find(ctx context.Context, name string) (run.Repo, error)
	File(ctx context.Context, repo run.Repo, e backlog.ExternalRequest) error
}

// Runs tells what requests have cost, and what has become of them.
type Runs interface {
	EnsureBatch(ctx context.Context, key string, limit money.Amount) (backlog.Batch, error)
	Trace(ctx context.Context, key string) (*store.Trace, error)
}

// Config is all that a Bot needs.
type Config struct {
	Settings
	Store    *store.Store
	Requests Requests
	Runs     Runs

	GitHubURL string
	Transport *http.Transport
	Text      markup.Text
	Breaker   run.Breaker
	Gap       time.Duration // the least time between two edits of a message
	Log       *slog.Logger
}

// Bot is Colony in one Slack workspace.
type Bot struct {
	Config
	web       *web
	received  chan struct{} // signalled for a new request
	connected chan struct{} // signalled for each connection
}

// New returns a bot that has not yet connected.
func New(config Config) *Bot {
	return &Bot{
		Config: config, web: newWeb(config.Settings, config.Transport),
		received: make(chan struct{}, 1), connected: make(chan struct{}, 1),
	}
}

// Run serves Slack until ctx ends.
func (b *Bot) Run(ctx context.Context) {
	var group sync.WaitGroup
	keep := func(loop func(context.Context)) {
		group.Go(func() { panics.Restart(ctx, b.Log, 12*b.Breaker.Backoff, func() { loop(ctx) }) })
	}
	if !b.DryRun {
		keep(b.processAll)
		keep(b.catchUpAll)
	} else if err := b.Store.SetLastTime(ctx, store.SlackRead, time.Time{}); err != nil {
		// Without that note, a later start would catch up on what the dry run only logged.
		b.Log.Error("starting a dry run", "error", err)
	}
	keep(b.listen)
	group.Wait()
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
