package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/workspace"
)

// IsPrivate asks afresh each time, since a repository can be made public.
func (a *App) IsPrivate(ctx context.Context, repo run.Repo) (bool, error) {
	found, err := a.repository(ctx, repo)
	return found.Private, err
}

var scpLike = regexp.MustCompile(`^(?:[\w.-]+@)?([\w.-]+):/?([^/].*)$`)

// NameOf returns "owner/name" for the git address of a repository on a site, or nothing for any other address.
func NameOf(site, address string) string {
	home, _ := url.Parse(site)
	parsed, err := url.Parse(scpLike.ReplaceAllString(address, "ssh://$1/$2"))
	if err != nil || home == nil || !strings.EqualFold(strings.TrimPrefix(parsed.Hostname(), "ssh."), home.Hostname()) {
		return ""
	}
	if name := strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git"); fullName.MatchString(name) {
		return name
	}
	return ""
}

// Submodule says where to fetch one from: always this GitHub, by name, and never the address as it was written.
// One that is elsewhere, or private and not among those granted, is a run.Refusal.
func (a *App) Submodule(ctx context.Context, repo run.Repo, s run.Submodule, reach workspace.Reach) (workspace.Remote, error) {
	address := s.URL
	if strings.HasPrefix(address, "../") || strings.HasPrefix(address, "./") {
		address = a.config.URL + path.Join("/", repo.String(), address)
	}
	name := NameOf(a.config.URL, address)
	if name == "" {
		return workspace.Remote{}, run.Refusal("it is not on the same GitHub as the repository")
	}
	anonymous := workspace.Remote{URL: a.config.URL + "/" + name + ".git"}
	found, err := read(ctx, a, repo.Installation, func(c *gh.Client) (repository, *gh.Response, error) {
		return raw[repository](ctx, c, http.MethodGet, "repos/"+name, nil)
	})
	isGranted := slices.ContainsFunc(reach.Granted, func(other string) bool { return strings.EqualFold(other, name) })
	switch {
	case IsGone(err): // a copy from when it could be read must not be used either
		return workspace.Remote{}, run.Refusal(name + " does not exist, or is private and the App is not installed on it")
	case err != nil:
		return anonymous, wrap(err, "reading "+name)
	case found.Private && !isGranted:
		return anonymous, run.Refusal(fmt.Sprintf("%s is private, and this run has not been granted it in COLONY_SETUP_REPOS", name))
	}
	remote, err := a.Remote(ctx, found.in(repo.Installation), workspace.Fetch)
	if _, outage := errors.AsType[*run.OutageError](err); err != nil && !outage && !found.Private { // the App is not on it
		return anonymous, nil
	}
	return remote, err
}

// Lend mints a token that can read some of a repository's siblings and nothing else. The remote's URL is the site's.
func (a *App) Lend(ctx context.Context, repo run.Repo, siblings []string) (lent workspace.Remote, revoke func() error, err error) {
	options := &gh.InstallationTokenOptions{Permissions: &gh.InstallationPermissions{Contents: new("read")}}
	for _, name := range siblings {
		options.Repositories = append(options.Repositories, path.Base(name))
	}
	token, err := read(ctx, a, asApp, func(c *gh.Client) (struct{ Token string }, *gh.Response, error) {
		return raw[struct{ Token string }](ctx, c, http.MethodPost, fmt.Sprintf("app/installations/%d/access_tokens", repo.Installation), options)
	})
	if hasStatus(err, http.StatusUnprocessableEntity) {
		return lent, nil, run.Refusal("The App must be installed on each of " + strings.Join(siblings, ", ") + ", which COLONY_SETUP_REPOS grants.")
	} else if err != nil {
		return lent, nil, wrap(err, "minting a token for setup")
	}
	holder := a.config
	holder.Token, holder.MayWrite = token.Token, nil
	as, err := NewApp(holder)
	return workspace.Remote{URL: a.config.URL + "/", Token: token.Token}, func() error {
		lasting := context.WithoutCancel(ctx)
		_, err := read(lasting, as, asApp, func(c *gh.Client) (struct{}, *gh.Response, error) {
			response, err := c.Apps.RevokeInstallationToken(lasting)
			return struct{}{}, response, err
		})
		if hasStatus(err, http.StatusUnauthorized) { // it has expired, or an earlier try got through
			return nil
		}
		return wrap(err, "revoking setup's token")
	}, err
}
