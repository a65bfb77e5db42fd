package github

import (
	"context"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// EnsureLabels creates those of Colony's labels that a repository lacks, and leaves alone any that it has.
func (a *App) EnsureLabels(ctx context.Context, repo run.Repo, trigger string) error {
	existing, err := readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]*gh.Label, *gh.Response, error) {
		return c.Issues.ListLabels(ctx, repo.Owner, repo.Name, &page)
	})
	for _, label := range []struct{ name, colour, description string }{
		{trigger, "b45309", "Have Colony build this"},
		{run.LabelWorking, "1a7f37", "Colony is working on this"},
		{run.LabelWaiting, "8c959f", "Colony's run is waiting or paused"},
		{run.LabelNeedsHuman, "cf222e", "Colony needs a person"},
	} {
		if err != nil || slices.ContainsFunc(existing, func(l *gh.Label) bool { return strings.EqualFold(l.GetName(), label.name) }) {
			continue
		}
		_, err = create(ctx, a, repo.Installation, func(c *gh.Client) (*gh.Label, *gh.Response, error) {
			return c.Issues.CreateLabel(ctx, repo.Owner, repo.Name, &gh.Label{Name: &label.name, Color: &label.colour, Description: &label.description})
		})
		if hasStatus(err, http.StatusUnprocessableEntity) { // a run has just put it on an issue
			err = nil
		}
	}
	return wrap(err, "creating labels")
}
