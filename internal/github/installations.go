package github

import (
	"context"
	"fmt"
	"regexp"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

var fullName = regexp.MustCompile(`^[\w-]+/\.*[\w-][\w.-]*$`)

// Installation is the App on one account.
type Installation struct {
	ID          int64
	Account     account
	Page        string `json:"html_url"`
	Permissions Permissions
	SuspendedAt string `json:"suspended_at"`
}

func (r repository) in(installation int64) run.Repo {
	return run.Repo{ID: r.ID, Installation: installation, Owner: r.Owner.Login, Name: r.Name}
}

// Find looks a repository up by "owner/name". Without the App on it, the error is a fault.Refusal.
func (a *App) Find(ctx context.Context, name string) (run.Repo, error) {
	if !fullName.MatchString(name) {
		return run.Repo{}, fault.Refusal(fmt.Sprintf("%.100q is not of the form owner/name", name))
	}
	var installed Installation
	var err error
	if a.config.Token == "" {
		installed, err = a.installationOn(ctx, name)
	}
	switch {
	case IsGone(err):
		return run.Repo{}, fault.Refusal("Colony is not installed on " + name)
	case err != nil:
		return run.Repo{}, fmt.Errorf("looking for %s: %w", name, err)
	case installed.SuspendedAt != "":
		return run.Repo{}, fault.Refusal("Colony's installation on " + name + " is suspended")
	}
	found, err := get[repository](ctx, a.at(installed.ID, "repos/"+name))
	if found.Archived {
		return run.Repo{}, fault.Refusal(name + " is archived")
	}
	return found.in(installed.ID), wrap(err, "reading "+name)
}

func (a *App) installationOn(ctx context.Context, name string) (Installation, error) {
	return get[Installation](ctx, a.at(asApp, "repos/"+name+"/installation"))
}

// LackingPermissions lists, as "name: level", what app.yml asks for and a repository's owner has not granted.
func (a *App) LackingPermissions(ctx context.Context, repo run.Repo) ([]string, error) {
	installed, err := a.installationOn(ctx, repo.String())
	if err != nil {
		return nil, wrap(err, "reading the installation's permissions")
	}
	return AppManifest().Lacking(installed.Permissions), nil
}

// Installations lists the App's.
func (a *App) Installations(ctx context.Context) ([]Installation, error) {
	found, err := list[Installation](ctx, a.at(asApp, "app/installations"))
	return found, wrap(err, "listing installations")
}

// Repos lists the repositories that an installation can work on.
func (a *App) Repos(ctx context.Context, installation int64) (repos []run.Repo, err error) {
	found, err := a.repositories(ctx, installation, "installation/repositories")
	for _, r := range found {
		if !r.Archived {
			repos = append(repos, r.in(installation))
			a.noteRepo(r.in(installation))
		}
	}
	return repos, err
}

func (a *App) repositories(ctx context.Context, installation int64, path string) ([]repository, error) {
	found, err := list[repository](ctx, a.at(installation, path).itemsIn("repositories"))
	return found, wrap(err, "listing repositories")
}
