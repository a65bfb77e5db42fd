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
)

// checkApp holds the App, and each installation of it, to app.yml.
func checkApp(ctx context.Context, c *checkup.Report, config server.Config) {
	console, err := server.Attach(ctx, config)
	if errors.Is(err, server.ErrNoApp) {
		c.Warn("app", "There is none yet, so Colony works only in the terminal.", "`colony serve` prints a link that creates one.")
		return
	}
	var app github.Registration
	if err == nil {
		defer console.Close()
		app, err = console.GitHub.Registration(ctx)
	}
	if err != nil {
		c.Fail("app", err.Error(), "Check the App's ID and private key, GitHub's address, and this machine's clock.")
		return
	}
	c.Pass("app", "%s, of %s.", app.Slug, app.Owner.Login)
	manifest, mend := github.AppManifest(), "Add them under Permissions & events in the App's settings on GitHub."
	if lacking := manifest.Lacking(app.Permissions); len(lacking) > 0 {
		c.Fail("permissions", "The App lacks "+strings.Join(lacking, ", ")+".", mend)
	} else {
		c.Pass("permissions", "It has all of app.yml's.")
	}
	if lacking := slices.DeleteFunc(slices.Clone(manifest.Events), func(e string) bool { return slices.Contains(app.Events, e) }); len(lacking) > 0 {
		c.Fail("events", "The App is not subscribed to "+strings.Join(lacking, ", ")+".", mend)
	} else {
		c.Pass("events", "It is subscribed to all of app.yml's.")
	}
	if at, err := console.Store.When(ctx, store.Delivered); err == nil && !at.IsZero() {
		c.Pass("webhooks", "One got through %s.", humanize.Time(at))
	} else {
		c.Pass("webhooks", "None has got through, so Colony polls.")
	}
	checkInstallations(ctx, c, console, app)
}

func checkInstallations(ctx context.Context, c *checkup.Report, console *server.Console, app github.Registration) {
	installations, err := console.GitHub.Installations(ctx)
	if err != nil {
		c.Fail("installation", err.Error(), "Try again.")
	} else if len(installations) == 0 {
		c.Fail("installation", "The App is installed nowhere.", "Install it at "+app.Page+"/installations/new")
	}
	for _, installed := range installations {
		owner := installed.Account.Login
		served, _ := console.Serves(ctx, owner) // the App has just answered
		switch lacking := github.AppManifest().Lacking(installed.Permissions); {
		case !served:
			c.Warn("installation", owner+" has installed it, and is ignored.", "If Colony should work there, add it to COLONY_ALLOWED_OWNERS.")
		case installed.SuspendedAt != "":
			c.Fail("installation", owner+" has suspended it.", "Lift that at "+installed.Page)
		case len(lacking) > 0:
			c.Fail("installation", owner+" has not granted "+strings.Join(lacking, ", ")+".", "An owner accepts the App's permissions at "+installed.Page)
		default:
			c.Pass("installation", "%s.", owner)
		}
	}
}
