package githubsim_test

import (
	"net/http"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func (w *world) heard() bool { return w.issue.Comment("reporter", "Ping").GUID != "" }

func TestAnInstallationsLife(t *testing.T) {
	w := newWorld(t)
	c, id := w.clone(), w.repo.InstallationID
	mint := func() error {
		_, _, err := w.app.Apps.CreateInstallationToken(t.Context(), id, nil)
		return err
	}

	equal(t, parse[*github.InstallationEvent](t, w.Suspend(owner)).GetInstallation().SuspendedAt != nil, true)
	wantRefusal(t, mint(), http.StatusForbidden, "suspended")
	wantRefusal(t, w.comment("Hello"), http.StatusForbidden, "suspended")
	c.wantFailure("suspended", "fetch")
	equal(t, w.heard(), false)
	equal(t, w.Unsuspend(owner).Action, "unsuspend")

	equal(t,
		parse[*github.InstallationRepositoriesEvent](t, w.repo.RemoveFromInstallation()).RepositoriesRemoved[0].GetID(),
		w.repo.ID)
	wantRefusal(t, w.comment("Hello"), http.StatusNotFound, "")
	equal(t, w.heard(), false)
	equal(t, w.repo.AddToInstallation().Action, "added")
	check(t, w.comment("Hello"))

	w.Withhold(owner, "issues")
	wantRefusal(t, w.comment("Hello"), http.StatusForbidden, "not accessible")
	listed, _, err := w.app.Apps.ListInstallations(t.Context(), nil)
	check(t, err)
	equal(t, listed[0].Permissions.Issues, nil)
	equal(t, w.Withhold(owner).Action, "new_permissions_accepted")
	equal(t, w.heard(), true)

	equal(t, w.Uninstall(owner).Action, "deleted")
	wantRefusal(t, mint(), http.StatusNotFound, "")
	wantRefusal(t, w.comment("Hello"), http.StatusUnauthorized, "")
	equal(t, parse[*github.InstallationEvent](t, w.Install(owner)).Repositories[0].GetFullName(), "acme/shop")
	equal(t, w.repo.InstallationID > id, true)
}

func TestARepositorysLife(t *testing.T) {
	w := newWorld(t)
	c, token := w.clone(), w.token(nil)
	equal(t, parse[*github.RepositoryEvent](t, w.repo.Rename("store")).GetChanges().GetRepo().GetName().GetFrom(), name)
	equal(t, w.call(token, http.MethodGet, "/repos/acme/shop", "").status, http.StatusMovedPermanently)
	equal(t, w.call(token, http.MethodPost, "/repos/acme/shop/issues", "").status, http.StatusTemporaryRedirect)
	check(t, w.comment("Followed"))
	c.commit("a.txt", "a\n")
	contains(t, c.git("push"), "redirecting to")

	w.repo.Archive()
	wantRefusal(t, w.comment("Hello"), http.StatusForbidden, "archived")
	c.wantFailure("archived", "push")

	w.Install("rival")
	equal(t, w.eventsOf(func() { w.repo.Transfer("rival") }),
		[]string{"installation_repositories/removed", "repository/transferred"})
	equal(t, w.call(token, http.MethodGet, "/repos/acme/store", "").status, http.StatusNotFound)
	token = w.token(nil)
	equal(t, w.call(token, http.MethodGet, "/repos/acme/store", "").status, http.StatusMovedPermanently)

	equal(t, w.repo.Delete().Action, "deleted")
	equal(t, w.call(token, http.MethodGet, "/repos/rival/store", "").status, http.StatusNotFound)
	w.createRepo(githubsim.RepoOptions{Name: name})
	check(t, w.send(http.MethodGet, name, nil))
}
