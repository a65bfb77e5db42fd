package github

import (
	"context"
	"errors"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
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
func (a *App) Merge(ctx context.Context, repo run.Repo, pull run.PullFacts, method string) error {
	_, err := write(ctx, a, repo.Installation, func(c *gh.Client) (*gh.PullRequestMergeResult, *gh.Response, error) {
		return c.PullRequests.Merge(ctx, repo.Owner, repo.Name, pull.Number, "", &gh.PullRequestOptions{SHA: pull.Head, MergeMethod: method})
	})
	// A base that moved during the merge is worth another try.
	if (hasStatus(err, http.StatusMethodNotAllowed) && !strings.Contains(err.Error(), "Base branch was modified")) || hasStatus(err, http.StatusConflict) {
		return run.Refusal(err.Error())
	}
	return wrap(err, "merging")
}

const (
	queuedQuery = `query Queued($owner: String!, $name: String!, $number: Int!) {
		repository(owner: $owner, name: $name) { pullRequest(number: $number) { isInMergeQueue isMergeQueueEnabled } }
	}`
	enqueueMutation = `mutation Enqueue($id: ID!, $head: GitObjectID!) {
		enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
	}`
)

type queueFacts struct{ IsInMergeQueue, IsMergeQueueEnabled bool }

func (a *App) mergeQueue(ctx context.Context, repo run.Repo, number int) (queueFacts, error) {
	type reply struct {
		Repository struct{ PullRequest queueFacts }
	}
	data, err := graphQL[reply](ctx, a, repo, queuedQuery, variables{Owner: repo.Owner, Name: repo.Name, Number: number})
	return data.Repository.PullRequest, wrap(err, "reading the merge queue")
}

// InQueue reports whether a pull request is in the merge queue.
func (a *App) InQueue(ctx context.Context, repo run.Repo, number int) (bool, error) {
	queue, err := a.mergeQueue(ctx, repo, number)
	return queue.IsInMergeQueue, err
}

// Enqueue is Merge for a branch with a merge queue. It can be repeated.
func (a *App) Enqueue(ctx context.Context, repo run.Repo, pull run.PullFacts) error {
	if queued, err := a.InQueue(ctx, repo, pull.Number); err != nil || queued {
		return err
	}
	_, err := graphQL[struct{}](ctx, a, repo, enqueueMutation, variables{ID: pull.NodeID, Head: pull.Head})
	if refusal, ok := errors.AsType[graphQLError](err); ok {
		return run.Refusal(refusal.Error())
	}
	return wrap(err, "joining the merge queue")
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
