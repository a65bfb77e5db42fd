package stories_test

import (
	"cmp"
	"context"
	"os"
	"slices"
	"testing"

	"colony.example/colony/internal/dev/stories"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/settings"
	"colony.example/colony/internal/ui/slack"
)

func TestMain(m *testing.M) {
	manifest := github.AppManifest()
	product := stories.Product{
		Start:       start,
		OpenStore:   func(ctx context.Context, location string) (stories.Store, error) { return store.Open(ctx, location) },
		Permissions: manifest.Permissions,
		Events:      manifest.Events,
	}
	for _, entry := range command.Usage() {
		product.Commands = append(product.Commands, entry.Syntax())
	}
	os.Exit(stories.Run(m, product))
}

func start(ctx context.Context, from stories.Config) (*stories.Server, error) {
	s, err := server.Start(ctx, translate(from))
	if err != nil {
		return nil, err
	}
	return &stories.Server{URL: s.URL, SetupURL: s.SetupURL, Idle: s.Idle, Stop: s.Stop}, nil
}

func translate(from stories.Config) settings.Config {
	c := settings.Defaults()
	c.DataDir, c.DatabaseURL, c.Listen, c.PublicURL = from.DataDir, from.DatabaseURL, from.Listen, from.PublicURL
	c.MetricsToken, c.Log, c.ExtraCA = from.MetricsToken, from.Log, from.ExtraCA
	c.GitHubURL, c.GitHubAPIURL, c.Owners = from.GitHubURL, from.GitHubAPIURL, from.Owners
	c.AppID, c.PrivateKey, c.WebhookSecret = from.App.ID, from.App.PrivateKey, from.App.WebhookSecret
	c.ClientID, c.ClientSecret = from.App.ClientID, from.App.ClientSecret
	c.Providers, c.Prices, c.WarmFor = from.Providers, from.Prices, from.WarmFor
	c.Sandbox, c.Path, c.Supervisor, c.AllowPrivate = from.Sandbox, from.Path, from.Supervisor, from.AllowPrivate
	c.ToolchainEnv = from.ToolchainEnv

	override(&c.Role, settings.Role(from.Role))
	override(&c.Clock, from.Clock)
	override(&c.Workers, from.Workers)
	override(&c.DailyBudget, from.DailyBudget)
	override(&c.Retention, from.Retention)
	override(&c.Backoff, from.Backoff)
	override(&c.Grace, from.Grace)
	override(&c.CIPatience, from.CIPatience)
	override(&c.PublishGap, from.PublishGap)
	override(&c.PollTick, from.PollTick)
	override(&c.ScheduleTick, from.ScheduleTick)

	if from.Pace.Writes > 0 {
		c.WriteLimits = []github.WriteLimit{github.WriteLimit(from.Pace)}
	}
	for _, grant := range from.Grants {
		c.Grants = append(c.Grants, job.Grant(grant))
	}
	if s := from.Slack; s.APIURL != "" {
		c.Slack.APIURL, c.Slack.AppToken, c.Slack.BotToken = s.APIURL, s.AppToken, s.BotToken
		c.Slack.Channels, c.Slack.Users = []slack.Channel{{ID: s.Channel, Repo: s.Repo}}, []string{s.User}
	}
	return c
}

func override[T comparable](setting *T, value T) { *setting = cmp.Or(value, *setting) }

func TestTheManifestAsksForTheEventsThatColonyHandles(t *testing.T) {
	if got, want := github.AppManifest().Events, github.Events(); !slices.Equal(got, want) {
		t.Errorf("app.yml has the events %v, want %v", got, want)
	}
}
