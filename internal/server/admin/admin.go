// Package admin is a command's way into a server's database, whether or not that server is running.
package admin

import (
	"context"
	"errors"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/datadir"
)

// ErrNoApp means that Colony has yet to be set up.
var ErrNoApp = errors.New("there is no GitHub App yet: `colony serve` prints a link that creates one")

// Client takes requests as the App.
type Client struct {
	intake.Requests

	config server.Config
	own    *server.Server
}

// Attach opens the database beside any server that is using it.
func Attach(ctx context.Context, config server.Config) (*Client, error) {
	config, err := config.WithStored()
	if err != nil {
		return nil, err
	}
	if config.AppID == 0 {
		return nil, ErrNoApp
	}
	site, err := config.GitHub()
	if err != nil {
		return nil, err
	}
	app, err := github.NewApp(site)
	if err != nil {
		return nil, err
	}
	s, err := config.OpenStore(ctx)
	requests := intake.Requests{Store: s, GitHub: app, Owners: config.Owners}
	return &Client{Requests: requests, config: config}, err
}

// EnsureServer runs a server until Close, unless one is running already.
func (c *Client) EnsureServer(ctx context.Context) (err error) {
	if health, err := c.Store.Health(ctx); err != nil || (c.Store.Shared() && health.Servers > 0) {
		return err
	}
	if c.own, err = server.Start(ctx, c.config); errors.Is(err, datadir.ErrInUse) {
		return nil
	}
	return err
}

// Close stops the client's own server, if it has one.
func (c *Client) Close() (err error) {
	if c.own != nil {
		err = c.own.Stop()
	}
	return errors.Join(err, c.Store.Close())
}
