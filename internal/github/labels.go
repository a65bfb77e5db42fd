package github

import (
	"context"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// Label is one of a repository's labels.
type Label struct {
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"description"`
}

// EnsureLabels creates the labels that a repository lacks, and leaves alone any that it has.
func (a *App) EnsureLabels(ctx context.Context, repo run.Repo, labels []Label) error {
	existing, err := readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]*gh.Label, *gh.Response, error) {
		return c.Issues.ListLabels(ctx, repo.Owner, repo.Name, &page)
	})
	for _, label := range labels {
		if err != nil || slices.ContainsFunc(existing, func(l *gh.Label) bool { return strings.EqualFold(l.GetName(), label.Name) }) {
			continue
		}
		_, err = create(ctx, a, repo.Installation, func(c *gh.Client) (*gh.Label, *gh.Response, error) {
			return c.Issues.CreateLabel(ctx, repo.Owner, repo.Name, &gh.Label{Name: &label.Name, Color: &label.Color, Description: &label.Description})
		})
		if hasStatus(err, http.StatusUnprocessableEntity) { // a run has just put it on an issue
			err = nil
		}
	}
	return wrap(err, "creating labels")
}
