package conformance_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/dev/sim/githubsim"
)

const owner, name = "acme", "shop"

// A world is a simulator with one issue, a branch, and clients for the App.
type world struct {
	*githubsim.Server
	repo     *githubsim.Repo
	head     string
	key      *ghinstallation.AppsTransport
	app, api *github.Client
}

func newWorld(t *testing.T, observe func(githubsim.Exchange)) world {
	s, err := githubsim.Start(t.TempDir(), githubsim.Options{Observe: observe})
	check(t, err)
	t.Cleanup(s.Close)
	repo, err := s.CreateRepo(githubsim.RepoOptions{Name: name, Files: githubsim.Files{"docs/a.md": "a\n"}})
	check(t, err)
	repo.OpenIssue("reporter", "Add b", "")
	head, err := repo.Commit("colony/1-add-b", "Add b", githubsim.Files{"b.md": "b\n"})
	check(t, err)

	app, err := ghinstallation.NewAppsTransport(http.DefaultTransport, s.AppID, s.PrivateKey)
	check(t, err)
	app.BaseURL = s.APIURL
	return world{
		s, repo, head, app, newClient(t, s, app),
		newClient(t, s, ghinstallation.NewFromAppsTransport(app, repo.InstallationID)),
	}
}

func newClient(t *testing.T, s *githubsim.Server, transport http.RoundTripper) *github.Client {
	c, err := github.NewClient(&http.Client{Transport: transport}).WithEnterpriseURLs(s.URL, s.URL)
	check(t, err)
	return c
}

func TestEveryRouteConforms(t *testing.T) {
	w := newWorld(t, conformance.Load(t).Observe(t))
	ctx, api := t.Context(), w.api
	ok := func(_ any, _ *github.Response, err error) {
		t.Helper()
		trap, isTypeError := errors.AsType[*json.UnmarshalTypeError](err)
		if err != nil && (!isTypeError || !strings.Contains(trap.Field, "custom_properties")) {
			t.Fatal(err)
		}
	}
	refused := func(_ any, resp *github.Response, _ error) {
		t.Helper()
		if resp.StatusCode/100 != 4 {
			t.Errorf("got %s, want a refusal", resp.Status)
		}
	}

	ok(w.app.Apps.Get(ctx, ""))
	ok(w.app.Apps.ListInstallations(ctx, nil))
	ok(w.app.Apps.FindRepositoryInstallation(ctx, owner, name))
	ok(api.Apps.ListRepos(ctx, nil))
	ok(api.Users.Get(ctx, w.Bot()))
	ok(api.Repositories.Get(ctx, owner, name))
	ok(api.Repositories.GetPermissionLevel(ctx, owner, name, "maintainer"))
	for _, path := range []string{"docs", "docs/a.md"} {
		_, _, _, err := api.Repositories.GetContents(ctx, owner, name, path, &github.RepositoryContentGetOptions{Ref: "main"})
		check(t, err)
	}

	comment, _, err := api.Issues.CreateComment(ctx, owner, name, 1, &github.IssueComment{Body: new("Working")})
	check(t, err)
	ok(api.Issues.EditComment(ctx, owner, name, comment.GetID(), &github.IssueComment{Body: new("Done")}))
	ok(api.Issues.ListComments(ctx, owner, name, 1,
		&github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: 100}}))
	ok(api.Reactions.CreateIssueCommentReaction(ctx, owner, name, comment.GetID(), "eyes"))
	ok(api.Reactions.CreateIssueCommentReaction(ctx, owner, name, comment.GetID(), "eyes"))
	ok(api.Issues.AddLabelsToIssue(ctx, owner, name, 1, []string{"colony", "colony/working"}))
	_, err = api.Issues.RemoveLabelForIssue(ctx, owner, name, 1, url.PathEscape("colony/working"))
	check(t, err)
	ok(api.Issues.Get(ctx, owner, name, 1))
	refused(api.Issues.Get(ctx, owner, name, 9))

	pull := &github.NewPullRequest{Title: new("Add b"), Head: new("colony/1-add-b"), Base: new("main"), Draft: new(true)}
	ok(api.PullRequests.Create(ctx, owner, name, pull))
	refused(api.PullRequests.Create(ctx, owner, name, pull))
	ok(api.Issues.AddLabelsToIssue(ctx, owner, name, 2, []string{"colony"}))
	ok(api.Issues.Get(ctx, owner, name, 2))
	ok(api.PullRequests.Get(ctx, owner, name, 2))
	ok(api.PullRequests.List(ctx, owner, name, &github.PullRequestListOptions{Head: "acme:colony/1-add-b", State: "all"}))
	inline := []*github.DraftReviewComment{{Path: new("b.md"), Line: new(1), Side: new("RIGHT"), Body: new("Short")}}
	ok(api.PullRequests.CreateReview(ctx, owner, name, 2,
		&github.PullRequestReviewRequest{Event: new("COMMENT"), CommitID: &w.head, Comments: inline}))
	refused(api.PullRequests.CreateReview(ctx, owner, name, 2, &github.PullRequestReviewRequest{Event: new("APPROVE")}))
	ok(api.PullRequests.ListReviews(ctx, owner, name, 2, nil))

	note := &github.CheckRunAnnotation{
		Path: new("b.md"), StartLine: new(1), EndLine: new(1), AnnotationLevel: new("notice"), Message: new("Short"),
	}
	buttons := []*github.CheckRunAction{{Label: "Fix CI", Description: "Have Colony fix it", Identifier: "fix-ci"}}
	output := &github.CheckRunOutput{
		Title: new("GO"), Summary: new("Fine"), Annotations: []*github.CheckRunAnnotation{note},
	}
	ok(api.Checks.CreateCheckRun(ctx, owner, name, github.CreateCheckRunOptions{
		Name: "Colony", HeadSHA: w.head, Conclusion: new("success"), Output: output, Actions: buttons,
	}))
	ok(api.Checks.ListCheckRunsForRef(ctx, owner, name, "colony/1-add-b",
		&github.ListCheckRunsOptions{CheckName: new("Colony")}))

	w.driveThreads(t)
	w.driveCI(t)
	w.driveGitData(t)
	w.driveMerges(t)
	w.driveBacklog(t)
	w.drivePolling(t)
	w.driveDeliveries(t)
	w.driveSetup(t)
	_, err = newClient(t, w.Server,
		ghinstallation.NewFromAppsTransport(w.key, w.repo.InstallationID)).Apps.RevokeInstallationToken(ctx)
	check(t, err)

	for _, operation := range slices.Concat(githubsim.Operations(), githubsim.GraphQLOperations()) {
		if !slices.ContainsFunc(w.Requests(),
			func(r githubsim.Request) bool { return r.Operation == operation && r.Status < http.StatusBadRequest }) {
			t.Errorf("%s was never called with success", operation)
		}
	}
}

