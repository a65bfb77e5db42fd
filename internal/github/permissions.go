package github

import (
	"context"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// LackingPermissions lists, as "name: level", what app.yml asks for and a repository's owner has not granted.
func (a *App) LackingPermissions(ctx context.Context, repo run.Repo) ([]string, error) {
	installed, err := read(ctx, a, asApp, func(c *gh.Client) (Installation, *gh.Response, error) {
		return raw[Installation](ctx, c, http.MethodGet, "repos/"+repo.String()+"/installation", nil)
	})
	if err != nil {
		return nil, wrap(err, "reading the installation's permissions")
	}
	return AppManifest().Lacking(installed.Permissions), nil
}
