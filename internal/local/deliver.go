package local

import (
	"context"
	"fmt"
	"strings"

	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/github/publish"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

// Deliver has nothing to add to the branch that was pushed, unless a pull request was asked for.
func (t target) Deliver(ctx context.Context, d pr.Delivery) (run.PullRequest, error) {
	branch := run.PullRequest{Branch: d.Branch, Base: d.Base, Head: d.Head.SHA, Draft: d.Run.Draft()}
	if d.Change.Repo.ID != repoID {
		branch.Number = d.Change.Number
	}
	if !t.asked.OpenPull {
		return branch, nil
	}
	if t.Origin == nil {
		return branch, fault.Refusal("The command that was at work had not signed in to GitHub, so no pull request is open.")
	}
	mirror, err := t.tools.Mirrors.Open(ctx, repoID)
	if err != nil {
		return branch, err
	}
	if d.Base, d.Below, err = t.checkout.PullBase(ctx, t.asked.Home, d.Base); err != nil {
		return branch, err
	}
	if spec, ok := strings.CutPrefix(t.asked.Trailer, specTrailer); ok { // the specs share a branch only here
		d.Branch += "-" + stem(spec)
	}
	if d.Branch, err = t.freeOnOrigin(ctx, d.Branch, d.Head); err != nil {
		return branch, err
	}
	remote, err := t.Origin.Remote(ctx, t.Repo, workspace.Push)
	if err == nil {
		err = t.checkBase(ctx, mirror, remote, d)
	}
	if err == nil {
		err = mirror.Push(ctx, remote, d.Head, d.Branch)
	}
	if err != nil {
		return branch, fmt.Errorf("pushing %s to GitHub: %w", d.Branch, err)
	}
	// Nothing would be there to end its being a draft, and whoever asked is its author.
	d.Change.Repo, d.Run.Policy.PR.Draft, d.Run.Request.Actor = t.Repo, false, ""
	publisher := publish.Publisher{Renderer: message.Renderer{Text: t.tools.Text}, GitHub: t.App, Store: t.checkout.Store}
	pull, err := publisher.EnsurePull(ctx, d)
	pull.Local = branch.Branch
	return pull, err
}

// checkBase refuses to bring back commits that were dropped from GitHub's base branch during the run.
func (t target) checkBase(ctx context.Context, mirror *workspace.Mirror, remote workspace.Remote, d pr.Delivery) error {
	sha, err := t.BranchTip(ctx, t.Repo, d.Base)
	if err != nil || sha == "" {
		return err
	}
	tip, err := mirror.FetchCommit(ctx, remote, sha)
	if err == nil && !mirror.Contains(ctx, tip, d.Run.Work.MergeBase) {
		return fault.Refusal("its " + d.Base + " was rewritten during the run, or what this builds on was squashed: " +
			"rebase the local branch onto it, and push that yourself")
	}
	return err
}

// freeOnOrigin numbers a branch's name until GitHub has no other work under it.
func (t target) freeOnOrigin(ctx context.Context, first string, head vcs.Commit) (string, error) {
	for n, name := 2, first; ; n, name = n+1, fmt.Sprintf("%s-%d", first, n) {
		if tip, err := t.BranchTip(ctx, t.Repo, name); err != nil || tip == "" || tip == head.SHA {
			return name, err
		}
	}
}
