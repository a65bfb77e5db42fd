package githubsim

import "net/http"

var actionsRoutes = []route{
	{
		"GET /repos/{owner}/{repo}/actions/runs", "actions/list-workflow-runs-for-repo",
		needs(read, "actions"), listWorkflowRuns,
	},
	{
		"POST /repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs", "actions/re-run-workflow-failed-jobs",
		needs(write, "actions"), rerunFailedJobs,
	},
	{
		"GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs", "actions/download-job-logs-for-workflow-run",
		needs(read, "actions"), getJobLog,
	},
}

func listWorkflowRuns(c *call) (*reply, error) {
	head := c.query("head_sha")
	runs := filter(newestFirst(c.repo.workflowRuns), func(run *workflowRun) bool {
		return head == "" || head == run.head.sha
	})
	return pageReply(c, runs, func(page []*workflowRun) workflowRunsJSON {
		return workflowRunsJSON{TotalCount: len(runs), WorkflowRuns: each(page, (*workflowRun).json)}
	}), nil
}

func rerunFailedJobs(c *call) (*reply, error) {
	run, err := find(c.repo.workflowRuns, func(run *workflowRun) bool { return run.id == c.id("run_id") })
	if err != nil {
		return nil, err
	}
	if err := run.rerunFailedJobs(); err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, struct{}{}), nil
}

func getJobLog(c *call) (*reply, error) {
	j, err := find(c.repo.jobs, func(j *job) bool { return j.id == c.id("job_id") && j.logLink != "" })
	if err != nil {
		return nil, err
	}
	if j.logExpired {
		return nil, refuse(http.StatusGone, "Gone")
	}
	return redirectReply(j.logLink), nil
}
