package githubsim

import (
	"fmt"
	"time"
)

type workflowRunsJSON struct {
	TotalCount   int               `json:"total_count"`
	WorkflowRuns []workflowRunJSON `json:"workflow_runs"`
}

type workflowRunJSON struct {
	identity
	workflowRunLinks
	Name           string            `json:"name"`
	DisplayTitle   string            `json:"display_title"`
	Path           string            `json:"path"`
	Event          string            `json:"event"`
	Status         string            `json:"status"`
	Conclusion     *string           `json:"conclusion"`
	RunNumber      int               `json:"run_number"`
	RunAttempt     int               `json:"run_attempt"`
	WorkflowID     int64             `json:"workflow_id"`
	CheckSuiteID   int64             `json:"check_suite_id"`
	HeadBranch     string            `json:"head_branch"`
	HeadSHA        string            `json:"head_sha"`
	HeadCommit     simpleCommitJSON  `json:"head_commit"`
	PullRequests   []pullMinimalJSON `json:"pull_requests"`
	Actor          userJSON          `json:"actor"`
	Repository     repoJSON          `json:"repository"`
	HeadRepository repoJSON          `json:"head_repository"`
	HTMLURL        string            `json:"html_url"`
	CheckSuiteURL  string            `json:"check_suite_url"`
	WorkflowURL    string            `json:"workflow_url"`
	CreatedAt      time.Time         `json:"created_at"`
	UpdatedAt      time.Time         `json:"updated_at"`
}

func (run *workflowRun) json() workflowRunJSON {
	r := run.repo
	return workflowRunJSON{
		identity:         identify("WFR", run.id),
		workflowRunLinks: linksFrom[workflowRunLinks](fmt.Sprintf("%s/actions/runs/%d", r.apiURL(), run.id)),
		Name:             run.workflow.Name,
		DisplayTitle:     run.commit.subject(),
		Path:             ".github/workflows/" + run.workflow.Name + ".yml",
		Event:            run.event,
		Status:           run.status,
		Conclusion:       orNull(run.conclusion),
		RunNumber:        run.number,
		RunAttempt:       run.attempt,
		WorkflowID:       run.workflow.id,
		CheckSuiteID:     run.suite,
		HeadBranch:       run.head.branch,
		HeadSHA:          run.head.sha,
		HeadCommit:       run.commit.simpleJSON(),
		PullRequests:     r.pullsAtJSON(run.head.sha),
		Actor:            r.server.userJSON(run.actor),
		Repository:       r.json(),
		HeadRepository:   run.head.repo.json(),
		HTMLURL:          run.htmlURL(),
		CheckSuiteURL:    fmt.Sprintf("%s/check-suites/%d", r.apiURL(), run.suite),
		WorkflowURL:      fmt.Sprintf("%s/actions/workflows/%d", r.apiURL(), run.workflow.id),
		CreatedAt:        run.created,
		UpdatedAt:        run.updated,
	}
}

func (run *workflowRun) htmlURL() string {
	return fmt.Sprintf("%s/actions/runs/%d", run.repo.htmlURL(), run.id)
}
