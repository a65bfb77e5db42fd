package githubsim_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestPullRequestRefusals(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	w.commit("other", githubsim.Files{"b.txt": "b\n"})
	for message, pull := range map[string]github.NewPullRequest{
		"A pull request already exists for acme:topic.": {Title: new("Again"), Head: new("acme:topic"), Base: new("main")},
		"No commits between topic and main":             {Title: new("Empty"), Head: new("main"), Base: new("topic")},
		"Field:head Code:invalid":                       {Title: new("Lost"), Head: new("missing"), Base: new("main")},
		"title is too long": {
			Title: new(strings.Repeat("x", 257)), Head: new("other"), Base: new("main"),
		},
		"body is too long": {
			Title: new("Long"), Body: new(strings.Repeat("x", 65537)), Head: new("other"), Base: new("main"),
		},
	} {
		wantRefusal(t, w.send(http.MethodPost, "shop/pulls", pull), http.StatusUnprocessableEntity, message)
	}
	equal(t, len(w.repo.PullRequests()), 1)
}

func TestDraftsCanBeUnsupported(t *testing.T) {
	w := newWorld(t)
	w.repo = w.createRepo(githubsim.RepoOptions{Name: "free", NoDrafts: true, Files: githubsim.Files{}})
	w.commit("topic", githubsim.Files{"a.txt": "a\n"})
	draft := github.NewPullRequest{Title: new("Draft"), Head: new("topic"), Base: new("main"), Draft: new(true)}
	wantRefusal(t, w.send(http.MethodPost, "free/pulls", draft), http.StatusUnprocessableEntity,
		"Draft pull requests are not supported")
}

func TestPullRequestsAreFound(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	count := func(query string) int {
		req, err := w.api.NewRequest(http.MethodGet, "repos/acme/shop/pulls?"+query, nil)
		check(t, err)
		var pulls []struct{}
		_, err = w.api.Do(t.Context(), req, &pulls)
		check(t, err)
		return len(pulls)
	}
	equal(t, count("head=acme:topic"), 1)
	equal(t, count("head=acme:other"), 0)
	equal(t, count("head=other"), 1) // no owner, no filter

	_, err := w.repo.ClosePullRequest("maintainer", 2)
	check(t, err)
	equal(t, count(""), 0)
	equal(t, count("state=all"), 1)

}

func TestReviews(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{
		"list.txt": strings.Repeat("item\n", 20) + "last\n", "a b.txt": "new\n", "é c.txt": "new\n",
	})
	review := func(event string, comments ...*github.DraftReviewComment) error {
		request := &github.PullRequestReviewRequest{Event: &event, Body: new("Review"), Comments: comments}
		_, _, err := w.api.PullRequests.CreateReview(t.Context(), owner, name, 2, request)
		return err
	}
	at := func(path string, line int) *github.DraftReviewComment {
		return &github.DraftReviewComment{Path: &path, Line: &line, Body: new("Here")}
	}
	leavesHunk := at("list.txt", 21)
	leavesHunk.StartLine = new(2)

	wantRefusal(t, review("APPROVE"), http.StatusUnprocessableEntity, "Can not approve your own pull request")
	wantRefusal(t, review("REQUEST_CHANGES"), http.StatusUnprocessableEntity, "Can not request changes")
	for _, outside := range []*github.DraftReviewComment{
		at("list.txt", 17), at("list.txt", 22), at("missing.txt", 1), leavesHunk,
	} {
		wantRefusal(t, review("COMMENT", at("list.txt", 21), outside), http.StatusUnprocessableEntity,
			"Line could not be resolved")
	}
	check(t, review("COMMENT", at("list.txt", 18), at("a b.txt", 1), at("é c.txt", 1)))

	pull := w.repo.PullRequests()[0]
	equal(t, pull.Reviews, []githubsim.Review{{
		Author: "colony[bot]", Body: "Review", Event: "COMMENT", CommitID: pull.HeadSHA,
		Comments: []githubsim.ReviewComment{
			{Path: "list.txt", Line: 18, Body: "Here"}, {Path: "a b.txt", Line: 1, Body: "Here"},
			{Path: "é c.txt", Line: 1, Body: "Here"},
		},
	}})

	check(t, review(""))
	wantRefusal(t, review("COMMENT"), http.StatusUnprocessableEntity, "one pending review")
}

func TestHandingOverADraft(t *testing.T) {
	w := newWorld(t)
	w.contribute(githubsim.PullOptions{Files: githubsim.Files{"a.txt": "a\n"}, Draft: true})
	w.repo.Grant("ada", "write")
	id := get[struct {
		ID string `json:"node_id"`
	}](w, "pulls/2").ID
	equal(t, w.eventsOf(func() {
		check(t, w.send(http.MethodPost, "shop/issues/2/assignees",
			github.IssueRequest{Assignees: &[]string{"ada", "stranger", "Ada"}}))
		w.graphQL(githubsim.GraphQLDocument("Ready"), `"id":"`+id+`"`)
	}), []string{"pull_request/assigned", "pull_request/ready_for_review"})
	equal(t, w.repo.PullRequests()[0].Assignees, []string{"ada"})
	equal(t, w.repo.PullRequests()[0].Draft, false)
}

func TestOnlyTheDefaultBranchClosesIssues(t *testing.T) {
	w := newWorld(t)
	check(t, w.repo.CreateBranch("release"))
	w.contribute(githubsim.PullOptions{Body: "Closes #1", Base: "release", Files: githubsim.Files{"a.txt": "a\n"}})
	w.did(w.repo.MergePullRequest("maintainer", 2))
	equal(t, w.issue.IsOpen(), true)
}
