package phase

import (
	"context"
	"path/filepath"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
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

func (a *attempt) tidy(ctx context.Context, c checkout, command []string) error {
	return a.inBox(ctx, c, a.packageAccess(), nil, func(b box) error { return a.housekeep(ctx, b, "tidying the checkout", command) })
}
