package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/run"
)

type repository struct {
	ID            int64
	Name          string
	Owner         account
	Archived      bool
	Private       bool
	Permissions   struct{ Push bool } `json:"permissions"` // a signed-in person's
	DefaultBranch string              `json:"default_branch"`
	Squash        *bool               `json:"allow_squash_merge"`
	Merge         *bool               `json:"allow_merge_commit"`
	Rebase        *bool               `json:"allow_rebase_merge"`
}

func (a *App) repository(ctx context.Context, repo run.Repo) (repository, error) {
	found, err := get[repository](ctx, a.in(repo, ""))
	return found, wrap(err, "reading "+repo.String())
}

// DefaultBranch asks afresh each time, since it can be renamed.
func (a *App) DefaultBranch(ctx context.Context, repo run.Repo) (string, error) {
	found, err := a.repository(ctx, repo)
	return found.DefaultBranch, err
}

// IsPrivate asks afresh each time, since a repository can be made public.
func (a *App) IsPrivate(ctx context.Context, repo run.Repo) (bool, error) {
	found, err := a.repository(ctx, repo)
	return found.Private, err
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
		{repo.Name, config.Path, config.Path},
	} {
		file, _, err := a.contents(ctx, repo, place{repo: at.repo, path: at.path})
		if err != nil {
			return nil, wrap(err, "reading "+at.shown)
		} else if file == nil {
			continue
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
	level, err := get[struct{ Permission string }](ctx, a.in(repo, "/collaborators/%s/permission", url.PathEscape(login)))
	if a.config.Token != "" && hasStatus(err, http.StatusForbidden) { // only a writer's token may ask
		return false, nil
	}
	canWrite := level.Permission == "write" || level.Permission == "admin"
	return canWrite, wrap(unlessGone(err), "reading the permission of "+login)
}
