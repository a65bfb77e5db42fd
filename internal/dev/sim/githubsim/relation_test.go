package githubsim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestRelationsTakeIDsAndRefuseDuplicatesAndCycles(t *testing.T) {
	for _, c := range []struct {
		path, field string
		related     func(*githubsim.Issue) []int
	}{
		{"sub_issues", "sub_issue_id", (*githubsim.Issue).SubIssues},
		{"dependencies/blocked_by", "issue_id", (*githubsim.Issue).BlockedBy},
	} {
		t.Run(c.field, func(t *testing.T) {
			w := newWorld(t)
			w.repo.OpenIssue("reporter", "Sort", "")
			w.repo.OpenIssue("reporter", "Filter", "")
			id := func(number int) int64 { return get[*github.Issue](w, fmt.Sprint("issues/", number)).GetID() }
			link := func(number int, id int64) error {
				return w.send(http.MethodPost, fmt.Sprintf("shop/issues/%d/%s", number, c.path), map[string]int64{c.field: id})
			}
			check(t, link(1, id(2)))
			check(t, link(2, id(3)))
			wantRefusal(t, link(1, 3), http.StatusNotFound, "Not Found")
			for _, refused := range [][2]int{{1, 2}, {1, 1}, {3, 1}} {
				wantRefusal(t, link(refused[0], id(refused[1])), http.StatusUnprocessableEntity, "Validation Failed")
			}
			equal(t, c.related(w.issue), []int{2})
			equal(t, get[[]github.Issue](w, "issues/2/"+c.path)[0].GetNumber(), 3)
		})
	}
}

func TestABlockerInAnotherRepository(t *testing.T) {
	w := newWorld(t)
	blocker := w.createRepo(githubsim.RepoOptions{Name: "billing"}).OpenIssue("reporter", "Round down", "")
	hidden := w.createRepo(githubsim.RepoOptions{Owner: "rival", Name: "plans", Private: true}).OpenIssue("reporter",
		"Expand", "")

	type repo struct{ Name string }
	type issue struct{ Title string }
	type payload struct {
		Action       string
		Repository   repo
		Blocked      issue `json:"blocked_issue"`
		Blocking     issue `json:"blocking_issue"`
		BlockingRepo repo  `json:"blocking_issue_repo"`
	}
	var got payload
	check(t, json.Unmarshal(w.issue.BlockBy("maintainer", blocker).Payload, &got))
	equal(t, got, payload{"blocked_by_added", repo{name}, issue{w.issue.Title()}, issue{"Round down"}, repo{"billing"}})
	equal(t, w.eventsOf(func() { blocker.BlockBy("maintainer", w.issue) }), nil)

	w.issue.BlockBy("maintainer", hidden)
	listed := get[[]github.Issue](w, "issues/1/dependencies/blocked_by")
	equal(t, len(listed), 1)
	equal(t, listed[0].GetRepositoryURL(), w.APIURL+"/repos/acme/billing")

	events := w.eventsOf(func() { w.issue.Unblock("maintainer", blocker) })
	equal(t, events, []string{"issue_dependencies/blocked_by_removed", "issue_dependencies/blocking_removed"})
	equal(t, len(get[[]github.Issue](w, "issues/1/dependencies/blocked_by")), 0)
}
