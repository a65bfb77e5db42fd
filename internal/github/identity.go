package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// Identity is who the App is.
type Identity struct {
	Login string // of its bot user
	Owner string
	Page  string // where it is installed from
}

// Identity asks GitHub once, and remembers.
func (a *App) Identity(ctx context.Context) (Identity, error) {
	if known := a.identity.Load(); known != nil {
		return *known, nil
	}
	identity, err := a.identify(ctx)
	if err != nil {
		return Identity{}, err
	}
	a.identity.Store(&identity)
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
func (a *App) Author(ctx context.Context, repo run.Repo) (run.Author, error) {
	if known := a.author.Load(); known != nil {
		return *known, nil
	}
	identity, err := a.Identity(ctx)
	if err != nil {
		return run.Author{}, err
	}
	bot, err := get[gh.User](ctx, a.at(repo.Installation, "users/"+url.PathEscape(identity.Login)))
	site, invalid := url.Parse(a.config.URL)
	if err = cmp.Or(err, invalid); err != nil {
		return run.Author{}, wrap(err, "looking up "+identity.Login)
	}
	email := fmt.Sprintf("%d+%s@users.noreply.%s", bot.GetID(), identity.Login, site.Hostname())
	author := run.Author{Name: identity.Login, Email: email}
	a.author.Store(&author)
	return author, nil
}
