package local

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/text/collect"
)

// A stack is builds that each go on top of the one before. It keeps no state of its own: its top is found afresh from
// the runs and the branches, so a person can merge, close or delete any part of it meanwhile.

// maxStack is how many of the latest runs are searched for it.
const maxStack = 200

// delivered lists the builds that have left a branch, the latest to do so first.
func (b Runs) delivered(ctx context.Context) ([]store.Listed, error) {
	runs, err := b.Store.List(ctx, store.Filter{Scope: store.Only(repoID), Limit: maxStack})
	runs = collect.Filter(runs, func(l store.Listed) bool { return l.Run.Flow.OpensPull() && l.Run.Work.Delivered })
	slices.SortStableFunc(runs, func(x, y store.Listed) int { return y.Updated.Compare(x.Updated) })
	return runs, err
}

// StackTop is the branch of the latest stacked build that has no caveat, and that adds to the person's commit.
// For a pull request to go on top, that build's own must be open. It is empty where there is none.
func (b Runs) StackTop(ctx context.Context, here run.OnCheckout) (string, error) {
	builds, err := b.delivered(ctx)
	if err != nil || !here.Stacked {
		return "", err
	}
	commit := here.Pins[0].SHA
	ahead, err := b.git(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains", commit, "--no-merged", commit,
		"refs/heads/")
	for _, build := range builds {
		theirs, pull := build.Run.Request.Checkout(), *build.Run.Work.PullRequest
		if !theirs.Stacked || theirs.Home != here.Home || build.Run.Result() == run.Flawed ||
			!slices.Contains(strings.Fields(ahead), pull.OnCheckout()) || (here.OpenPull && pull.Number <= 0) {
			continue
		}
		if pull.Number <= 0 || b.GitHub == nil {
			return pull.OnCheckout(), nil
		}
		facts, err := b.GitHub.PullFacts(ctx, b.GitHub.Repo, pull.Number)
		if err != nil {
			return "", err
		}
		// Commits that the person has added and not pushed are not Colony's to publish.
		if tip, _ := b.Pin(ctx, pull.OnCheckout()); facts.Open && (tip.SHA == pull.Head || tip.SHA == facts.Head) {
			return pull.OnCheckout(), nil
		}
	}
	return "", err
}

// PullBase is the branch on GitHub for a pull request whose commits follow a local branch's, with the number of the
// open pull request from that, if it is not the person's own branch.
func (b Runs) PullBase(ctx context.Context, home, start string) (branch string, below int, err error) {
	builds, err := b.delivered(ctx)
	if err != nil || start == home {
		return home, 0, err
	}
	for _, build := range builds {
		pull := build.Run.Work.PullRequest
		if pull.Number <= 0 || (pull.Local != start && pull.Branch != start) {
			continue
		}
		switch facts, err := b.GitHub.PullFacts(ctx, b.GitHub.Repo, pull.Number); {
		case err != nil || facts.Open:
			return pull.Branch, pull.Number, err
		case !facts.Merged:
			return "", 0, fault.Refusal(fmt.Sprintf("%s has the commits of #%d, which was closed without a merge",
				start, pull.Number))
		default: // into what, is where its commits are now
			start = facts.Base
		}
	}
	return home, 0, nil
}

// CheckPull refuses a local branch from which a pull request would publish commits that are not Colony's.
func (b Runs) CheckPull(ctx context.Context, home, start string) error {
	tip, err := b.Pin(ctx, start)
	if err != nil {
		return err
	}
	if tip.Name, _, err = b.PullBase(ctx, home, start); err == nil {
		err = b.CheckPushed(ctx, b.GitHub, tip)
	}
	if fault.IsRefusal(err) && start != home {
		return fmt.Errorf("%s has commits that no open pull request has: merge it and push, or delete it", start)
	}
	return err
}

// newerBase is a spec's branch, if that has got the commits of others since its run began.
func (b Runs) newerBase(ctx context.Context, r run.Run) string {
	here := r.Request.Checkout()
	if here.Trailer == "" || !r.Prepared() || r.MayHavePushed() || !b.hasBranch(ctx, here.Onto) ||
		b.contains(ctx, r.Work.Start.SHA, "refs/heads/"+here.Onto) {
		return ""
	}
	return here.Onto
}
