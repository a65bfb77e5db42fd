package server

import (
	"context"
	"errors"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/github"
)

// ErrNoApp means that Colony has yet to be set up.
var ErrNoApp = errors.New("there is no GitHub App yet: `colony serve` prints a link that creates one")

// Console is a command's way into a server's database, whether or not that server is running.
type Console struct {
	intake.Requests

	config Config
	own    *Server
}

// Attach opens the database beside any server that is using it.
func Attach(ctx context.Context, config Config) (*Console, error) {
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
	s, err := OpenStore(ctx, config)
	return &Console{Requests: intake.Requests{Store: s, GitHub: app, Owners: config.Owners}, config: config}, err
}

// EnsureServer runs a server until Close, unless one is running already.
func (c *Console) EnsureServer(ctx context.Context) (err error) {
	if health, err := c.Store.Health(ctx); err != nil || (c.Store.Shared() && health.Servers > 0) {
		return err
	}
	if c.own, err = Start(ctx, c.config); errors.Is(err, ErrInUse) {
		return nil
	}
	return err
}

// Close stops the console's own server, if it has one.
func (c *Console) Close() (err error) {
	if c.own != nil {
		err = c.own.Stop()
	}
	return errors.Join(err, c.Store.Close())
}
