package githubsim_test

import (
	"net/http"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestFindingInstallations(t *testing.T) {
	w := newWorld(t)
	plans := w.createRepo(githubsim.RepoOptions{Owner: "rival", Name: "plans"})

	all, _, err := w.app.Apps.ListInstallations(t.Context(), nil)
	check(t, err)
	equal(t, len(all), 2)
	equal(t, all[1].GetAccount().GetLogin(), "rival")

	one, _, err := w.app.Apps.FindRepositoryInstallation(t.Context(), "rival", "plans")
	check(t, err)
	equal(t, one.GetID(), plans.InstallationID)
	_, _, err = w.app.Apps.FindRepositoryInstallation(t.Context(), "rival", name)
	wantRefusal(t, err, http.StatusNotFound, "Not Found")
	wantRefusal(t, w.send(http.MethodGet, "shop/installation", nil), http.StatusUnauthorized, "JSON web token")
}

func TestATokenListsTheRepositoriesThatItCovers(t *testing.T) {
	w := newWorld(t)
	w.createRepo(githubsim.RepoOptions{Name: "billing"})
	w.createRepo(githubsim.RepoOptions{Owner: "rival", Name: "plans"})
	type repo struct{ Name string }
	list := func(api *github.Client) []repo {
		req, err := api.NewRequest(http.MethodGet, "installation/repositories", nil)
		check(t, err)
		var reply struct{ Repositories []repo }
		w.did(api.Do(t.Context(), req, &reply))
		return reply.Repositories
	}
	equal(t, list(w.api), []repo{{name}, {"billing"}})
	equal(t, list(w.withToken(w.token(&github.InstallationTokenOptions{Repositories: []string{"billing"}}))),
		[]repo{{"billing"}})
}
