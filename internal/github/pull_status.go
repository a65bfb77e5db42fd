package github

import (
	"context"
	"maps"
	"slices"
	"time"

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
	p, err := get[Pull](ctx, a.in(repo, "/pulls/%d", number))
	return pr.Facts{
		Number: p.Number, NodeID: p.NodeID, Title: p.Title, Body: p.Body, Open: p.Open(), Draft: p.Draft,
		Merged: p.Merged, MergeCommit: p.MergeCommit, Closed: p.ClosedAt, Own: p.User.Login == self.Login,
		Fork: p.Head.Repo.ID != repo.ID, Branch: p.Head.Ref, Head: p.Head.SHA, HeadBy: p.headBy(), Base: p.Base.Ref,
		Mergeable: p.Mergeable, Behind: p.MergeableState == "behind", Blocked: p.MergeableState == "blocked",
		Author: p.User.Login, Labels: p.Labels.Names(), Assignee: p.Assignee.Login, Opened: p.CreatedAt,
	}, wrap(err, "reading the pull request")
}

// PullStatus adds CI to a pull request's facts, and for a merge also its reviews and the rules.
func (a *App) PullStatus(ctx context.Context, repo run.Repo, facts pr.Facts, forMerge bool) (s pr.Status, err error) {
	s.Facts = facts
	if s.CI, err = a.CI(ctx, repo, facts.Head); err != nil {
		return s, err
	}
	if forMerge || !slices.ContainsFunc(s.CI.AboutCode(ci.Policy{}), func(c ci.Check) bool { return c.ForCommit }) {
		if err = a.readExpectedCI(ctx, repo, &s); err != nil {
			return s, err
		}
	}
	if !forMerge {
		return s, nil
	}
	if s.Rules, err = a.Rules(ctx, repo, facts.Base); err != nil {
		return s, err
	}
	if err = a.readProgress(ctx, repo, &s); err != nil {
		return s, err
	}
	if s.Blocked && slices.Contains(s.Rules.Checks, pr.CheckName) {
		own, err := a.OwnCheck(ctx, repo, facts.Head)
		if s.Unchecked = own == nil || own.Conclusion == Failure; err != nil {
			return s, err
		}
	}
	if err = a.readReviews(ctx, repo, &s); err != nil || !s.Rules.ResolveThreads {
		return s, err
	}
	threads, err := a.Threads(ctx, repo, facts.Number)
	s.OpenThreads = len(slices.DeleteFunc(threads, func(t Thread) bool { return t.Resolved }))
	return s, err
}

// readExpectedCI reads what the base branch says of the CI that is to be expected.
func (a *App) readExpectedCI(ctx context.Context, repo run.Repo, s *pr.Status) (err error) {
	if s.Workflows, err = a.expectedWorkflows(ctx, repo, s.Facts); err != nil {
		return err
	}
	tip, err := a.BranchTip(ctx, repo, s.Base)
	if err == nil && tip != "" {
		s.BaseCI, err = a.CI(ctx, repo, tip)
	}
	return err
}

// readProgress adds what only GraphQL tells.
func (a *App) readProgress(ctx context.Context, repo run.Repo, s *pr.Status) error {
	found, err := queryItem[struct {
		IsMergeQueueEnabled bool // a queue in classic protection shows only here
		ReviewDecision      string
		TimelineItems       nodes[struct{ CreatedAt time.Time }]
	}](ctx, a, repo, "Progress", variables{Number: s.Number})
	s.Rules.MergeQueue = s.Rules.MergeQueue || found.IsMergeQueueEnabled
	s.NeedsReview = found.ReviewDecision == "REVIEW_REQUIRED"
	for _, readied := range found.TimelineItems.Nodes {
		s.Readied = readied.CreatedAt
	}
	return wrap(err, "reading the pull request's progress")
}

// readReviews goes by each writer's latest review that was not a mere comment.
func (a *App) readReviews(ctx context.Context, repo run.Repo, s *pr.Status) error {
	reviews, err := a.Reviews(ctx, repo, s.Number)
	if err != nil {
		return err
	}
	latest := map[string]Review{}
	for _, review := range reviews {
		if review.State == "APPROVED" {
			s.Approvals++
		}
		if review.State != "COMMENTED" && review.State != "PENDING" {
			latest[review.User.Login] = review
		}
	}
	for _, login := range slices.Sorted(maps.Keys(latest)) {
		switch counts, err := a.CanWrite(ctx, repo, login); {
		case err != nil:
			return err
		case counts && latest[login].State == "APPROVED":
			s.Approvers, s.ApprovedHeads = append(s.Approvers, login), append(s.ApprovedHeads, latest[login].Commit)
		case counts && latest[login].State == "CHANGES_REQUESTED":
			s.Objectors = append(s.Objectors, login)
		}
	}
	return nil
}
