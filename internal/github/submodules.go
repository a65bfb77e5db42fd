package github

import (
	"context"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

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
// One that is elsewhere, or private and not among those granted, is a fault.Refusal.
func (a *App) Submodule(
	ctx context.Context, repo run.Repo, s vcs.Submodule, reach workspace.Reach,
) (workspace.Remote, error) {
	address := s.URL
	if strings.HasPrefix(address, "../") || strings.HasPrefix(address, "./") {
		address = a.config.URL + path.Join("/", repo.String(), address)
	}
	name := NameOf(a.config.URL, address)
	if name == "" {
		return workspace.Remote{}, fault.Refusal("it is not on the same GitHub as the repository")
	}
	anonymous := workspace.Remote{URL: a.config.URL + "/" + name + ".git"}
	found, err := get[repository](ctx, a.at(repo.Installation, "repos/"+name))
	isGranted := slices.ContainsFunc(reach.Granted, func(other string) bool { return strings.EqualFold(other, name) })
	switch {
	case IsGone(err): // a copy from when it could be read must not be used either
		return workspace.Remote{}, fault.Refusal(name + " does not exist, or is private and the App is not installed on it")
	case err != nil:
		return anonymous, wrap(err, "reading "+name)
	case found.Private && !isGranted:
		return anonymous, fault.Refusal(name + " is private, and this run has not been granted it in COLONY_SETUP_REPOS")
	}
	remote, err := a.Remote(ctx, found.in(repo.Installation), workspace.Fetch)
	if err != nil && !fault.IsOutage(err) && !found.Private { // the App is not on it
		return anonymous, nil
	}
	return remote, err
}
