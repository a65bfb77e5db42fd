package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/admin"
)

// checkApp compares the App, and each installation of it, with app.yml.
func checkApp(ctx context.Context, c *checkup.Report, config server.Config) {
	client, err := admin.Attach(ctx, config)
	if errors.Is(err, admin.ErrNoApp) {
		c.Add("app-missing")
		return
	}
	var app github.Registration
	if err == nil {
		defer client.Close()
		app, err = client.GitHub.Registration(ctx)
	}
	if err != nil {
		c.Add("app-unreachable", err)
		return
	}
	c.Add("app-ok", app.Slug, app.Owner.Login)
	manifest := github.AppManifest()
	if lacking := manifest.Lacking(app.Permissions); len(lacking) > 0 {
		c.Add("app-permissions-lacking", strings.Join(lacking, ", "))
	} else {
		c.Add("app-permissions-ok")
	}
	subscribed := func(e string) bool { return slices.Contains(app.Events, e) }
	if lacking := slices.DeleteFunc(slices.Clone(manifest.Events), subscribed); len(lacking) > 0 {
		c.Add("events-lacking", strings.Join(lacking, ", "))
	} else {
		c.Add("events-ok")
	}
	if at, err := client.Store.LastTime(ctx, store.Delivered); err == nil && !at.IsZero() {
		c.Add("webhooks-ok", humanize.Time(at))
	} else {
		c.Add("webhooks-none")
	}
	checkInstallations(ctx, c, client, app)
}

func checkInstallations(ctx context.Context, c *checkup.Report, client *admin.Client, app github.Registration) {
	installations, err := client.GitHub.Installations(ctx)
	if err != nil {
		c.Add("installations-unread", err)
	} else if len(installations) == 0 {
		c.Add("installations-none", app.Page)
	}
	for _, installed := range installations {
		owner := installed.Account.Login
		served, _ := client.Serves(ctx, owner) // the App has just answered
		switch lacking := github.AppManifest().Lacking(installed.Permissions); {
		case !served:
			c.Add("installation-ignored", owner)
		case installed.SuspendedAt != "":
			c.Add("installation-suspended", owner, installed.Page)
		case len(lacking) > 0:
			c.Add("installation-lacking", owner, strings.Join(lacking, ", "), installed.Page)
		default:
			c.Add("installation-ok", owner)
		}
	}
}
