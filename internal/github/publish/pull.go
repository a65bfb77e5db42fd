package publish

import (
	"cmp"
	"context"
	"errors"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// OpenPull returns the App's open pull request from a branch, or nil.
func (p *Publisher) OpenPull(ctx context.Context, repo run.Repo, branch string) (*run.PullRequest, error) {
	self, err := p.GitHub.Identity(ctx)
	if err != nil {
		return nil, err
	}
	pulls, err := p.GitHub.Pulls(ctx, repo, branch)
	for _, pull := range pulls {
		if pull.Open() && pull.User.Login == self.Login {
			return &run.PullRequest{
				Number: pull.Number, Branch: branch, Head: pull.Head.SHA, Draft: pull.Draft, Base: pull.Base.Ref,
			}, nil
		}
	}
	return nil, err
}

// Deliver shows a run's work: with a new pull request for a build, and then its
// review and its check run. It does nothing that an earlier attempt did.
func (p *Publisher) Deliver(ctx context.Context, d pr.Delivery) (pull run.PullRequest, err error) {
	pull = run.PullRequest{Number: d.Change.Number, Branch: d.Branch, Head: d.Head.SHA}
	if d.Run.Flow.Branches() {
		pull, err = p.EnsurePull(ctx, d)
	}
	if err == nil && d.Run.PostsReview() {
		err = p.ensureReview(ctx, d, pull.Number)
	}
	if err != nil || d.Run.Work.CurrentVerification() == nil {
		return pull, err
	}
	if err = p.ensureCheck(ctx, d, pull.Number); err == nil && d.Run.Flow.OnPull() && d.Run.Describes() {
		err = p.redescribe(ctx, d)
	}
	return pull, err
}

// redescribe brings up to date those parts of the title and the description that no person has edited.
func (p *Publisher) redescribe(ctx context.Context, d pr.Delivery) error {
	now, err := p.GitHub.Issue(ctx, d.Change.Repo, d.Change.Number)
	if err != nil {
		return err
	}
	if title, body := p.Redescribe(d, now.Title, now.Body); title != now.Title || body != now.Body {
		return p.GitHub.EditPull(ctx, d.Change.Repo, d.Change.Number, title, body)
	}
	return nil
}

// EnsurePull opens a build's pull request, unless an earlier attempt has. It adds the labels in the settings and
// assigns whoever asked, neither of which changes anything when it is repeated.
func (p *Publisher) EnsurePull(ctx context.Context, d pr.Delivery) (run.PullRequest, error) {
	pull, err := p.findOrOpen(ctx, d)
	if labels := d.Run.Policy.PR.Labels; len(labels) > 0 && err == nil {
		err = p.GitHub.AddLabel(ctx, d.Change.Repo, pull.Number, labels...)
	}
	if asker := d.Run.Request.Actor; asker != "" && err == nil {
		err = p.GitHub.Assign(ctx, d.Change.Repo, pull.Number, asker)
	}
	return pull, err
}

func toOpen(d pr.Delivery) run.PullRequest {
	draft := d.Run.Draft() || d.Run.Policy.PR.Draft && d.Run.Flow.OpensPull() // Colony follows no other, to mark it ready
	return run.PullRequest{Branch: d.Branch, Base: d.Base, Head: d.Head.SHA, Draft: draft}
}

// Opened returns the pull request that an earlier attempt at a build's delivery opened, or nil.
// One that a person has already closed counts too: it is not Colony's to open again.
func (p *Publisher) Opened(ctx context.Context, d pr.Delivery) (*run.PullRequest, error) {
	pulls, err := p.GitHub.Pulls(ctx, d.Change.Repo, d.Branch)
	for _, pull := range pulls {
		if pull.Open() || pull.Head.SHA == d.Head.SHA {
			opened := toOpen(d)
			opened.Number = pull.Number
			return &opened, nil
		}
	}
	return nil, err
}

func (p *Publisher) findOrOpen(ctx context.Context, d pr.Delivery) (run.PullRequest, error) {
	opened := toOpen(d)
	if earlier, err := p.Opened(ctx, d); earlier != nil || err != nil {
		return *cmp.Or(earlier, &opened), err
	}
	report, err := p.Store.Report(ctx, d.Run)
	if err != nil {
		return opened, err
	}
	request := github.NewPull{Head: d.Branch, Base: d.Base, Draft: opened.Draft}
	request.Title, request.Body = p.Describe(d, report)
	pull, err := p.GitHub.CreatePull(ctx, d.Change.Repo, request)
	if errors.Is(err, github.ErrNoDrafts) {
		if request.Draft, opened.Draft = false, d.Run.Draft(); opened.Draft {
			request.Title = message.DraftPrefix + request.Title
		}
		pull, err = p.GitHub.CreatePull(ctx, d.Change.Repo, request)
	}
	opened.Number = pull.Number
	return opened, err
}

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
