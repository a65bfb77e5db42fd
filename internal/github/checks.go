package github

import (
	"context"
	"fmt"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// MaxAnnotations is how many annotations one request may carry.
const MaxAnnotations = 50

// Conclusion is a check run's result.
type Conclusion string

// The conclusions that Colony reaches.
const (
	Success Conclusion = "success"
	Neutral Conclusion = "neutral"
	Failure Conclusion = "failure"
)

// Check is a completed check run of Colony's.
type Check struct {
	Pull        int
	Commit      string
	Key         string // tells it from other check runs on the same commit
	Conclusion  Conclusion
	Title       string
	Summary     string
	Details     string // the address of a page that tells more; may be empty
	Annotations []Annotation
	Button      bool // for fixing CI; only a webhook tells of a click
}

// Annotation marks a line in a check run. Its texts are plain, not Markdown.
type Annotation struct {
	Path    string
	Line    int
	Failure bool
	Title   string
	Message string
}

const ownChecks = "?check_name=" + pr.CheckName

// EnsureCheck creates a check run unless the commit has one with its key.
func (a *App) EnsureCheck(ctx context.Context, repo run.Repo, check Check) error {
	existing, err := a.checkRuns(ctx, repo, check.Commit, ownChecks+"&filter=all")
	if err != nil {
		return err
	}
	// A check run's events name no pull request from a fork, so its ID does.
	id := fmt.Sprintf("pull-%d-%s", check.Pull, check.Key)
	if slices.ContainsFunc(existing, func(c *gh.CheckRun) bool { return c.GetExternalID() == id }) {
		return nil
	}

	output := &gh.CheckRunOutput{Title: &check.Title, Summary: &check.Summary}
	for _, note := range check.Annotations {
		level := "notice"
		if note.Failure {
			level = "failure"
		}
		output.Annotations = append(output.Annotations, &gh.CheckRunAnnotation{
			Path: &note.Path, StartLine: &note.Line, EndLine: &note.Line, AnnotationLevel: &level,
			Title: &note.Title, Message: &note.Message,
		})
	}
	request := gh.CreateCheckRunOptions{
		Name: pr.CheckName, HeadSHA: check.Commit, ExternalID: &id,
		Status: new("completed"), Conclusion: new(string(check.Conclusion)), Output: output,
	}
	if check.Details != "" {
		request.DetailsURL = &check.Details
	}
	if check.Button {
		request.Actions = []*gh.CheckRunAction{
			{Label: "Fix CI", Description: "Have Colony fix the failing checks", Identifier: string(command.FixCI)},
		}
	}
	return wrap(a.in(repo, "/check-runs").add(ctx, request), "creating the check run")
}

// OwnCheck returns the conclusion, the title and the link of Colony's latest check run on a commit, or nil.
func (a *App) OwnCheck(ctx context.Context, repo run.Repo, sha string) (*Check, error) {
	found, err := a.checkRuns(ctx, repo, sha, ownChecks)
	for _, c := range found {
		if c.GetApp().GetID() == a.config.AppID {
			return &Check{
				Conclusion: Conclusion(c.GetConclusion()), Title: c.GetOutput().GetTitle(), Details: c.GetDetailsURL(),
			}, nil
		}
	}
	return nil, err
}

// checkedPull reads the pull request's number back from a check run's external ID.
func checkedPull(id string) (number int) {
	_, _ = fmt.Sscanf(id, "pull-%d-", &number) // zero is refused by the caller
	return number
}
