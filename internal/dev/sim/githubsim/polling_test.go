package githubsim_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestConditionalRequests(t *testing.T) {
	w := newWorld(t)
	const path = "/repos/acme/shop/issues"
	token, other := w.token(nil), w.token(nil)
	tag := w.call(token, http.MethodGet, path, "").header.Get("ETag")
	status := func(token string) int { return w.call(token, http.MethodGet, path, "", "If-None-Match", tag).status }
	equal(t, status(token), http.StatusNotModified)
	log := w.Requests()
	equal(t, log[len(log)-1].Status, http.StatusNotModified)
	equal(t, status(other), http.StatusOK)
	w.issue.Comment("reporter", "Ping")
	equal(t, status(token), http.StatusOK)
}

func TestPollingFindsWhatHappened(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	w.repo.OpenIssue("reporter", "Another", "")
	pull, err := w.repo.Issue(2)
	check(t, err)
	pull.Label("maintainer", "bug")
	pull.Comment("maintainer", "Ping")
	pull.Edit("maintainer", "Extend more", "")
	pull.Close("maintainer")
	pull.Reopen("maintainer")
	equal(t, len(get[[]github.Issue](w, "issues?labels=BUG")), 1)

	w.Advance(time.Second) // GitHub's times are in seconds.
	w.did(w.repo.Review("maintainer", 2, "APPROVE", "", githubsim.ReviewComment{Path: "a.txt", Line: 1, Body: "Short"}))
	equal(t, get[[]github.Issue](w, "issues?sort=updated")[0].GetNumber(), 2)
	equal(t, get[[]github.PullRequestComment](w, "pulls/2/comments")[0].GetBody(), "Short")
	var kinds []string
	for _, e := range get[[]github.Timeline](w, "issues/2/timeline") {
		kinds = append(kinds, e.GetEvent())
	}
	equal(t, kinds, []string{"labeled", "commented", "renamed", "closed", "reopened", "reviewed"})
	equal(t, len(get[[]github.Timeline](w, "issues/1/timeline")), 0)
}

func TestEditsCanBeDated(t *testing.T) {
	w := newWorld(t)
	edited := func() string { return w.graphQL(githubsim.GraphQLDocument("Edited"), inShop+`"number":1`) }
	contains(t, edited(), `{"lastEditedAt":null,"timelineItems":{"nodes":[]}}`)
	w.issue.Edit("reporter", "Renamed", "")
	contains(t, edited(), `{"lastEditedAt":null,"timelineItems":{"nodes":[{"createdAt":"2`)
	w.issue.Edit("reporter", "Renamed", "More")
	contains(t, edited(), `{"lastEditedAt":"2`)
}

func TestRepositoryLabels(t *testing.T) {
	w := newWorld(t)
	label := githubsim.Label{Name: "colony", Color: "00ff00", Description: "For Colony"}
	check(t, w.send(http.MethodPost, "shop/labels", label))
	wantRefusal(t, w.send(http.MethodPost, "shop/labels", github.Label{Name: new("Colony")}),
		http.StatusUnprocessableEntity, "already_exists")
	equal(t, get[[]githubsim.Label](w, "labels"), []githubsim.Label{label})
	equal(t, w.repo.Labels(), []githubsim.Label{label})
}
