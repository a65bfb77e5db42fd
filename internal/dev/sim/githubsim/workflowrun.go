package githubsim

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

type workflowRun struct {
	repo               *Repo
	workflow           *workflow
	id, suite          int64
	number, attempt    int
	actor, event       string
	head               side
	commit             commit
	status, conclusion string
	created, updated   time.Time
	jobs               []*job // of the latest attempt
}

func (run *workflowRun) queue(jobs []Job) {
	r := run.repo
	run.status, run.conclusion, run.updated = statusQueued, "", run.repo.server.now()
	run.jobs = each(jobs, func(j Job) *job {
		check := CheckRun{ID: r.server.nextID(), Name: j.Name, HeadSHA: run.head.sha, Status: statusQueued}
		check.DetailsURL = fmt.Sprintf("%s/job/%d", run.htmlURL(), check.ID)
		return &job{Job: j, id: check.ID, run: run, check: r.addCheckRun(actionsApp, run.suite, check)}
	})
	r.jobs = append(r.jobs, run.jobs...)
}

func (run *workflowRun) failedJobs() []Job {
	failed := filter(run.jobs, func(j *job) bool { return j.check.Conclusion == failure })
	return each(failed, func(j *job) Job { return j.Job })
}

func (run *workflowRun) complete() {
	run.status, run.conclusion = statusCompleted, success
	if len(run.failedJobs()) > 0 {
		run.conclusion = failure
	} else if !slices.ContainsFunc(run.jobs, func(j *job) bool { return j.check.Conclusion != skipped }) {
		run.conclusion = skipped
	}
	run.announce("completed")
}

func (run *workflowRun) rerunFailedJobs() error {
	switch {
	case run.status != statusCompleted:
		return refuse(http.StatusForbidden, "This workflow is already running")
	case run.conclusion != failure:
		return refuse(http.StatusForbidden, "This workflow run cannot be retried")
	}
	run.attempt++
	run.queue(run.failedJobs())
	return nil
}

type workflowRunEvent struct {
	envelope
	WorkflowRun workflowRunJSON `json:"workflow_run"`
}

func (run *workflowRun) announce(action string) {
	run.updated = run.repo.server.now()
	run.repo.server.emit("workflow_run", workflowRunEvent{run.repo.envelope(run.actor, action), run.json()})
}
