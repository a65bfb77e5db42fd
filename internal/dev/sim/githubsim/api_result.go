package githubsim

import "cmp"

// resultRoutes read what every app has reported about a commit.
var resultRoutes = []route{
	{
		"GET /repos/{owner}/{repo}/commits/{ref}/check-runs", "checks/list-for-ref", needs(read, "checks"),
		onCommit(listCheckRuns),
	},
	{
		"GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations", "checks/list-annotations",
		needs(read, "checks"), listAnnotations,
	},
	{
		"GET /repos/{owner}/{repo}/commits/{ref}/status", "repos/get-combined-status-for-ref", needs(read, "statuses"),
		onCommit(getCombinedStatus),
	},
}

func onCommit(handle func(c *call, sha string) *reply) func(*call) (*reply, error) {
	return func(c *call) (*reply, error) {
		sha, err := c.repo.Resolve(c.params["ref"])
		if err != nil {
			return nil, noCommitFor(c.params["ref"])
		}
		return handle(c, sha), nil
	}
}

func listCheckRuns(c *call, sha string) *reply {
	runs := c.repo.latestCheckRuns(sha)
	if c.query("filter") == "all" {
		runs = newestFirst(c.repo.checkRunsOf(sha))
	}
	runs = filter(runs, func(run *checkRun) bool { return run.Name == cmp.Or(c.query("check_name"), run.Name) })
	return pageReply(c, runs, func(page []*checkRun) checkRunsJSON {
		return checkRunsJSON{TotalCount: len(runs), CheckRuns: each(page, (*checkRun).json)}
	})
}

func listAnnotations(c *call) (*reply, error) {
	run, err := c.repo.checkRun(c.id("check_run_id"))
	if err != nil {
		return nil, err
	}
	return listReply(c, run.Annotations, run.annotationJSON), nil
}

func getCombinedStatus(c *call, sha string) *reply {
	r := c.repo
	statuses, commitURL := r.latestStatuses(sha), r.apiURL()+"/commits/"+sha
	return pageReply(c, statuses, func(page []*status) combinedStatusJSON {
		return combinedStatusJSON{
			State: combinedState(statuses), TotalCount: len(statuses), Statuses: each(page, r.statusJSON),
			SHA: sha, Repository: r.json(), CommitURL: commitURL, URL: commitURL + "/status",
		}
	})
}
