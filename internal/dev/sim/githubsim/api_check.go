package githubsim

import (
	"cmp"
	"fmt"
	"net/http"
	"unicode/utf8"
)

var checkRoutes = []route{
	{"POST /repos/{owner}/{repo}/check-runs", "checks/create", needs(write, "checks"), createCheckRun},
}

func createCheckRun(c *call) (*reply, error) {
	var in checkRunInput
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	if err := in.validate(); err != nil {
		return nil, err
	}
	if in.Name == "" {
		return nil, invalidRequest(`"name" wasn't supplied.`)
	}
	if !c.repo.holds("commit", in.HeadSHA) {
		return nil, noCommitFor(in.HeadSHA)
	}
	initial := CheckRun{
		ID: c.server.nextID(), Name: in.Name, HeadSHA: in.HeadSHA, ExternalID: in.ExternalID, DetailsURL: in.DetailsURL,
		Status: cmp.Or(in.Status, statusQueued), Conclusion: in.Conclusion, Actions: in.Actions,
		Title: in.Output.Title, Summary: in.Output.Summary, Text: in.Output.Text, Annotations: in.Output.Annotations,
	}
	if in.Conclusion != "" {
		initial.Status = statusCompleted
	}
	run := c.repo.addCheckRun(c.server.app(), c.repo.suiteOf(c.server.app(), in.HeadSHA), initial)
	return jsonReply(http.StatusCreated, run.json()), nil
}

type checkRunInput struct {
	Name       string        `json:"name"`
	HeadSHA    string        `json:"head_sha"`
	ExternalID string        `json:"external_id"`
	DetailsURL string        `json:"details_url"`
	Status     string        `json:"status"`
	Conclusion string        `json:"conclusion"`
	Actions    []CheckAction `json:"actions"`
	Output     struct {
		Title       string       `json:"title"`
		Summary     string       `json:"summary"`
		Text        string       `json:"text"`
		Annotations []Annotation `json:"annotations"`
	} `json:"output"`
}

const (
	maxAnnotations     = 50 // in one request
	maxAnnotationTitle = 255
	maxAnnotationBytes = 64 << 10
	maxOutputBytes     = 65535
)

func (in *checkRunInput) validate() error {
	out := in.Output
	switch {
	case in.Status == statusCompleted && in.Conclusion == "":
		return invalidRequest(`"conclusion" wasn't supplied.`)
	case len(out.Annotations) > maxAnnotations:
		return tooManyItems(maxAnnotations, len(out.Annotations))
	case max(len(out.Summary), len(out.Text)) > maxOutputBytes:
		return rejected("CheckRun", fmt.Sprintf("output exceeds a maximum bytesize of %d", maxOutputBytes))
	}
	for _, a := range out.Annotations {
		tooLong := len(a.Message) > maxAnnotationBytes || utf8.RuneCountInString(a.Title) > maxAnnotationTitle
		if tooLong || a.Path == "" || a.Message == "" || a.EndLine < a.StartLine {
			return invalid("CheckRun", "annotations")
		}
	}
	return checkActions(in.Actions)
}

func invalidRequest(reason string) error {
	return badInput("Invalid request.\n\n" + reason)
}

func tooManyItems(limit, supplied int) error {
	return invalidRequest(fmt.Sprintf("No more than %d items are allowed; %d were supplied.", limit, supplied))
}

func noCommitFor(ref string) error {
	return badInput("No commit found for SHA: " + ref)
}
