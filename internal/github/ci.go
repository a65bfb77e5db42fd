package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/text/collect"
)

type workflowRun struct {
	ID         int64
	Workflow   int64 `json:"workflow_id"`
	Event      string
	Name       string
	Status     string
	Conclusion string
	Attempt    int       `json:"run_attempt"`
	Suite      int64     `json:"check_suite_id"`
	CreatedAt  time.Time `json:"created_at"`
}

// describe gives a check what it has from its workflow.
func (w workflowRun) describe(c ci.Check) ci.Check {
	c.App, c.Definition, c.Started = "github-actions", w.Workflow, w.CreatedAt
	c.ForCommit = w.Event == "push" || w.Event == "pull_request"
	return c
}

// A status does not say whose it is, but its name starts with that: "ci/circleci: test", "buildkite/shop".
var statusService = regexp.MustCompile(`^((ci|continuous-integration)/)?[^/: ]*`)

// CI reads a commit's check runs, workflow runs and statuses, and leaves out Colony's own.
func (a *App) CI(ctx context.Context, repo run.Repo, sha string) (ci.Checks, error) {
	checkRuns, err := a.checkRuns(ctx, repo, sha, "")
	if err != nil {
		return nil, err
	}
	workflows, err := list[workflowRun](ctx, a.in(repo, "/actions/runs?head_sha=%s", sha).itemsIn("workflow_runs"))
	if err != nil && !IsGone(err) { // a server can have no Actions at all
		return nil, wrap(err, "listing workflow runs")
	}
	statuses, err := list[*gh.RepoStatus](ctx, a.in(repo, "/commits/%s/status", url.PathEscape(sha)).itemsIn("statuses"))
	if err != nil {
		return nil, wrap(err, "listing statuses")
	}

	checkRuns = slices.DeleteFunc(checkRuns, func(c *gh.CheckRun) bool { return c.GetApp().GetID() == a.config.AppID })
	checks := fromCheckRuns(newest(checkRuns, workflows))
	for _, s := range statuses {
		checks = append(checks, ci.Check{
			Kind: ci.StatusCheck, ID: s.GetID(), Name: s.GetContext(), State: stateOf(s.GetState()),
			Summary: s.GetDescription(), Started: s.GetCreatedAt().Time,
			App: "status " + statusService.FindString(s.GetContext()),
		})
	}
	// A run that a newer one for the same commit cancelled says nothing.
	all := slices.Clone(checks)
	checks = slices.DeleteFunc(checks, func(c ci.Check) bool {
		return c.Aborted && slices.ContainsFunc(all, func(twin ci.Check) bool {
			return twin.Is(c) && !twin.Aborted && twin.State != ci.Skipped
		})
	})
	slices.SortFunc(checks, func(a, b ci.Check) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return checks, nil
}

// newest leaves out each run, and its jobs, that a later one of the same workflow and event has replaced.
// Every run has a check suite of its own, and GitHub drops old results only within a suite.
func newest(checkRuns []*gh.CheckRun, workflows []workflowRun) ([]*gh.CheckRun, []workflowRun) {
	var kept []workflowRun
	for _, w := range workflows {
		replaces := func(o workflowRun) bool { // one that was skipped, as for a new label, leaves the results standing
			return o.Workflow == w.Workflow && o.Event == w.Event && o.ID > w.ID && o.Conclusion != "skipped"
		}
		if slices.ContainsFunc(workflows, replaces) {
			checkRuns = slices.DeleteFunc(checkRuns, func(c *gh.CheckRun) bool { return c.GetCheckSuite().GetID() == w.Suite })
		} else {
			kept = append(kept, w)
		}
	}
	return checkRuns, kept
}

func fromCheckRuns(checkRuns []*gh.CheckRun, workflows []workflowRun) (checks ci.Checks) {
	for _, c := range checkRuns {
		output := c.GetOutput()
		check := ci.Check{
			Kind: ci.AppCheck, ID: c.GetID(), Name: c.GetName(),
			State: stateOf(c.GetConclusion()), Aborted: c.GetConclusion() == "cancelled",
			Summary: strings.TrimSpace(output.GetTitle() + "\n" + output.GetSummary() + "\n" + output.GetText()),
			App:     c.GetApp().GetSlug(), Started: c.GetStartedAt().Time,
		}
		suite := c.GetCheckSuite().GetID()
		if i := slices.IndexFunc(workflows, func(w workflowRun) bool { return w.Suite == suite }); i >= 0 {
			w := workflows[i]
			check.Kind, check.Workflow, check.Attempt, check.Finished = ci.JobCheck, w.ID, w.Attempt, w.Status == "completed"
			check = w.describe(check)
		}
		checks = append(checks, check)
	}
	// A workflow stands for itself while it may have jobs to come, or if it never got as far as having any.
	for _, w := range workflows {
		jobs := collect.Filter(checks, func(c ci.Check) bool { return c.Workflow == w.ID })
		state := stateOf(w.Conclusion)
		if (len(jobs) == 0 && state != ci.Passed) || (state == ci.Pending && len(jobs.In(ci.Pending)) == 0) {
			checks = append(checks, w.describe(ci.Check{
				Kind: ci.WorkflowCheck, ID: w.ID, Name: w.Name,
				State: state, Aborted: w.Conclusion == "cancelled", Summary: w.Conclusion,
			}))
		}
	}
	return checks
}

// stateOf reads a conclusion, or a status's state. Whatever it does not know is not a pass.
func stateOf(conclusion string) ci.State {
	switch conclusion {
	case "", "pending":
		return ci.Pending
	case "success":
		return ci.Passed
	case "neutral", "skipped":
		return ci.Skipped
	case "action_required":
		return ci.Unapproved
	}
	return ci.Failed
}

func (a *App) checkRuns(ctx context.Context, repo run.Repo, sha, query string) ([]*gh.CheckRun, error) {
	runs := a.in(repo, "/commits/%s/check-runs%s", url.PathEscape(sha), query).itemsIn("check_runs")
	found, err := list[*gh.CheckRun](ctx, runs)
	return found, wrap(err, "listing check runs")
}

// RerunFailedJobs starts a workflow run's next attempt.
func (a *App) RerunFailedJobs(ctx context.Context, repo run.Repo, workflow int64) error {
	err := a.in(repo, "/actions/runs/%d/rerun-failed-jobs", workflow).write(ctx, http.MethodPost, nil)
	return wrap(err, "running the failed jobs again")
}
