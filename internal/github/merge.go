package github

import (
	"context"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// MergeMethods lists the ways of merging that the repository allows.
func (a *App) MergeMethods(ctx context.Context, repo run.Repo) ([]string, error) {
	found, err := a.repository(ctx, repo)
	var methods []string
	for method, allowed := range map[string]*bool{"squash": found.Squash, "merge": found.Merge, "rebase": found.Rebase} {
		if allowed == nil || *allowed { // GitHub does not always say, and then the merge itself will
			methods = append(methods, method)
		}
	}
	return methods, err
}

// Merge merges a pull request if its head is still the one in the facts. GitHub's refusal is a run.Refusal.
func (a *App) Merge(ctx context.Context, repo run.Repo, pull pr.Facts, method string) error {
	_, err := write(ctx, a, repo.Installation, func(c *gh.Client) (*gh.PullRequestMergeResult, *gh.Response, error) {
		return c.PullRequests.Merge(ctx, repo.Owner, repo.Name, pull.Number, "", &gh.PullRequestOptions{SHA: pull.Head, MergeMethod: method})
	})
	// A base that moved during the merge is worth another try.
	if (hasStatus(err, http.StatusMethodNotAllowed) && !strings.Contains(err.Error(), "Base branch was modified")) || hasStatus(err, http.StatusConflict) {
		return run.Refusal(err.Error())
	}
	return refusedIfForbidden(wrap(err, "merging"))
}

const readyMutation = `mutation Ready($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }`

// MarkReady ends a pull request's being a draft, if it still is one and has that head.
func (a *App) MarkReady(ctx context.Context, repo run.Repo, number int, head string) error {
	facts, err := a.PullFacts(ctx, repo, number)
	if err != nil || !facts.Open || !facts.Draft || facts.Head != head {
		return err
	}
	_, err = graphQL[struct{}](ctx, a, repo, readyMutation, variables{ID: facts.NodeID})
	return wrap(err, "marking the pull request as ready")
}
