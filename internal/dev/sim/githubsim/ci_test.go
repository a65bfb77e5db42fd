package githubsim_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func (w *world) checksOf(ref string) []*github.CheckRun {
	return get[github.ListCheckRunsResults](w, "commits/"+ref+"/check-runs").CheckRuns
}

type workflowRun struct {
	ID                 int64
	Suite              int64 `json:"check_suite_id"`
	Attempt            int   `json:"run_attempt"`
	Status, Conclusion string
}

func (w *world) runsOf(sha string) []workflowRun {
	return get[struct {
		Runs []workflowRun `json:"workflow_runs"`
	}](w, "actions/runs?head_sha="+sha).Runs
}

func TestFailedJobsAreRunAgain(t *testing.T) {
	w := newWorld(t)
	check(t, w.repo.EnableActions(githubsim.Workflow{Name: "CI", Jobs: []githubsim.Job{
		{Name: "steady", Script: "grep -q item list.txt"},
		{Name: "flaky", Script: `test "$GITHUB_RUN_ATTEMPT" = 2`},
	}}))
	head := w.git("rev-parse", "main")
	want := w.runsOf(head)[0]
	equal(t, want, workflowRun{ID: want.ID, Suite: want.Suite, Attempt: 1, Status: "queued"})
	rerun := fmt.Sprintf("shop/actions/runs/%d/rerun-failed-jobs", want.ID)
	wantRefusal(t, w.send(http.MethodPost, rerun, nil), http.StatusForbidden, "already running")

	equal(t, w.eventsOf(func() { check(t, w.repo.RunCI()) }),
		[]string{"check_run/completed", "check_run/completed", "workflow_run/completed"})
	equal(t, w.runsOf(head)[0].Conclusion, "failure")
	failed := w.checksOf("main")[0]
	equal(t, []string{failed.GetName(), failed.GetConclusion(), failed.GetApp().GetSlug()},
		[]string{"flaky", "failure", "github-actions"})
	equal(t, failed.GetCheckSuite().GetID(), want.Suite)

	check(t, w.send(http.MethodPost, rerun, nil))
	check(t, w.repo.RunCI())
	want.Attempt, want.Status, want.Conclusion = 2, "completed", "success"
	equal(t, w.runsOf(head), []workflowRun{want})
	checks := w.checksOf("main")
	equal(t, len(checks), 2)
	equal(t, checks[0].GetID() > failed.GetID(), true)
	equal(t, len(w.repo.CheckRuns()), 0)
}

func TestJobLog(t *testing.T) {
	w := newWorld(t)
	check(t, w.repo.EnableActions(githubsim.Workflow{
		Name: "CI", Jobs: []githubsim.Job{{Name: "test", Script: "echo out; printf e >&2; printf rr; exit 3"}},
	}))
	job := w.checksOf("main")[0].GetID()
	route := fmt.Sprintf("shop/actions/jobs/%d/logs", job)
	wantRefusal(t, w.send(http.MethodGet, route, nil), http.StatusNotFound, "")
	check(t, w.repo.RunCI())

	link, _, err := w.api.Actions.GetWorkflowJobLogs(t.Context(), owner, name, job, 0)
	check(t, err)
	_, log := download(t, link.String(), "")
	plain := regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z `).ReplaceAllString(log, "> ")
	for _, part := range []string{
		"\uFEFF> Current runner version",
		"\n> ##[group]Run echo out;",
		"\n> ##[endgroup]\n> out\n> err\n> ##[error]Process completed with exit code 3.\n> Post job cleanup.\n",
	} {
		if !strings.Contains(plain, part) {
			t.Errorf("want %q in:\n%s", part, log)
		}
	}
	status, _ := download(t, link.String(), "token "+w.token(nil))
	equal(t, status, http.StatusBadRequest)

	w.repo.ExpireLogs()
	wantRefusal(t, w.send(http.MethodGet, route, nil), http.StatusGone, "")
}

func TestRunOfAForkAwaitsApproval(t *testing.T) {
	w := newWorld(t)
	check(t,
		w.repo.EnableActions(githubsim.Workflow{
			Name: "CI", NeedsApproval: true, Jobs: []githubsim.Job{{Name: "test", Script: "test -f a.txt"}},
		}))
	head := w.contribute(githubsim.PullOptions{Fork: true, Files: githubsim.Files{"a.txt": "a\n"}}).HeadSHA
	check(t, w.repo.RunCI())
	equal(t, w.runsOf(head)[0].Conclusion, "action_required")
	equal(t, len(w.checksOf(head)), 0)

}

func TestOtherCI(t *testing.T) {
	w := newWorld(t)
	sha := w.git("rev-parse", "main")
	note := githubsim.Annotation{Path: "list.txt", StartLine: 1, EndLine: 1, Level: "failure", Message: "Repeated"}
	equal(t, w.eventsOf(func() {
		check(t, w.repo.ReportCheck(sha, githubsim.CheckRun{Name: "lint", Status: "in_progress"}))
		check(t, w.repo.ReportCheck(sha,
			githubsim.CheckRun{Name: "lint", Conclusion: "failure", Annotations: []githubsim.Annotation{note}}))
	}), []string{"check_run/created", "check_run/completed"})
	id := w.checksOf("main")[0].GetID()
	equal(t, get[[]githubsim.Annotation](w, fmt.Sprintf("check-runs/%d/annotations", id)), []githubsim.Annotation{note})

	combined := func() string { return get[struct{ State string }](w, "commits/main/status").State }
	equal(t, combined(), "pending")
	for _, step := range []struct{ context, state, want string }{
		{"build", "success", "success"}, {"deploy", "pending", "pending"}, {"deploy", "error", "failure"},
		{"deploy", "success", "success"},
	} {
		equal(t, w.eventsOf(func() { check(t, w.repo.ReportStatus(sha, step.context, step.state, "")) }), []string{"status/"})
		equal(t, combined(), step.want)
	}
}

func TestCheckButtons(t *testing.T) {
	w := newWorld(t)
	create := func(buttons ...*github.CheckRunAction) error {
		return w.send(http.MethodPost, "shop/check-runs",
			github.CreateCheckRunOptions{Name: "Colony", HeadSHA: w.git("rev-parse", "main"), Actions: buttons})
	}
	fix := &github.CheckRunAction{Label: "Fix CI", Description: "Have Colony fix it", Identifier: "fix-ci"}
	wantRefusal(t, create(fix, fix, fix, fix), http.StatusUnprocessableEntity, "No more than 3")
	wantRefusal(t, create(&github.CheckRunAction{Label: strings.Repeat("x", 21), Description: "Long", Identifier: "long"}),
		http.StatusUnprocessableEntity, "actions")
	check(t, create(fix))

	id := w.repo.CheckRuns()[0].ID
	d, err := w.repo.ClickCheckAction("maintainer", id, "fix-ci")
	check(t, err)
	event := parse[*github.CheckRunEvent](t, d)
	equal(t, []string{d.Action, event.RequestedAction.Identifier, event.Sender.GetLogin()},
		[]string{"requested_action", "fix-ci", "maintainer"})
	_, err = w.repo.ClickCheckAction("maintainer", id, "merge")
	wantError(t, err, "no button")
}
