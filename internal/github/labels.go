package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
)

// Label is one of a repository's labels.
type Label struct {
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"description"`
}

// Labels are those of a repository or an issue.
type Labels []Label

// Has ignores case, as GitHub does.
func (all Labels) Has(name string) bool {
	return slices.ContainsFunc(all, func(l Label) bool { return strings.EqualFold(l.Name, name) })
}

// Names lists their names.
func (all Labels) Names() []string { return collect.Texts(all, func(l Label) string { return l.Name }) }

// EnsureLabels creates the labels that a repository lacks, and leaves alone any that it has.
func (a *App) EnsureLabels(ctx context.Context, repo run.Repo, wanted Labels) error {
	labels := a.in(repo, "/labels")
	existing, err := list[Label](ctx, labels)
	for _, label := range wanted {
		if err == nil && !Labels(existing).Has(label.Name) {
			if err = labels.add(ctx, label); isInvalid(err, "already_exists") {
				err = nil // a run has just put it on an issue
			}
		}
	}
	return wrap(err, "creating labels")
}

// DeleteLabel deletes one of a repository's labels, if it is there.
func (a *App) DeleteLabel(ctx context.Context, repo run.Repo, label string) error {
	err := a.in(repo, "/labels/%s", url.PathEscape(label)).write(ctx, http.MethodDelete, nil)
	return wrap(unlessGone(err), "deleting the label "+label)
}

// AddLabel adds labels, which GitHub creates if need be.
func (a *App) AddLabel(ctx context.Context, repo run.Repo, number int, labels ...string) error {
	return wrap(a.in(repo, "/issues/%d/labels", number).add(ctx, labels), "adding the label "+strings.Join(labels, ", "))
}

// RemoveLabel removes a label if it is there.
func (a *App) RemoveLabel(ctx context.Context, repo run.Repo, number int, label string) error {
	err := a.in(repo, "/issues/%d/labels/%s", number, url.PathEscape(label)).write(ctx, http.MethodDelete, nil)
	return wrap(unlessGone(err), "removing the label "+label)
}
