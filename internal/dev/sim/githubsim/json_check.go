package githubsim

import (
	"fmt"
	"time"
)

type checkRunsJSON struct {
	TotalCount int            `json:"total_count"`
	CheckRuns  []checkRunJSON `json:"check_runs"`
}

type checkRunJSON struct {
	identity
	Name         string            `json:"name"`
	HeadSHA      string            `json:"head_sha"`
	ExternalID   string            `json:"external_id"`
	Status       string            `json:"status"`
	Conclusion   *string           `json:"conclusion"`
	Output       checkOutputJSON   `json:"output"`
	App          appJSON           `json:"app"`
	PullRequests []pullMinimalJSON `json:"pull_requests"`
	URL          string            `json:"url"`
	HTMLURL      string            `json:"html_url"`
	DetailsURL   *string           `json:"details_url"`
	StartedAt    time.Time         `json:"started_at"`
	CompletedAt  *time.Time        `json:"completed_at"`
	CheckSuite   checkSuiteJSON    `json:"check_suite"`
}

type checkSuiteJSON struct {
	ID int64 `json:"id"`
}

type checkOutputJSON struct {
	Title            *string `json:"title"`
	Summary          *string `json:"summary"`
	Text             *string `json:"text"`
	AnnotationsCount int     `json:"annotations_count"`
	AnnotationsURL   string  `json:"annotations_url"`
}

func (c *checkRun) json() checkRunJSON {
	url := fmt.Sprintf("%s/check-runs/%d", c.repo.apiURL(), c.ID)
	return checkRunJSON{
		identity:   identify("CR", c.ID),
		Name:       c.Name,
		HeadSHA:    c.HeadSHA,
		ExternalID: c.ExternalID,
		Status:     c.Status,
		Conclusion: orNull(c.Conclusion),
		Output: checkOutputJSON{
			Title: orNull(c.Title), Summary: orNull(c.Summary), Text: orNull(c.Text),
			AnnotationsCount: len(c.Annotations), AnnotationsURL: url + "/annotations",
		},
		App:          c.repo.server.appJSON(c.app),
		CheckSuite:   checkSuiteJSON{ID: c.suite},
		PullRequests: c.repo.pullsAtJSON(c.HeadSHA),
		URL:          url,
		HTMLURL:      fmt.Sprintf("%s/runs/%d", c.repo.htmlURL(), c.ID),
		DetailsURL:   orNull(c.DetailsURL),
		StartedAt:    c.started,
		CompletedAt:  c.completed,
	}
}

type annotationJSON struct {
	Annotation
	BlobHref    string `json:"blob_href"`
	StartColumn null   `json:"start_column"`
	EndColumn   null   `json:"end_column"`
	RawDetails  null   `json:"raw_details"`
}

func (c *checkRun) annotationJSON(a Annotation) annotationJSON {
	return annotationJSON{Annotation: a, BlobHref: c.repo.htmlURL() + "/blob/" + c.HeadSHA + "/" + a.Path}
}

// pullsAtJSON lists the open pull requests with that head. GitHub leaves out those from forks.
func (r *Repo) pullsAtJSON(sha string) []pullMinimalJSON {
	pulls := filter(r.pulls(), func(p *pull) bool {
		return p.state() == stateOpen && p.head.sha == sha && !p.head.repo.isFork
	})
	return each(pulls, (*pull).minimalJSON)
}

// pullMinimalJSON is a pull request as checks refer to it.
type pullMinimalJSON struct {
	ID     int64           `json:"id"`
	Number int             `json:"number"`
	URL    string          `json:"url"`
	Head   sideMinimalJSON `json:"head"`
	Base   sideMinimalJSON `json:"base"`
}

type sideMinimalJSON struct {
	Ref  string          `json:"ref"`
	SHA  string          `json:"sha"`
	Repo repoMinimalJSON `json:"repo"`
}

type repoMinimalJSON struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	URL  string `json:"url"`
}

func (p *pull) minimalJSON() pullMinimalJSON {
	repo := repoMinimalJSON{ID: p.repo.ID, Name: p.repo.Name, URL: p.repo.apiURL()}
	return pullMinimalJSON{
		ID: p.pullID, Number: p.Number, URL: p.pullURL(),
		Head: sideMinimalJSON{Ref: p.head.branch, SHA: p.head.sha, Repo: repo},
		Base: sideMinimalJSON{Ref: p.base.branch, SHA: p.base.sha, Repo: repo},
	}
}
