package githubsim

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

var appRoutes = []route{
	{"GET /app", "apps/get-authenticated", appJWT, getApp},
	{"POST /app-manifests/{code}/conversions", "apps/create-from-manifest", anyone, convertManifest},
	{
		"POST /app/installations/{installation_id}/access_tokens",
		"apps/create-installation-access-token", appJWT, createToken,
	},
	{"DELETE /installation/token", "apps/revoke-installation-access-token", anyToken, revokeToken},
	{"GET /users/{username}", "users/get-by-username", anyToken, getUser},
}

func revokeToken(c *call) (*reply, error) {
	c.token.expires = time.Time{}
	return &reply{status: http.StatusNoContent}, nil
}

func getApp(c *call) (*reply, error) {
	return jsonReply(http.StatusOK, c.server.appJSON(c.server.app())), nil
}

func convertManifest(c *call) (*reply, error) {
	s, code := c.server, c.params["code"]
	d := s.drafts[code]
	if d == nil || !d.created {
		return nil, errNotFound
	}
	delete(s.drafts, code)
	s.register(d)
	created := credentialsJSON{appJSON: s.appJSON(s.app()), ClientSecret: s.ClientSecret, PEM: string(s.PrivateKey)}
	if d.Hook.activeURL() != "" {
		created.WebhookSecret = &s.WebhookSecret
	}
	return jsonReply(http.StatusCreated, created), nil
}

func getUser(c *call) (*reply, error) {
	return jsonReply(http.StatusOK, c.server.profileJSON(c.params["username"])), nil
}

func createToken(c *call) (*reply, error) {
	var in struct {
		Repositories  []string    `json:"repositories"`
		RepositoryIDs []int64     `json:"repository_ids"`
		Permissions   Permissions `json:"permissions"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	s := c.server
	i := s.installation(c.id("installation_id"))
	switch {
	case i == nil:
		return nil, errNotFound
	case i.suspended != nil:
		return nil, errSuspended
	}
	t := &token{login: s.Bot(), installation: i, expires: c.server.now().Add(time.Hour)}
	var err error
	if t.permissions, err = s.permissions.without(i.withheld).narrow(in.Permissions); err != nil {
		return nil, err
	}
	if t.repos, err = s.selectRepos(i.id, in.Repositories, in.RepositoryIDs); err != nil {
		return nil, err
	}
	// The long form, with dots, which patterns written for 40 characters miss.
	secret := fmt.Sprintf("ghs_%d_%s.%s.%s", s.AppID, rand.Text(), rand.Text(), rand.Text())
	s.tokens[secret] = t
	return jsonReply(http.StatusCreated, tokenJSON{Token: secret, ExpiresAt: t.expires, Permissions: t.permissions}), nil
}

// narrow returns the permissions of a token. None wanted means all.
func (p Permissions) narrow(wanted Permissions) (Permissions, error) {
	if len(wanted) == 0 {
		wanted = p
	}
	for name, level := range wanted {
		if !p.allow(name, level) {
			return nil, refuse(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
		}
	}
	granted := Permissions{"metadata": read}
	maps.Copy(granted, wanted)
	return granted, nil
}

func (s *Server) selectRepos(installation int64, names []string, ids []int64) ([]*Repo, error) {
	var selected []*Repo
	for _, r := range s.repos {
		named := func(name string) bool { return strings.EqualFold(name, r.Name) }
		if r.InstallationID == installation && (slices.ContainsFunc(names, named) || slices.Contains(ids, r.ID)) {
			selected = append(selected, r)
			names = slices.DeleteFunc(names, named)
			ids = slices.DeleteFunc(ids, func(id int64) bool { return id == r.ID })
		}
	}
	if len(names)+len(ids) > 0 {
		return nil, refuse(http.StatusUnprocessableEntity,
			"There is at least one repository that does not exist or is not accessible to the parent installation.")
	}
	return selected, nil
}
