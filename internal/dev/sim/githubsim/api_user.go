package githubsim

import "net/http"

var userRoutes = []route{
	{"GET /user", "users/get-authenticated", anyToken, getSelf},
	{"GET /user/installations", "apps/list-installations-for-authenticated-user", signedIn, listUserInstallations},
	{
		"GET /user/installations/{installation_id}/repositories", "apps/list-installation-repos-for-authenticated-user",
		signedIn, listUserRepos,
	},
}

// signedIn admits a person who has signed in to the App.
func signedIn(c *call) error {
	if err := anyToken(c); err != nil {
		return err
	}
	if !c.token.viaApp {
		return refuse(http.StatusForbidden, "You must authenticate with an access token authorized to a GitHub App")
	}
	return nil
}

func getSelf(c *call) (*reply, error) {
	if c.token.installation != nil {
		return nil, c.token.notAccessible()
	}
	return jsonReply(http.StatusOK, c.server.profileJSON(c.actor())), nil
}

func (c *call) reposIn(i *installation) []*Repo { return filter(c.server.reposIn(i), c.token.covers) }

func listUserInstallations(c *call) (*reply, error) {
	shared := filter(c.server.installations, func(i *installation) bool { return len(c.reposIn(i)) > 0 })
	return pageReply(c, shared, func(page []*installation) installationsJSON {
		return installationsJSON{Total: len(shared), Installations: each(page, c.server.installationJSON)}
	}), nil
}

func listUserRepos(c *call) (*reply, error) {
	i := c.server.installation(c.id("installation_id"))
	if i == nil || len(c.reposIn(i)) == 0 {
		return nil, errNotFound
	}
	return c.reposReply(c.reposIn(i)), nil
}
