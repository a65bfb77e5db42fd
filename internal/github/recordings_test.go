package github_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
)

// replay answers as github.com did in a scenario, and with 404 to what was not recorded.
// A list that was not recorded, and is named in empty, has nothing in it.
func replay(t *testing.T, scenario string, empty ...string) (*github.App, []conformance.Recording) {
	t.Helper()
	recordings := conformance.Recordings(t)[scenario]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(recordings, func(recorded conformance.Recording) bool {
			return recorded.Method == r.Method && resource(must(url.Parse(recorded.Path))) == resource(r.URL)
		})
		switch {
		case i >= 0:
			here := strings.NewReplacer("https://api.github.com", "http://"+r.Host)
			w.Header().Set("Link", here.Replace(recordings[i].Headers.Link))
			w.Header().Set("Location", here.Replace(recordings[i].Headers.Location))
			w.WriteHeader(recordings[i].Status)
			_, _ = w.Write(recordings[i].Response)
		case slices.Contains(empty, path.Base(r.URL.Path)):
			_, _ = w.Write([]byte("null"))
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return must(github.NewApp(github.Config{URL: server.URL, APIURL: server.URL, Token: "made-up"})), recordings
}

// resource tells one request from another. A later page was recorded under its repository's ID.
func resource(u *url.URL) string {
	if page := cmp.Or(u.Query().Get("page"), "1"); page != "1" {
		return path.Base(u.Path) + " " + page
	}
	return u.Path
}

func recordedRepo(name string) run.Repo {
	return run.Repo{Owner: conformance.RecordedOwner, Name: name}
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestARecordedRepository(t *testing.T) {
	app, recordings := replay(t, "get-repository")
	recorded := gjson.ParseBytes(recordings[0].Response)
	want := recordedRepo("hello-world")
	want.ID = recorded.Get("id").Int()
	expect(t, "the repository", must(app.Find(t.Context(), want.String())), want)
	expect(t, "its default branch", must(app.DefaultBranch(t.Context(), want)), recorded.Get("default_branch").Str)
}

func TestARecordedRename(t *testing.T) {
	app, _ := replay(t, "rename-repository")
	found := must(app.Find(t.Context(), recordedRepo("rename-repository").String()))
	expect(t, "the name", found.Name, "rename-repository-newname")
}

func TestRecordedPagesOfIssues(t *testing.T) {
	app, recordings := replay(t, "paginate-issues")
	var recorded []gjson.Result
	for _, page := range recordings {
		recorded = append(recorded, gjson.ParseBytes(page.Response).Array()...)
	}
	issues := must(app.RecentIssues(t.Context(), recordedRepo("paginate-issues")))
	if len(issues) != len(recorded) || len(recordings) < 2 {
		t.Fatalf("got %d of the %d issues on %d pages", len(issues), len(recorded), len(recordings))
	}
	for i, issue := range issues {
		expectIssue(t, issue, recorded[i], "paginate-issues")
	}
}

func TestARecordedNewIssueAndItsLabels(t *testing.T) {
	app, recordings := replay(t, "add-labels-to-issue")
	repo := recordedRepo("add-labels-to-issue")
	issue := must(app.CreateIssue(t.Context(), repo, "Any", ""))
	expectIssue(t, issue, gjson.ParseBytes(recordings[0].Response), repo.Name)
	check(t, app.AddLabel(t.Context(), repo, issue.Number, "any"))
}

func expectIssue(t *testing.T, got github.Issue, recorded gjson.Result, repo string) {
	t.Helper()
	expect(t, "the ID", got.ID, recorded.Get("id").Int())
	expect(t, "the number", int64(got.Number), recorded.Get("number").Int())
	expect(t, "the title", got.Title, recorded.Get("title").Str)
	expect(t, "the author", got.User.Login, recorded.Get("user.login").Str)
	expect(t, "the comments", int64(got.Comments), recorded.Get("comments").Int())
	expect(t, "the last change", got.UpdatedAt, recorded.Get("updated_at").Time())
	expect(t, "the repository", got.RepoName(), recordedRepo(repo).String())
	expect(t, "open", got.Open(), true)
}

func TestRecordedStatuses(t *testing.T) {
	app, recordings := replay(t, "create-status", "check-runs")
	combined := gjson.ParseBytes(recordings[len(recordings)-1].Response)
	checks := must(app.CI(t.Context(), recordedRepo("create-status"), combined.Get("sha").Str))
	statuses := combined.Get("statuses").Array()
	if len(checks) != 2 || len(statuses) != 2 {
		t.Fatalf("got %+v from %s", checks, statuses)
	}
	for i, state := range []ci.State{ci.Failed, ci.Passed} {
		expect(t, "the state", checks[i].State, state)
		expect(t, "the name", checks[i].Name, statuses[i].Get("context").Str)
		expect(t, "the summary", checks[i].Summary, statuses[i].Get("description").Str)
	}
}

// GitHub names the field and gives no message.
func TestARecordedRefusalSaysWhatIsWrong(t *testing.T) {
	app, _ := replay(t, "errors", "labels")
	err := app.EnsureLabels(t.Context(), recordedRepo("errors"), github.Labels{{Name: "foo", Color: "invalid"}})
	if err == nil || !strings.HasSuffix(err.Error(), "422: Validation Failed (Label color: invalid)") {
		t.Errorf("got %v", err)
	}
}
