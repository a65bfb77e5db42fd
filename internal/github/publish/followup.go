package publish

import (
	"context"

	"colony.example/colony/internal/run/pr"
)

// These steps follow one of Colony's own pull requests once its build is over.

func (s *pass) markReady(ctx context.Context) error {
	if p := s.Pull; p != nil && p.Draft == pr.ReadyForReview && p.Outcome == pr.StillOpen {
		return s.GitHub.MarkReady(ctx, s.Change.Repo, p.Number, p.Head)
	}
	return nil
}

// dequeue takes a pull request that has been held out of the merge queue, in which Colony had put it.
func (s *pass) dequeue(ctx context.Context) error {
	if p := s.Pull; p != nil && p.Dequeue && p.Outcome == pr.StillOpen {
		return s.GitHub.Dequeue(ctx, s.Change.Repo, p.Number)
	}
	return nil
}

// closeIssue does what GitHub does only for the default branch, once no other work on the issue is left.
func (s *pass) closeIssue(ctx context.Context) error {
	p, repo := s.Pull, s.Change.Repo
	if p == nil || p.Origin == 0 || p.Outcome != pr.WasMerged || s.Shown.Closed {
		return nil
	}
	home, err := s.GitHub.DefaultBranch(ctx, repo)
	if err != nil || home == p.Base {
		s.Shown.Closed = err == nil
		return err
	}
	issue, busy, err := s.Store.IssueOf(ctx, *p)
	if err == nil && !busy {
		err = s.GitHub.CloseIssue(ctx, repo, issue)
	}
	s.Shown.Closed = err == nil
	return err
}

// deleteBranch tidies up after a merge of Colony's own.
func (s *pass) deleteBranch(ctx context.Context) error {
	p := s.Pull
	if p == nil || !p.Own || !p.Landing || p.Outcome != pr.WasMerged || s.Shown.Deleted {
		return nil
	}
	err := s.GitHub.DeleteBranch(ctx, s.Change.Repo, p.Branch, p.Head)
	s.Shown.Deleted = err == nil
	return err
}
