package githubsim_test

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestRepositoryBreaksGoGitHub(t *testing.T) {
	w := newWorld(t)
	_, _, err := w.api.Repositories.Get(t.Context(), owner, name)
	if err == nil || !strings.Contains(err.Error(), "custom_properties") {
		t.Errorf("got %v, want a failure to decode custom_properties", err)
	}
}

func TestContents(t *testing.T) {
	w := newWorld(t)
	settings := strings.Repeat("label: colony\n", 10)
	w.commit("topic", githubsim.Files{".github/colony.yml": settings})
	w.createRepo(githubsim.RepoOptions{Name: "empty"})
	topic := &github.RepositoryContentGetOptions{Ref: "topic"}

	file, _, _, err := w.api.Repositories.GetContents(t.Context(), owner, name, ".github/colony.yml", topic)
	check(t, err)
	content, err := file.GetContent()
	check(t, err)
	equal(t, content, settings)

	for dir, first := range map[string]string{"": "dir .github", ".github": "file .github/colony.yml"} {
		_, entries, _, err := w.api.Repositories.GetContents(t.Context(), owner, name, dir, topic)
		check(t, err)
		equal(t, entries[0].GetType()+" "+entries[0].GetPath(), first)
	}
	for _, repo := range []string{name, "empty", ".github"} {
		wantRefusal(t, w.send(http.MethodGet, repo+"/contents/.github/colony.yml", nil), http.StatusNotFound, "")
	}
}

func TestRolesMapToPermissions(t *testing.T) {
	w := newWorld(t)
	w.repo.Grant("maintainer", "maintain")
	w.repo.Grant("triager", "triage")
	w.repo.Grant("admin", "admin")
	for login, want := range map[string]string{
		"Maintainer": "write", "triager": "read", "admin": "admin", "outsider": "read",
	} {
		level, _, err := w.api.Repositories.GetPermissionLevel(t.Context(), owner, name, login)
		check(t, err)
		equal(t, level.GetPermission(), want)
	}
}

func TestListsArePaged(t *testing.T) {
	w := newWorld(t)
	w.SetWebhookURL("")
	for i := range 101 {
		w.issue.Comment("reporter", strconv.Itoa(i))
	}
	for perPage, want := range map[int][]int{0: {30, 30, 30, 11}, 500: {100, 1}} {
		var sizes []int
		opts := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: perPage, Page: 1}}
		for opts.Page != 0 {
			page, resp, err := w.api.Issues.ListComments(t.Context(), owner, name, 1, opts)
			check(t, err)
			sizes, opts.Page = append(sizes, len(page)), resp.NextPage
		}
		equal(t, sizes, want)
	}
}

func TestComments(t *testing.T) {
	w := newWorld(t)
	wantRefusal(t, w.comment(" "), http.StatusUnprocessableEntity, "blank")
	wantRefusal(t, w.comment(strings.Repeat("x", 65537)), http.StatusUnprocessableEntity, "too long")
	check(t, w.comment(strings.Repeat("é", 65536)))
	id := w.issue.Comments()[0].ID

	edit := func() error {
		_, _, err := w.api.Issues.EditComment(t.Context(), owner, name, id, &github.IssueComment{Body: new("Done")})
		return err
	}
	check(t, edit())
	for _, status := range []int{http.StatusCreated, http.StatusOK} {
		_, resp, err := w.api.Reactions.CreateIssueCommentReaction(t.Context(), owner, name, id, "eyes")
		check(t, err)
		equal(t, resp.StatusCode, status)
	}
	equal(t, w.issue.Comments(),
		[]githubsim.Comment{{ID: id, Author: "colony[bot]", Body: "Done", Reactions: []string{"eyes"}, Edits: 1}})

	_, err := w.issue.DeleteComment(id)
	check(t, err)
	wantRefusal(t, edit(), http.StatusNotFound, "Not Found")
}

func TestLabels(t *testing.T) {
	w := newWorld(t)
	w.issue.Label("maintainer", "Colony")
	_, _, err := w.api.Issues.AddLabelsToIssue(t.Context(), owner, name, 1, []string{"colony", "colony/working"})
	check(t, err)
	equal(t, w.issue.Labels(), []string{"Colony", "colony/working"})

	working := "shop/issues/1/labels/" + url.PathEscape("colony/working")
	check(t, w.send(http.MethodDelete, working, nil))
	wantRefusal(t, w.send(http.MethodDelete, working, nil), http.StatusNotFound, "Label does not exist")
	equal(t, w.issue.Labels(), []string{"Colony"})
}

func TestCheckRuns(t *testing.T) {
	w := newWorld(t)
	sha := w.commit("colony/1-list", githubsim.Files{"a.txt": "a\n"})
	output := func(summary string, annotations int) *github.CheckRunOutput {
		note := &github.CheckRunAnnotation{
			Path: new("a.txt"), StartLine: new(1), EndLine: new(1), AnnotationLevel: new("notice"), Message: new("Note"),
		}
		return &github.CheckRunOutput{
			Title: new("GO"), Summary: &summary, Annotations: slices.Repeat([]*github.CheckRunAnnotation{note}, annotations),
		}
	}
	for message, opts := range map[string]github.CreateCheckRunOptions{
		"No commit found": {Name: "Colony", HeadSHA: strings.Repeat("1", 40)},
		"conclusion":      {Name: "Colony", HeadSHA: sha, Status: new("completed")},
		"No more than 50": {Name: "Colony", HeadSHA: sha, Output: output("Fine", 51)},
		"bytesize":        {Name: "Colony", HeadSHA: sha, Output: output(strings.Repeat("é", 40000), 0)},
	} {
		_, _, err := w.api.Checks.CreateCheckRun(t.Context(), owner, name, opts)
		wantRefusal(t, err, http.StatusUnprocessableEntity, message)
	}

	var latest int64
	for _, checkName := range []string{"Lint", "Colony", "Colony"} {
		run, _, err := w.api.Checks.CreateCheckRun(t.Context(), owner, name,
			github.CreateCheckRunOptions{Name: checkName, HeadSHA: sha, Output: output("Fine", 50)})
		check(t, err)
		latest = run.GetID()
	}
	equal(t, len(w.repo.CheckRuns()[2].Annotations), 50)

	list, _, err := w.api.Checks.ListCheckRunsForRef(t.Context(), owner, name, "colony/1-list",
		&github.ListCheckRunsOptions{CheckName: new("Colony")})
	check(t, err)
	equal(t, list.GetTotal(), 1)
	equal(t, list.CheckRuns[0].GetID(), latest)
}

func TestRequestsAreLogged(t *testing.T) {
	w := newWorld(t)
	check(t, w.comment("Hello"))
	wantRefusal(t, w.comment(""), http.StatusUnprocessableEntity, "")
	wantRefusal(t, w.send(http.MethodGet, "shop/stargazers", nil), http.StatusNotFound, "")

	log, id := w.untimedRequests(), w.repo.InstallationID
	equal(t, log[0].Wrote, false) // the token
	equal(t, log[1:], []githubsim.Request{
		{
			Method: "POST", Path: "/repos/acme/shop/issues/1/comments", Operation: "issues/create-comment", Status: 201,
			Wrote: true, Installation: id,
		},
		{
			Method: "POST", Path: "/repos/acme/shop/issues/1/comments", Operation: "issues/create-comment",
			Status: 422, Installation: id,
		},
		{Method: "GET", Path: "/repos/acme/shop/stargazers", Status: 404, Installation: id},
	})
	equal(t, log[3].Unknown(), true)
}
