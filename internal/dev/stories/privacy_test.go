package stories

import (
	"net/http"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestAPrivateBlockerIsNamedOnlyToThoseWhoMaySeeIt(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	hidden := w.addRepo("skunkworks", setting{repo: githubsim.RepoOptions{Private: true}})
	w.repo.Grant(outsider, "write")
	blocker := hidden.OpenIssue(maintainer, "The secret part", "")
	linked := w.openIssue()
	linked.BlockBy(maintainer, blocker)
	linked.Label(maintainer, "colony")
	w.settle()
	written := w.watch(w.repo.OpenIssue(maintainer, "Greet", "## Depends On\n\n- acme/skunkworks#1\n"))
	written.Label(maintainer, "colony")
	w.settle()

	linked.expectStatus("It waits for an issue in another repository to be merged.")
	written.expectStatus("It waits for acme/skunkworks#1") // as its own text says to the same readers
	w.signedIn().get("/runs/1", http.StatusOK, "It waits for acme/skunkworks#1")
	g := w.newGuest(w.colony.URL)
	g.get(g.get("/sign-in", http.StatusOK).at.String()+"&login="+outsider, http.StatusOK)
	expectConcealed := func() {
		t.Helper()
		w.expectNoText("the status", linked.status(), "skunkworks")
		for _, path := range []string{"/", "/runs", "/runs/1"} {
			w.expectNoText(path, g.get(path, http.StatusOK, "Greet").source, "skunkworks")
		}
		g.get("/runs/2", http.StatusOK, "It waits for an issue in another repository")
	}
	expectConcealed()

	blocker.Close(maintainer)
	w.settle()
	linked.expectComment("It waits for an issue in another repository, which ended without a merge.")
	written.expectComment("It waits for acme/skunkworks#1, which ended")
	expectConcealed()
	w.expectNoText("the audit trail", g.get("/runs/2", http.StatusOK).text(), "waits for acme/skunkworks")
}

func TestACycleNamesNoRepositoryThatItsIssueDoesNot(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	library := w.addRepo("library", setting{settings: quick})
	hidden := w.addRepo("skunkworks", setting{settings: quick, repo: githubsim.RepoOptions{Private: true}})
	dependent := func(repo *githubsim.Repo, on string) *thread {
		return w.watch(repo.OpenIssue(maintainer, "Greet", "## Depends On\n\n- acme/"+on+"#1\n"))
	}
	issues := []*thread{dependent(library, "skunkworks"), dependent(hidden, "greeter"), dependent(w.repo, "library")}
	for _, issue := range issues {
		issue.Label(maintainer, "colony")
		w.settle()
	}
	issues[2].expectComment("#1 waits for acme/library#1 waits for an issue in another repository waits for #1")
}

func TestMetricsAreClosedAtAPublicAddressWithoutTheirToken(t *testing.T) {
	w := newWorld(t, setting{})
	scrape := func(status int, header ...string) {
		t.Helper()
		g := w.newGuest(w.colony.URL)
		if len(header) > 0 {
			g.header.Set(header[0], header[1])
		}
		if page := g.get("/metrics", status); status == http.StatusOK {
			w.expectText("the metrics", page.source, "colony_spend_today_dollars")
		} else {
			w.expectNoText("the refusal", page.source, "colony_spend")
		}
	}
	restart := func(change func()) {
		w.stop()
		change()
		w.start()
	}
	scrape(http.StatusOK)
	scrape(http.StatusForbidden, "X-Forwarded-For", "203.0.113.7") // a tunnel that Colony was not told of
	restart(func() { w.config.PublicURL = "https://colony.example.com" })
	scrape(http.StatusForbidden)
	scrape(http.StatusForbidden, "Authorization", "Bearer ")
	restart(func() { w.config.MetricsToken = "a-token-for-scraping" })
	scrape(http.StatusUnauthorized)
	scrape(http.StatusUnauthorized, "Authorization", "Bearer another")
	scrape(http.StatusOK, "Authorization", "Bearer a-token-for-scraping")
	restart(func() { w.config.PublicURL = "" })
	scrape(http.StatusUnauthorized)
}
