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
		c.Warn("app", "There is none yet, so Colony works only in the terminal.",
			"`colony serve` prints a link that creates one.")
		return
	}
	var app github.Registration
	if err == nil {
		defer client.Close()
		app, err = client.GitHub.Registration(ctx)
	}
	if err != nil {
		c.Fail("app", err.Error(), "Check the App's ID and private key, GitHub's address, and this machine's clock.")
		return
	}
	c.Pass("app", "%s, of %s.", app.Slug, app.Owner.Login)
	manifest, fix := github.AppManifest(), "Add them under Permissions & events in the App's settings on GitHub."
	if lacking := manifest.Lacking(app.Permissions); len(lacking) > 0 {
		c.Fail("permissions", "The App lacks "+strings.Join(lacking, ", ")+".", fix)
	} else {
		c.Pass("permissions", "The App has every permission that Colony needs.")
	}
	subscribed := func(e string) bool { return slices.Contains(app.Events, e) }
	if lacking := slices.DeleteFunc(slices.Clone(manifest.Events), subscribed); len(lacking) > 0 {
		c.Fail("events", "The App is not subscribed to "+strings.Join(lacking, ", ")+".", fix)
	} else {
		c.Pass("events", "The App is subscribed to every event that Colony needs.")
	}
	if at, err := client.Store.LastTime(ctx, store.Delivered); err == nil && !at.IsZero() {
		c.Pass("webhooks", "The last webhook arrived %s.", humanize.Time(at))
	} else {
		c.Pass("webhooks", "No webhook has arrived yet, so Colony polls GitHub.")
	}
	checkInstallations(ctx, c, client, app)
}

func checkInstallations(ctx context.Context, c *checkup.Report, client *admin.Client, app github.Registration) {
	installations, err := client.GitHub.Installations(ctx)
	if err != nil {
		c.Fail("installation", err.Error(), "Try again.")
	} else if len(installations) == 0 {
		c.Fail("installation", "The App is installed nowhere.", "Install it at "+app.Page+"/installations/new")
	}
	for _, installed := range installations {
		owner := installed.Account.Login
		served, _ := client.Serves(ctx, owner) // the App has just answered
		switch lacking := github.AppManifest().Lacking(installed.Permissions); {
		case !served:
			c.Warn("installation", owner+" has installed it, and is ignored.",
				"If Colony should work there, add it to COLONY_ALLOWED_OWNERS.")
		case installed.SuspendedAt != "":
			c.Fail("installation", owner+" has suspended it.", "Unsuspend it at "+installed.Page)
		case len(lacking) > 0:
			c.Fail("installation", owner+" has not granted "+strings.Join(lacking, ", ")+".",
				"An owner accepts the App's permissions at "+installed.Page)
		default:
			c.Pass("installation", "%s.", owner)
		}
	}
}
