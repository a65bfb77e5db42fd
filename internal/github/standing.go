package github

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/pr"
)

// PullFacts reads a pull request.
func (a *App) PullFacts(ctx context.Context, repo run.Repo, number int) (pr.Facts, error) {
	self, err := a.Identity(ctx)
	if err != nil {
		return pr.Facts{}, err
	}
	p, err := read(ctx, a, repo.Installation, func(c *gh.Client) (Pull, *gh.Response, error) {
		return raw[Pull](ctx, c, http.MethodGet, fmt.Sprintf("repos/%s/pulls/%d", repo, number), nil)
	})
	var labels []string
	for _, label := range p.Labels {
		labels = append(labels, label.Name)
	}
	return pr.Facts{
		Number: p.Number, NodeID: p.NodeID, Title: p.Title, Body: p.Body, Open: p.Open(), Draft: p.Draft,
		Merged: p.Merged, MergeCommit: p.MergeCommit, Closed: p.ClosedAt, Own: p.User.Login == self.Login,
		Fork: p.Head.Repo.ID != repo.ID, Branch: p.Head.Ref, Head: p.Head.SHA, HeadBy: p.headBy(), Base: p.Base.Ref,
		Mergeable: p.Mergeable, Behind: p.MergeableState == "behind", Blocked: p.MergeableState == "blocked",
		Labels: labels, Assignee: p.Assignee.Login, Opened: p.CreatedAt,
	}, wrap(err, "reading the pull request")
}

// Standing adds CI to a pull request's facts, and for a merge also its reviews and the rules.
func (a *App) Standing(ctx context.Context, repo run.Repo, facts pr.Facts, forMerge bool) (s pr.Status, err error) {
	s.Facts = facts
	if s.CI, err = a.CI(ctx, repo, facts.Head); err != nil {
		return s, err
	}
	if forMerge || !slices.ContainsFunc(s.CI.AboutCode(ci.Policy{}), func(c ci.Check) bool { return c.ForCommit }) {
		if err = a.signsOfCI(ctx, repo, &s); err != nil {
			return s, err
		}
	}
	if !forMerge {
		return s, nil
	}
	if s.Rules, err = a.Rules(ctx, repo, facts.Base); err != nil {
		return s, err
	}
	if err = a.progress(ctx, repo, &s); err != nil {
		return s, err
	}
	if s.Blocked && slices.Contains(s.Rules.Checks, pr.CheckName) {
		own, err := a.OwnCheck(ctx, repo, facts.Head)
		if s.Unchecked = own == nil || own.Conclusion == Failure; err != nil {
			return s, err
		}
	}
	if err = a.opinions(ctx, repo, &s); err != nil || !s.Rules.ResolveThreads {
		return s, err
	}
	threads, err := a.Threads(ctx, repo, facts.Number)
	s.OpenThreads = len(slices.DeleteFunc(threads, func(t run.Thread) bool { return t.Resolved }))
	return s, err
}

// signsOfCI reads what the base branch says of the CI that is to be expected.
func (a *App) signsOfCI(ctx context.Context, repo run.Repo, s *pr.Status) (err error) {
	if s.Workflows, err = a.expectedWorkflows(ctx, repo, s.Facts); err != nil {
		return err
	}
	tip, err := a.BranchTip(ctx, repo, s.Base)
	if err == nil && tip != "" {
		s.BaseCI, err = a.CI(ctx, repo, tip)
	}
	return err
}

const progressQuery = `query Progress($owner: String!, $name: String!, $number: Int!) {
	repository(owner: $owner, name: $name) { pullRequest(number: $number) {
		isMergeQueueEnabled reviewDecision
		timelineItems(last: 1, itemTypes: [READY_FOR_REVIEW_EVENT]) { nodes { ... on ReadyForReviewEvent { createdAt } } }
	} }
}`

// progress reads what only GraphQL tells.
func (a *App) progress(ctx context.Context, repo run.Repo, s *pr.Status) error {
	type reply struct {
		Repository struct {
			PullRequest struct {
				IsMergeQueueEnabled bool // a queue in classic protection shows only here
				ReviewDecision      string
				TimelineItems       struct {
					Nodes []struct{ CreatedAt time.Time }
				}
			}
		}
	}
	data, err := graphQL[reply](ctx, a, repo, progressQuery, variables{Owner: repo.Owner, Name: repo.Name, Number: s.Number})
	found := data.Repository.PullRequest
	s.Rules.MergeQueue, s.NeedsReview = s.Rules.MergeQueue || found.IsMergeQueueEnabled, found.ReviewDecision == "REVIEW_REQUIRED"
	for _, readied := range found.TimelineItems.Nodes {
		s.Readied = readied.CreatedAt
	}
	return wrap(err, "reading the pull request's progress")
}

// opinions goes by each writer's latest review that was not a mere comment.
func (a *App) opinions(ctx context.Context, repo run.Repo, s *pr.Status) error {
	reviews, err := a.Reviews(ctx, repo, s.Number)
	if err != nil {
		return err
	}
	latest := map[string]string{}
	for _, review := range reviews {
		if review.State == "APPROVED" {
			s.Approvals++
		}
		if review.State != "COMMENTED" && review.State != "PENDING" {
			latest[review.Author] = review.State
		}
	}
	for _, login := range slices.Sorted(maps.Keys(latest)) {
		switch counts, err := a.CanWrite(ctx, repo, login); {
		case err != nil:
			return err
		case counts && latest[login] == "APPROVED":
			s.Approvers = append(s.Approvers, login)
		case counts && latest[login] == "CHANGES_REQUESTED":
			s.Objectors = append(s.Objectors, login)
		}
	}
	return nil
}
