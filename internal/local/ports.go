package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/github/publish"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/workspace"
)

// ports stands the checkout where a server has GitHub. Only a run on a pull request is about the repository there.
type ports struct {
	checkout Checkout
	origin   *Origin // nil unless the command needs GitHub
	phases   *phase.Phases
}

func (p ports) plugIn() {
	all := p.phases
	all.Source, all.Destination, all.Tracker, all.Signer, all.Neighbours = p, p, p, p, p
	if p.origin != nil {
		all.Pulls, all.Checks = p.origin, p.origin
	}
}

func (p ports) Settings(context.Context, run.Repo) ([]config.File, error) {
	return p.checkout.Settings()
}

func (p ports) Author(ctx context.Context, _ run.Repo) (run.Author, error) {
	return p.checkout.Author(ctx), nil
}

func (p ports) DefaultBranch(ctx context.Context, repo run.Repo) (string, error) {
	if repo.ID != repoID {
		return p.origin.DefaultBranch(ctx, repo)
	}
	head, err := p.checkout.Head(ctx)
	return head.Name, err
}

func (p ports) Remote(ctx context.Context, repo run.Repo, access workspace.Access) (workspace.Remote, error) {
	if repo.ID != repoID {
		return p.origin.Remote(ctx, repo, access)
	}
	return workspace.Remote{URL: p.checkout.Dir}, nil
}

func (p ports) Attachments(ctx context.Context, _ run.Repo, number int) (func(string) ([]byte, error), error) {
	if p.origin == nil || number <= 0 {
		return func(string) ([]byte, error) { return nil, errors.New("only an issue's images are fetched") }, nil
	}
	return p.origin.Attachments(ctx, p.origin.Repo, number)
}

func (p ports) IsOpen(ctx context.Context, repo run.Repo, number int) (bool, error) {
	if repo.ID != repoID {
		return p.origin.IsOpen(ctx, repo, number)
	}
	return true, nil
}

// A checkout has branches, but neither pull requests, threads nor rules, and nothing is granted to it.

func (ports) OpenPull(context.Context, run.Repo, string) (*run.PullRequest, error) { return nil, nil }
func (ports) Feedback(context.Context, run.Change) ([]run.Thread, []string, error) {
	return nil, nil, nil
}
func (ports) Rules(context.Context, run.Repo, string) (pr.Rules, error) { return pr.Rules{}, nil }
func (ports) PushRules(context.Context, run.Repo, string) (pr.PushRules, error) {
	return pr.PushRules{}, nil
}
func (ports) Opened(context.Context, pr.Delivery) (*run.PullRequest, error) { return nil, nil }
func (ports) IsPrivate(context.Context, run.Repo) (bool, error)             { return false, nil }

const errNeedsApp = run.Refusal("Only Colony's GitHub App can do that.")

func (ports) Sign(context.Context, run.Repo, workspace.SignedCommit) (string, error) {
	return "", run.Refusal("The branch's rules require signed commits, which only Colony's GitHub App can make.")
}
func (ports) MoveBranch(context.Context, run.Repo, string, string, bool) error { return errNeedsApp }
func (ports) FileParts(context.Context, run.Change, run.Run) ([]run.Part, error) {
	return nil, errNeedsApp
}
func (ports) Lend(context.Context, run.Repo, []string) (workspace.Remote, func() error, error) {
	return workspace.Remote{}, nil, errNeedsApp
}

// Submodule is the person's own copy, except beside a fork's code, since that copy may be private.
func (p ports) Submodule(ctx context.Context, repo run.Repo, s run.Submodule, reach workspace.Reach) (workspace.Remote, error) {
	if reach.Fork {
		return p.origin.Submodule(ctx, repo, s, reach)
	}
	dir := filepath.Join(p.checkout.Dir, s.Path)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return workspace.Remote{}, run.Refusal("your checkout does not have it: run `git submodule update --init`")
	}
	return workspace.Remote{URL: dir}, nil
}

// Known is what has been built here, or proposed.
func (p ports) Known(ctx context.Context, repo run.Repo) (known []backlog.KnownIssue, err error) {
	runs, err := p.phases.Store.List(ctx, store.Filter{Scope: store.Only(repo.ID), Limit: 500})
	for _, l := range runs {
		if r := l.Run; r.Flow == run.BuildFlow {
			standing := cmp.Or(map[run.State]string{run.Done: "closed", run.Cancelled: "turned down"}[r.State], "open")
			known = append(known, backlog.KnownIssue{Number: int(r.ID), Title: r.Request.Title, Standing: standing})
		}
	}
	return known, err
}

// Deliver has nothing to add to the branch that was pushed, unless a pull request was asked for.
func (p ports) Deliver(ctx context.Context, d pr.Delivery) (run.PullRequest, error) {
	branch := run.PullRequest{Branch: d.Branch, Base: d.Base, Head: d.Head.SHA, Draft: d.Run.Draft()}
	if d.Change.Repo.ID != repoID {
		branch.Number = d.Change.Number
	}
	if !d.Run.Request.Checkout().OpenPull {
		return branch, nil
	}
	mirror, err := p.phases.Mirrors.Open(ctx, repoID)
	if err != nil {
		return branch, err
	}
	if d.Branch, err = p.freeOnOrigin(ctx, d.Branch, d.Head); err != nil {
		return branch, err
	}
	remote, err := p.origin.Remote(ctx, p.origin.Repo, workspace.Push)
	if err == nil {
		err = p.checkBase(ctx, mirror, remote, d)
	}
	if err == nil {
		err = mirror.Push(ctx, remote, d.Head, d.Branch)
	}
	if err != nil {
		return branch, fmt.Errorf("pushing %s to GitHub: %w", d.Branch, err)
	}
	// Nothing would be there to end its being a draft, and whoever asked is its author.
	d.Change.Repo, d.Run.Policy.PR.Draft, d.Run.Request.Actor = p.origin.Repo, false, ""
	publisher := publish.Publisher{Renderer: message.Renderer{Text: p.phases.Text}, GitHub: p.origin.App, Store: p.phases.Store}
	return publisher.EnsurePull(ctx, d)
}

// checkBase refuses to bring back commits that were dropped from GitHub's base branch during the run.
func (p ports) checkBase(ctx context.Context, mirror *workspace.Mirror, remote workspace.Remote, d pr.Delivery) error {
	sha, err := p.origin.BranchTip(ctx, p.origin.Repo, d.Base)
	if err != nil || sha == "" {
		return err
	}
	tip, err := mirror.FetchCommit(ctx, remote, sha)
	if err == nil && !mirror.Contains(ctx, tip, d.Run.Work.MergeBase) {
		return run.Refusal("its " + d.Base + " was rewritten during the run: rebase the local branch onto it, and push that yourself")
	}
	return err
}

// freeOnOrigin numbers a branch's name until GitHub has no other work under it.
func (p ports) freeOnOrigin(ctx context.Context, first string, head run.Commit) (string, error) {
	for n, name := 2, first; ; n, name = n+1, fmt.Sprintf("%s-%d", first, n) {
		if tip, err := p.origin.BranchTip(ctx, p.origin.Repo, name); err != nil || tip == "" || tip == head.SHA {
			return name, err
		}
	}
}