func TestDeparturesAreCaught(t *testing.T) {
	checker := conformance.Load(t)
	var mu sync.Mutex
	var last githubsim.Exchange
	w := newWorld(t, func(e githubsim.Exchange) {
		mu.Lock()
		defer mu.Unlock()
		last = e
	})
	_, _, err := w.api.Checks.CreateCheckRun(t.Context(), owner, name, github.CreateCheckRunOptions{
		Name: "Colony", HeadSHA: w.head, Status: new("queued"),
		Output: &github.CheckRunOutput{Title: new("GO"), Summary: new("Fine"), Text: new("More")},
	})
	check(t, err)
	mu.Lock()
	defer mu.Unlock()
	check(t, checker.Check(last))

	replace := func(body *[]byte, from, to string) { *body = bytes.Replace(*body, []byte(from), []byte(to), 1) }
	for want, spoil := range map[string]func(*githubsim.Exchange){
		`property "head_sha" is missing`: func(e *githubsim.Exchange) {
			replace(&e.RequestBody, "head_sha", "external_id")
		},
		"not one of the allowed values": func(e *githubsim.Exchange) {
			replace(&e.RequestBody, "queued", "paused")
		},
		"not in the description: body.output.txt": func(e *githubsim.Exchange) { replace(&e.RequestBody, "text", "txt") },
		"not in the description: ?force":          func(e *githubsim.Exchange) { e.Query = url.Values{"force": {"1"}} },
		`property "annotations_count" is missing`: func(e *githubsim.Exchange) {
			replace(&e.ReplyBody, "annotations_count", "count")
		},
		"status is not supported": func(e *githubsim.Exchange) { e.Status = http.StatusOK },
		"not a route":             func(e *githubsim.Exchange) { e.Operation = "" },
	} {
		e := last
		spoil(&e)
		if err := checker.Check(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	injected := last
	injected.Injected, injected.ReplyBody = true, nil
	check(t, checker.Check(injected))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
