package githubsim

import "net/http"

var installationRoutes = []route{
	{"GET /app/installations", "apps/list-installations", appJWT, listInstallations},
	{"GET /repos/{owner}/{repo}/installation", "apps/get-repo-installation", appJWT, getRepoInstallation},
	{"GET /installation/repositories", "apps/list-repos-accessible-to-installation", anyToken, listInstalledRepos},
}

func listInstallations(c *call) (*reply, error) {
	return listReply(c, c.server.installations, c.server.installationJSON), nil
}

func getRepoInstallation(c *call) (*reply, error) {
	s := c.server
	r, err := s.repoNamed(c.params["owner"], c.params["repo"])
	if err != nil || r.InstallationID == 0 {
		return nil, errNotFound
	}
	if err := c.checkName(r); err != nil {
		return nil, err
	}
	return jsonReply(http.StatusOK, s.installationJSON(s.installation(r.InstallationID))), nil
}

func listInstalledRepos(c *call) (*reply, error) {
	if c.token.installation == nil {
		return nil, refuse(http.StatusForbidden, "You must authenticate with an installation access token")
	}
	return c.reposReply(c.reposIn(c.token.installation)), nil
}

func (c *call) reposReply(repos []*Repo) *reply {
	return pageReply(c, repos, func(page []*Repo) installedReposJSON {
		return installedReposJSON{Total: len(repos), Repositories: each(page, c.repoJSON)}
	})
}
