package github

import (
	"context"
	"net/http"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// MergeMethods lists the ways of merging that the repository allows.
func (a *App) MergeMethods(ctx context.Context, repo run.Repo) ([]string, error) {
	found, err := a.repository(ctx, repo)
	var methods []string
	settings := map[string]*bool{"squash": found.Squash, "merge": found.Merge, "rebase": found.Rebase}
	for method, allowed := range settings {
		if allowed == nil || *allowed { // GitHub does not always say, and then the merge itself will
			methods = append(methods, method)
		}
	}
	return methods, err
}

// Merge merges a pull request if its head is still the one in the facts. GitHub's refusal is a run.Refusal.
func (a *App) Merge(ctx context.Context, repo run.Repo, pull pr.Facts, method string) error {
	err := a.in(repo, "/pulls/%d/merge", pull.Number).write(ctx, http.MethodPut, struct {
		SHA    string `json:"sha"`
		Method string `json:"merge_method"`
	}{pull.Head, method})
	// A base that moved during the merge is worth another try.
	forbidden := hasStatus(err, http.StatusMethodNotAllowed) && !strings.Contains(err.Error(), "Base branch was modified")
	if forbidden || hasStatus(err, http.StatusConflict) {
		return run.Refusal(err.Error())
	}
	return refusedIfForbidden(wrap(err, "merging"))
}

// MarkReady ends a pull request's being a draft, if it still is one and has that head.
func (a *App) MarkReady(ctx context.Context, repo run.Repo, number int, head string) error {
	facts, err := a.PullFacts(ctx, repo, number)
	if err != nil || !facts.Open || !facts.Draft || facts.Head != head {
		return err
	}
	_, err = graphQL[struct{}](ctx, a, repo, "Ready", variables{ID: facts.NodeID})
	return wrap(err, "marking the pull request as ready")
}
