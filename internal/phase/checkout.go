package phase

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

// checkout is a working tree with the package cache that goes with it.
type checkout struct {
	dir       string
	cache     sandbox.Cache
	readOnly  bool
	untouched bool // nothing has run in it
}

// checkoutIn has a private layer over the repository's package cache.
func (a *attempt) checkoutIn(dir string) checkout {
	return checkout{
		dir:   filepath.Join(dir, "files"),
		cache: sandbox.Cache{Shared: a.sharedCache(), Private: filepath.Join(dir, "cache")},
	}
}

// sharedCache keeps what the operator's credentials have fetched away from the runs that get none.
func (a *attempt) sharedCache() string {
	if a.run.Work.Granted {
		return subfolder(a.Folders.Caches, a.change.Repo.ID) + ".granted"
	}
	return subfolder(a.Folders.Caches, a.change.Repo.ID)
}

// emptyCheckout is the place for one that ends with the attempt.
func (a *attempt) emptyCheckout() (checkout, error) {
	dir, err := a.folder("checkout")
	if err != nil {
		return checkout{}, err
	}
	return a.checkoutIn(dir), nil
}

// freshCheckout is one that no agent has touched.
func (a *attempt) freshCheckout(ctx context.Context, commit run.Commit) (checkout, error) {
	c, err := a.emptyCheckout()
	if err != nil {
		return c, err
	}
	return c, a.checkOut(ctx, c, commit)
}

// readingCheckout shows the run's head to agents that must not change it. It is
// fresh, so that they read the commit and not what its author left lying about.
func (a *attempt) readingCheckout(ctx context.Context) (checkout, error) {
	c, err := a.emptyCheckout()
	if err != nil {
		return c, err
	}
	c.cache, c.readOnly = sandbox.Cache{}, true
	return c, a.checkOut(ctx, c, a.run.Work.Head)
}

// agentCheckout returns the run's own checkout at its head, with the edits of a call that was cut short, if one was.
func (a *attempt) agentCheckout(ctx context.Context, b *brief) (checkout, error) {
	c, err := a.keptCheckout(ctx)
	if err != nil {
		return c, err
	}
	unfinished, err := a.Store.UnfinishedCall(ctx, a.callKey(b))
	if err != nil || unfinished.Bundle == nil {
		return c, err
	}
	if err := a.mirror.Borrow(ctx, workspace.Saved{Bundle: unfinished.Bundle}); err != nil {
		return c, err
	}
	b.note("Work so far", "An earlier agent was stopped in the middle of this job. Its edits are in the checkout: `git diff HEAD` shows them. Carry on from there.")
	return c, a.tidy(ctx, c, workspace.ResumeCommand(unfinished.Head))
}

// keptCheckout is the one that the run's agents keep between calls, with what
// setup and their builds have put there, or else a new one.
func (a *attempt) keptCheckout(ctx context.Context) (checkout, error) {
	dir, head := subfolder(a.Folders.Checkouts, a.run.ID), a.run.Work.Head
	c := a.checkoutIn(dir)
	if holds, _ := os.ReadFile(a.cleanMark()); string(holds) == head.SHA {
		return c, errors.Join(os.Remove(a.cleanMark()), a.tidy(ctx, c, workspace.ResetCommand(head)))
	}

	if err := errors.Join(sandbox.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return c, err
	}
	// Setup passed on the base commit. If it fails now, mending it is the agent's job.
	if _, err := a.setUp(ctx, c, head); err != nil {
		return c, err
	}
	return c, a.tidy(ctx, c, workspace.AfterSetupCommand(head))
}

// cleanMark names the commit whose files the kept checkout holds. It is absent
// while an agent is at work, so that a checkout left by a failed call is never reused.
func (a *attempt) cleanMark() string {
	return filepath.Join(subfolder(a.Folders.Checkouts, a.run.ID), "holds")
}

func (a *attempt) markClean(head run.Commit) error {
	return os.WriteFile(a.cleanMark(), []byte(head.SHA), 0o600)
}

func (a *attempt) tidy(ctx context.Context, c checkout, command []string) error {
	return a.inBox(ctx, c, a.packageAccess(), nil, func(b box) error { return a.housekeep(ctx, b, "tidying the checkout", command) })
}
