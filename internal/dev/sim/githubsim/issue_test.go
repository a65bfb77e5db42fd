package githubsim_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestFilingAnIssue(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	events := w.eventsOf(func() {
		check(t, w.send(http.MethodPost,
			"shop/issues", github.IssueRequest{Title: new("Sort"), Body: new("By name"), Labels: &[]string{"P1"}}))
	})
	equal(t, events, []string{"issues/opened", "issues/labeled"})
	wantRefusal(t, w.send(http.MethodPost, "shop/issues", github.IssueRequest{}), http.StatusUnprocessableEntity, "title")

	issues := w.repo.Issues()
	equal(t, len(issues), 2)
	equal(t, []string{issues[1].Title(), issues[1].Body()}, []string{"Sort", "By name"})
}

func TestListingIssues(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	w.repo.OpenIssue("reporter", "Sort", "").Reject("maintainer")
	for query, want := range map[string][]int{
		"":                           {2, 1},
		"state=closed":               {3},
		"state=all&creator=Reporter": {3, 1},
		"creator=colony%5Bbot%5D":    {2},
		"since=2000-01-01T00:00:00Z": {2, 1},
		"since=2999-01-01T00:00:00Z": nil,
	} {
		var got []int
		for _, issue := range get[[]github.Issue](w, "issues?"+query) {
			got = append(got, issue.GetNumber())
		}
		equal(t, got, want)
	}
	wantRefusal(t, w.send(http.MethodGet, "shop/issues?since=today", nil), http.StatusUnprocessableEntity, "since")
}

func TestHowAnIssueWasClosed(t *testing.T) {
	w := newWorld(t)
	closing := func(number int) string { return w.graphQL(closingQuery, fmt.Sprintf(`%s"number":%d`, inShop, number)) }
	expect := func(open bool, reason, events string) {
		t.Helper()
		equal(t, w.issue.IsOpen(), open)
		equal(t, get[*github.Issue](w, "issues/1").GetStateReason(), reason)
		contains(t, closing(1), fmt.Sprintf(`{"closed":%t,"timelineItems":{"nodes":[%s]}}`, !open, events))
	}
	expect(true, "", "")

	const byHand = `{"actor":{"__typename":"User","login":"maintainer"},"closer":null}`
	w.issue.Reject("maintainer")
	expect(false, "not_planned", byHand)
	check(t, w.send(http.MethodPatch, "shop/issues/1", github.IssueRequest{State: new("open")}))
	expect(true, "reopened", byHand)
	check(t,
		w.send(http.MethodPatch, "shop/issues/1", github.IssueRequest{State: new("closed"), StateReason: new("duplicate")}))
	expect(false, "duplicate", `{"actor":{"__typename":"Bot","login":"colony"},"closer":null}`)

	w.issue.Reopen("reporter")
	pull := w.contribute(githubsim.PullOptions{Body: "Closes #1", Files: githubsim.Files{"a.txt": "a\n"}})
	contains(t, closing(pull.Number), `{"closed":false,"merged":false}`)
	w.did(w.repo.MergePullRequest("admin", pull.Number))
	contains(t, closing(pull.Number), `{"closed":true,"merged":true}`)
	expect(false, "completed", `{"actor":{"__typename":"User","login":"admin"},"closer":{"__typename":"PullRequest"}}`)

	contains(t, closing(9), `"type":"NOT_FOUND"`)
}
