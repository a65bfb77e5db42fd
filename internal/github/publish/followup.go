package publish

import (
	"context"

	"colony.example/colony/internal/run/pr"
)

// These steps follow one of Colony's own pull requests once its build is over.

func (p *pass) markReady(ctx context.Context) error {
	if pull := p.Pull; pull != nil && pull.Draft == pr.ReadyForReview && pull.Outcome == pr.StillOpen {
		return p.GitHub.MarkReady(ctx, p.Change.Repo, pull.Number, pull.Head)
	}
	return nil
}

// dequeue takes a pull request that has been held out of the merge queue, in which Colony had put it.
func (p *pass) dequeue(ctx context.Context) error {
	if pull := p.Pull; pull != nil && pull.Dequeue && pull.Outcome == pr.StillOpen {
		return p.GitHub.Dequeue(ctx, p.Change.Repo, pull.Number)
	}
	return nil
}

// closeIssue does what GitHub does only for the default branch, once no other work on the issue is left.
func (p *pass) closeIssue(ctx context.Context) error {
	pull, repo := p.Pull, p.Change.Repo
	if pull == nil || pull.Origin == 0 || pull.Outcome != pr.WasMerged || p.Shown.Closed {
		return nil
	}
	defaultBranch, err := p.GitHub.DefaultBranch(ctx, repo)
	if err != nil || defaultBranch == pull.Base {
		p.Shown.Closed = err == nil
		return err
	}
	issue, busy, err := p.Store.IssueOf(ctx, *pull)
	if err == nil && !busy {
		err = p.GitHub.CloseIssue(ctx, repo, issue)
	}
	p.Shown.Closed = err == nil
	return err
}

// deleteBranch deletes the branch of its own pull request that Colony has merged.
func (p *pass) deleteBranch(ctx context.Context) error {
	pull := p.Pull
	if pull == nil || !pull.Own || !pull.Landing || pull.Outcome != pr.WasMerged || p.Shown.Deleted {
		return nil
	}
	err := p.GitHub.DeleteBranch(ctx, p.Change.Repo, pull.Branch, pull.Head)
	p.Shown.Deleted = err == nil
	return err
}
