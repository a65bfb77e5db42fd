package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/workspace"
)

// Remote mints a new token for one git operation on one repository, so that no
// run is long enough to outlive it.
func (a *App) Remote(ctx context.Context, repo run.Repo, access workspace.Access) (workspace.Remote, error) {
	address := a.Address(ctx, repo) + ".git"
	if a.config.Token != "" {
		return workspace.Remote{URL: address, Token: a.config.Token}, nil
	}
	if err := a.admit(repo.Installation, access != workspace.Fetch); err != nil {
		return workspace.Remote{}, err
	}
	minter, err := ghinstallation.New(a.config.Transport, a.config.AppID, repo.Installation, a.config.PrivateKey)
	if err != nil {
		return workspace.Remote{}, err
	}
	minter.BaseURL = a.config.APIURL
	permissions := &gh.InstallationPermissions{Contents: new("read")}
	if access == workspace.Push || access == workspace.PushWorkflows {
		permissions.Contents = new("write")
	}
	if access == workspace.PushWorkflows {
		permissions.Workflows = new("write")
	}
	minter.InstallationTokenOptions = &gh.InstallationTokenOptions{
		RepositoryIDs: []int64{repo.ID}, Permissions: permissions,
	}
	mintCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	token, err := minter.Token(mintCtx)
	if err != nil {
		err = errors.Join(ctx.Err(), a.limits.note(repo.Installation, classify(err)))
		return workspace.Remote{}, wrap(err, "minting a token for "+repo.String())
	}
	return workspace.Remote{URL: address, Token: token}, nil
}

// SiblingToken mints one that can read some of a repository's siblings and nothing else. The URL is the site's.
func (a *App) SiblingToken(
	ctx context.Context, repo run.Repo, siblings []string,
) (site workspace.Remote, revoke func() error, err error) {
	options := &gh.InstallationTokenOptions{Permissions: &gh.InstallationPermissions{Contents: new("read")}}
	for _, name := range siblings {
		options.Repositories = append(options.Repositories, path.Base(name))
	}
	tokens := a.at(asApp, fmt.Sprintf("app/installations/%d/access_tokens", repo.Installation))
	var token struct{ Token string }
	_, err = tokens.send(ctx, repeatable, http.MethodPost, options, &token)
	if hasStatus(err, http.StatusUnprocessableEntity) {
		names := strings.Join(siblings, ", ")
		return site, nil, fault.Refusal("The App must be installed on each of " + names +
			", which COLONY_SETUP_REPOS grants.")
	} else if err != nil {
		return site, nil, wrap(err, "minting a token for setup")
	}
	config := a.config
	config.Token, config.MayWrite = token.Token, nil
	holder, err := NewApp(config)
	return workspace.Remote{URL: a.config.URL + "/", Token: token.Token}, func() error {
		own := holder.at(asApp, "installation/token")
		_, err := own.send(context.WithoutCancel(ctx), repeatable, http.MethodDelete, nil, &struct{}{})
		if hasStatus(err, http.StatusUnauthorized) { // it has expired, or an earlier try got through
			return nil
		}
		return wrap(err, "revoking setup's token")
	}, err
}

// Address is where people clone a repository from.
func (a *App) Address(_ context.Context, repo run.Repo) string {
	return a.config.URL + "/" + repo.String()
}
