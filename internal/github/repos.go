package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/run"
)

type repository struct {
	ID            int64               `json:"id"`
	Name          string              `json:"name"`
	Owner         account             `json:"owner"`
	Archived      bool                `json:"archived"`
	Private       bool                `json:"private"`
	Permissions   struct{ Push bool } `json:"permissions"` // a signed-in person's
	DefaultBranch string              `json:"default_branch"`
	Squash        *bool               `json:"allow_squash_merge"`
	Merge         *bool               `json:"allow_merge_commit"`
	Rebase        *bool               `json:"allow_rebase_merge"`
}

func (a *App) repository(ctx context.Context, repo run.Repo) (repository, error) {
	found, err := read(ctx, a, repo.Installation, func(c *gh.Client) (repository, *gh.Response, error) {
		return raw[repository](ctx, c, http.MethodGet, "repos/"+repo.String(), nil)
	})
	return found, wrap(err, "reading "+repo.String())
}

// DefaultBranch asks afresh each time, since it can be renamed.
func (a *App) DefaultBranch(ctx context.Context, repo run.Repo) (string, error) {
	found, err := a.repository(ctx, repo)
	return found.DefaultBranch, err
}

// Settings returns the settings files that exist for a repository, from their
// default branches: the owner's first, then its own.
func (a *App) Settings(ctx context.Context, repo run.Repo) ([]config.File, error) {
	a.noteRepo(run.Repo{Installation: repo.Installation, Name: ".github"})
	return a.PolledSettings(ctx, repo)
}

// PolledSettings is Settings for what runs on a timer. It costs none of the rate limit while nothing changes,
// and may for some minutes miss a new .github repository that the App is not on.
func (a *App) PolledSettings(ctx context.Context, repo run.Repo) ([]config.File, error) {
	var files []config.File
	for _, at := range []struct{ repo, path, shown string }{
		{".github", "colony.yml", repo.Owner + "/.github/colony.yml"},
		{repo.Name, ".github/colony.yml", ".github/colony.yml"},
	} {
		file, _, err := a.contents(ctx, repo, place{repo: at.repo, path: at.path})
		if err == nil && file == nil {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", at.shown, err)
		}
		content, err := file.GetContent()
		if err != nil {
			return nil, fmt.Errorf("reading %s, which has %d bytes: %w", at.shown, file.GetSize(), err)
		}
		files = append(files, config.File{Name: at.shown, Content: []byte(content)})
	}
	return files, nil
}

// CanWrite asks the permission endpoint. A payload's author_association says nothing about access.
func (a *App) CanWrite(ctx context.Context, repo run.Repo, login string) (bool, error) {
	level, err := read(ctx, a, repo.Installation, func(c *gh.Client) (*gh.RepositoryPermissionLevel, *gh.Response, error) {
		return c.Repositories.GetPermissionLevel(ctx, repo.Owner, repo.Name, url.PathEscape(login))
	})
	if err != nil && !IsGone(err) {
		return false, fmt.Errorf("reading the permission of %s: %w", login, err)
	}
	return level.GetPermission() == "write" || level.GetPermission() == "admin", nil
}
