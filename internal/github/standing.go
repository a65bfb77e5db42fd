package github

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// PullFacts reads a pull request.
func (a *App) PullFacts(ctx context.Context, repo run.Repo, number int) (run.PullFacts, error) {
	self, err := a.Identity(ctx)
	if err != nil {
		return run.PullFacts{}, err
	}
	p, err := read(ctx, a, repo.Installation, func(c *gh.Client) (Pull, *gh.Response, error) {
		return raw[Pull](ctx, c, http.MethodGet, fmt.Sprintf("repos/%s/pulls/%d", repo, number), nil)
	})
	return run.PullFacts{
		Number: p.Number, NodeID: p.NodeID, Title: p.Title, Body: p.Body, Open: p.Open(), Draft: p.Draft,
		Merged: p.Merged, MergeCommit: p.MergeCommit, Closed: p.ClosedAt, Own: p.User.Login == self.Login,
		Fork: p.Head.Repo.ID != repo.ID, Branch: p.Head.Ref, Head: p.Head.SHA, HeadBy: p.headBy(), Base: p.Base.Ref,
		Mergeable: p.Mergeable, Behind: p.MergeableState == "behind",
	}, wrap(err, "reading the pull request")
}

// Standing adds CI to a pull request's facts, and for a merge also its reviews and the rules.
func (a *App) Standing(ctx context.Context, repo run.Repo, facts run.PullFacts, forMerge bool) (s run.Standing, err error) {
	s.PullFacts = facts
	if s.CI, err = a.CI(ctx, repo, facts.Head); err != nil {
		return s, err
	}
	if forMerge || len(s.CI.AboutCode(run.CIPolicy{})) == 0 {
		if s.HasWorkflows, s.BaseCI, err = a.signsOfCI(ctx, repo, facts.Base); err != nil {
			return s, err
		}
	}
	if !forMerge {
		return s, nil
	}
	if s.Rules, err = a.Rules(ctx, repo, facts.Base); err != nil {
		return s, err
	}
	if !s.Rules.MergeQueue { // a queue in classic protection shows only on the pull request
		queue, err := a.mergeQueue(ctx, repo, facts.Number)
		if err != nil {
			return s, err
		}
		s.Rules.MergeQueue = queue.IsMergeQueueEnabled
	}
	if s.Approvers, s.Objectors, err = a.opinions(ctx, repo, facts.Number); err != nil || !s.Rules.ResolveThreads {
		return s, err
	}
	threads, err := a.Threads(ctx, repo, facts.Number)
	s.OpenThreads = len(slices.DeleteFunc(threads, func(t run.Thread) bool { return t.Resolved }))
	return s, err
}

// signsOfCI reports whether the repository has workflows, or else what other CI has reported on a branch.
func (a *App) signsOfCI(ctx context.Context, repo run.Repo, branch string) (bool, run.CI, error) {
	workflows, err := read(ctx, a, repo.Installation, func(c *gh.Client) ([]*gh.RepositoryContent, *gh.Response, error) {
		_, files, response, err := c.Repositories.GetContents(ctx, repo.Owner, repo.Name, ".github/workflows", nil)
		return files, response, err
	})
	if len(workflows) > 0 || (err != nil && !IsGone(err)) {
		return true, nil, wrap(err, "listing workflows")
	}
	tip, err := a.BranchTip(ctx, repo, branch)
	if err != nil || tip == "" {
		return false, nil, err
	}
	ci, err := a.CI(ctx, repo, tip)
	return false, ci, err
}

// opinions goes by each writer's latest review that was not a mere comment.
func (a *App) opinions(ctx context.Context, repo run.Repo, number int) (approvers, objectors []string, err error) {
	reviews, err := a.Reviews(ctx, repo, number)
	if err != nil {
		return nil, nil, err
	}
	latest := map[string]string{}
	for _, review := range reviews {
		if review.State != "COMMENTED" && review.State != "PENDING" {
			latest[review.Author] = review.State
		}
	}
	for _, login := range slices.Sorted(maps.Keys(latest)) {
		switch counts, err := a.CanWrite(ctx, repo, login); {
		case err != nil:
			return nil, nil, err
		case counts && latest[login] == "APPROVED":
			approvers = append(approvers, login)
		case counts && latest[login] == "CHANGES_REQUESTED":
			objectors = append(objectors, login)
		}
	}
	return approvers, objectors, nil
}
