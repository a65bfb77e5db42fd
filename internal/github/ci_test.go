package github

import (
	"testing"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run/ci"
)

func TestOnlyAWorkflowsNewestRunForAnEventCounts(t *testing.T) {
	var jobs []*gh.CheckRun
	var workflows []workflowRun
	add := func(name string, workflow int64, event, conclusion string) {
		id := int64(len(jobs) + 1)
		jobs = append(jobs, &gh.CheckRun{Name: &name, Conclusion: &conclusion, CheckSuite: &gh.CheckSuite{ID: &id}})
		workflows = append(workflows,
			workflowRun{ID: id, Suite: id, Workflow: workflow, Event: event, Conclusion: conclusion})
	}
	add("replaced", 1, "pull_request", "failure")
	add("another event", 1, "push", "failure")
	add("another workflow", 2, "pull_request", "failure")
	add("newest", 1, "pull_request", "success")
	add("skipped since", 2, "pull_request", "skipped")

	checks := fromCheckRuns(newest(jobs, workflows))
	if red := checks.In(ci.Failed).Names(); red != "another event, another workflow" || !checks.Has("newest") {
		t.Errorf("the checks are %+v", checks)
	}
}
