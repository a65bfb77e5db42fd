package github_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

// A tour makes every request that Colony can, with app.yml's permissions, and causes every event that it reads.
// Each request and reply is held to one site's description, and what the site lacks answers 404.
type tour struct {
	world
	*testing.T
	config  github.Config
	lacks   []string
	callers callers
}

func takeTour(t *testing.T, site conformance.Site) *tour {
	t.Helper()
	checker := site.Checker(t)
	w := &tour{T: t, lacks: checker.Lacks()}
	w.hub = startHub(t, githubsim.Options{
		Permissions: githubsim.Permissions(github.AppManifest().Permissions), Without: w.lacks, Observe: checker.Observe(t),
	})
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	w.hub.SetWebhookURL(receiver.URL)
	w.config = github.Config{
		URL: w.hub.URL, APIURL: w.hub.APIURL, AppID: w.hub.AppID, PrivateKey: w.hub.PrivateKey, Transport: &w.callers,
	}
	w.app = must(github.NewApp(w.config))
	w.sim = must(w.hub.CreateRepo(githubsim.RepoOptions{
		Name: "app", Files: githubsim.Files{".github/colony.yml": "label: own\n"},
	}))
	w.sim.Grant("maintainer", "write")
	w.repo = must(w.app.Find(t.Context(), w.sim.FullName()))
	w.issue = w.sim.OpenIssue("reporter", "Round down", "Please.")

	w.repository()
	w.issues()
	w.relations()
	pull := w.pullRequest()
	w.reviews(pull)
	w.ci(pull)
	w.merge(pull)
	w.signIn()
	must(w.app.Redeliver(t.Context(), time.Time{}))
	w.sim.Rename("shop")
	w.register()
	return w
}

func (w *tour) repository() {
	ctx, app, repo := w.Context(), w.app, w.repo
	must(app.Author(ctx, repo))
	must(app.Installations(ctx))
	must(app.Repos(ctx, repo.Installation))
	must(app.DefaultBranch(ctx, repo))
	must(app.Settings(ctx, repo))
	must(app.CanWrite(ctx, repo, "maintainer"))
	must(app.Submodule(ctx, repo, vcs.Submodule{URL: "../app"}, workspace.Reach{}))
	w.sim.AddPushRules("release", githubsim.PushRules{NoCreation: true})
	must(app.PushRules(ctx, repo, "release"))
	_, revoke, err := app.SiblingToken(ctx, repo, []string{repo.String()})
	w.check(err)
	w.check(revoke())
}

func (w *tour) issues() {
	ctx, app, repo, number := w.Context(), w.app, w.repo, w.issue.Number
	w.check(app.EnsureLabels(ctx, repo, github.Labels{{Name: "colony", Color: "ff0000"}}))
	w.issue.Label("maintainer", "colony")
	must(app.SweepLabelled(ctx, repo, "colony"))
	w.issue.Unlabel("maintainer", "colony")
	w.check(app.AddLabel(ctx, repo, number, "colony/working"))
	w.check(app.RemoveLabel(ctx, repo, number, "colony/working"))
	w.check(app.DeleteLabel(ctx, repo, "colony/working"))
	w.check(app.Assign(ctx, repo, number, "maintainer"))

	w.issue.Comment("maintainer", "/colony build")
	asked := must(app.Comments(ctx, repo, number))[0].ID
	w.check(app.React(ctx, repo, run.Notice{ReactTo: asked, Reaction: "eyes"}))
	must(w.issue.EditComment("maintainer", asked, "Round up."))
	w.check(app.EditComment(ctx, repo, must(app.CreateComment(ctx, repo, number, "Working.")), "Done."))
	must(app.CommentEdited(ctx, repo, must(app.Sweep(ctx, repo, time.Time{}))[0].Signals[0].NodeID))

	w.issue.Edit("reporter", "Round up", "Now.")
	must(app.EditedSince(ctx, repo, number, time.Time{}))
	_, _, err := app.LastEdits(ctx, repo, number)
	w.check(err)
	w.check(app.CloseIssue(ctx, repo, number))
	must(app.Closing(ctx, repo, number))
	w.issue.Reopen("maintainer")
	must(app.Issue(ctx, repo, number))
	must(app.RecentIssues(ctx, repo))
	must(app.OwnPulls(ctx, repo))
}

// relations are made where the site has them, and are no error where it does not.
func (w *tour) relations() {
	part := must(w.app.CreateIssue(w.Context(), w.repo, "Round a half", "One part."))
	for operation, relation := range map[string]github.Relation{
		"issues/add-sub-issue": github.SubIssues, "issues/add-blocked-by-dependency": github.BlockedBy,
	} {
		w.check(w.app.Relate(w.Context(), w.repo, w.issue.Number, relation, []int64{part.ID}))
		related := must(w.app.Related(w.Context(), w.repo, w.issue.Number, relation))
		if lacked := slices.Contains(w.lacks, operation); (len(related) == 0) != lacked {
			w.Errorf("after %s, which the site lacks: %t, the related issues are %+v", operation, lacked, related)
		}
	}
}

func (w *tour) pullRequest() github.Pull {
	ctx, app, repo := w.Context(), w.app, w.repo
	w.check(w.sim.EnableActions(githubsim.Workflow{Name: "CI", Jobs: []githubsim.Job{{Name: "test", Script: "false"}}}))
	base := must(w.sim.Resolve("main"))
	draft := must(w.sim.Commit("draft", "Round", githubsim.Files{"round.txt": "down\n"}))
	signed := must(app.Sign(ctx, repo, workspace.SignedCommit{
		Message: "Round", Parents: []string{base}, FromTree: w.treeOf(base), Tree: w.treeOf(draft),
		Files: []workspace.SignedFile{{Path: "round.txt", Mode: "100644", Content: []byte("down\n")}},
	}))
	w.check(app.MoveBranch(ctx, repo, "colony/1", base, true))
	w.check(app.MoveBranch(ctx, repo, "colony/1", signed, false))
	pull := must(app.CreatePull(ctx, repo, github.NewPull{Title: "Round", Head: "colony/1", Base: "main", Draft: true}))
	w.check(app.EditPull(ctx, repo, pull.Number, "Round down", "Fixes it."))
	w.check(app.MarkReady(ctx, repo, pull.Number, signed))
	must(w.sim.PushToPull("maintainer", pull.Number, "Round more", githubsim.Files{"more.txt": "up\n"}))
	must(app.PersonCommitted(ctx, repo, pull.Number, signed))
	return must(app.Pulls(ctx, repo, "colony/1"))[0]
}

func (w *tour) reviews(pull github.Pull) {
	ctx, app, repo := w.Context(), w.app, w.repo
	w.check(app.CreateReview(ctx, repo, pull.Number, github.NewReview{
		Commit: pull.Head.SHA, Body: "Fine.", Comments: []github.LineComment{{Path: "round.txt", Line: 1, Body: "Short."}},
	}))
	thread := must(app.Threads(ctx, repo, pull.Number))[0].ID
	must(w.sim.ReplyInThread("maintainer", pull.Number, thread, "Why?"))
	w.check(app.Reply(ctx, repo, pull.Number, thread, "It says little."))
	w.check(app.React(ctx, repo, run.Notice{ReactTo: thread, Inline: true, Reaction: "eyes"}))
	must(w.sim.ResolveThread("maintainer", pull.Number, thread))
	must(w.sim.Review("maintainer", pull.Number, "REQUEST_CHANGES", "Round up."))
	must(w.sim.Review("maintainer", pull.Number, "APPROVE", ""))
	must(w.sim.Issue(pull.Number)).Comment("maintainer", "/colony status")
	must(app.Attachments(ctx, repo, pull.Number))
	must(app.Sweep(ctx, repo, time.Time{}))
}

func (w *tour) ci(pull github.Pull) {
	ctx, app, repo, head := w.Context(), w.app, w.repo, pull.Head.SHA
	w.check(w.sim.RunCI())
	job := must(app.CI(ctx, repo, head))[0]
	w.check(must(app.JobLog(ctx, repo, job.ID)).Close())
	must(app.Annotations(ctx, repo, job.ID))
	w.check(app.RerunFailedJobs(ctx, repo, job.Workflow))
	w.check(w.sim.ReportStatus(head, "deploy", "success", "Done"))
	w.check(app.EnsureCheck(ctx, repo, github.Check{
		Pull: pull.Number, Commit: head, Conclusion: github.Failure, Title: "No", Summary: "Red.", Button: true,
		Details: "https://colony.example/runs/1", Annotations: []github.Annotation{{Path: "a", Line: 1, Message: "Short."}},
	}))
	must(w.sim.ClickCheckAction("maintainer", w.sim.CheckRuns()[0].ID, "fix-ci"))
}

func (w *tour) merge(pull github.Pull) {
	ctx, app, repo := w.Context(), w.app, w.repo
	before := must(w.sim.Resolve("main"))
	w.sim.SetRules("main", githubsim.Rules{MergeQueue: true})
	facts := must(app.PullFacts(ctx, repo, pull.Number))
	must(app.PullStatus(ctx, repo, facts, true))
	w.check(app.Enqueue(ctx, repo, facts))
	w.check(app.Dequeue(ctx, repo, pull.Number))
	w.sim.SetRules("main", githubsim.Rules{})
	w.check(app.Merge(ctx, repo, facts, "squash"))
	w.check(app.DeleteBranch(ctx, repo, facts.Branch, facts.Head))
	must(w.sim.Revert("maintainer", must(w.sim.Resolve("main"))))
	must(app.PushedSince(ctx, repo, "main", before))
}

func (w *tour) signIn() {
	callback, verifier := w.hub.URL+"/back", "a-verifier"
	w.hub.SetCallbackURL(callback)
	in := github.SignIn{Config: w.config, ClientID: w.hub.ClientID, ClientSecret: w.hub.ClientSecret}
	back, err := http.Get(in.Page(callback, "a-state", verifier) + "&login=maintainer")
	w.check(err)
	defer back.Body.Close()
	token := must(in.Finish(w.Context(), callback, back.Request.URL.Query().Get("code"), verifier))
	must(in.Person(w.Context(), token))
}

var draftField = regexp.MustCompile(`name="draft" value="(\w+)"`)

func (w *tour) register() {
	post := func(path string, form url.Values) string {
		page, err := http.PostForm(w.hub.URL+path, form)
		w.check(err)
		defer page.Body.Close()
		return string(must(io.ReadAll(page.Body)))
	}
	manifest := github.AppManifest()
	manifest.URL = "https://colony.example"
	page := post("/settings/apps/new", url.Values{"manifest": {string(must(json.Marshal(manifest)))}})
	draft := draftField.FindStringSubmatch(page)
	if draft == nil {
		w.Fatalf("app.yml is refused: %s", page)
	}
	post("/settings/apps", url.Values{"draft": {draft[1]}})
	must(github.Convert(w.Context(), w.config, draft[1]))
}

func (w *tour) treeOf(commit string) string {
	return strings.TrimSpace(string(must(exec.Command("git", "-C", w.sim.GitDir, "rev-parse", commit+"^{tree}").Output())))
}

func (w *tour) check(err error) {
	w.Helper()
	check(w.T, err)
}
