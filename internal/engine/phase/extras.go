package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/workspace"
)

// These are a checkout's submodules and LFS objects. The host fetches them, since the sandbox has no token.

// findExtras settles which the run has. Only the default branch says where a submodule comes from.
func (a *attempt) findExtras(ctx context.Context) error {
	work := &a.run.Work
	trusted, err := a.mirror.Tree(ctx, work.Trusted)
	if err != nil {
		return err
	}
	start, err := a.mirror.Tree(ctx, work.Start)
	if err != nil {
		return err
	}
	if work.LFS = trusted.UsesLFS() || start.UsesLFS(); work.LFS {
		if _, err := a.Sandbox.LookPath("git-lfs"); err != nil {
			return halt(run.NotReady, "The repository uses Git LFS, and `git-lfs` is not on the PATH of Colony's server.")
		}
	}
	work.Submodules, err = a.mirror.Submodules(ctx, trusted)
	for i, s := range work.Submodules {
		_, failure := a.fetchSubmodule(ctx, s, true)
		_, refused := errors.AsType[run.Refusal](failure)
		if _, unfetchable := errors.AsType[*workspace.GitError](failure); refused || unfetchable { // many are optional, and the gates will say if this one is not
			work.Submodules[i].Problem = failure.Error()
		} else if failure != nil {
			return failure
		}
	}
	return err
}

// footings are the commits of people's that the run stands on. Its own move no submodule and add no LFS object.
func (a *attempt) footings() []run.Commit {
	work := a.run.Work
	return slices.Compact([]run.Commit{work.Trusted, work.MergeBase, work.Start})
}

// fetchSubmodule asks whether the run may have it either always, or only when there is something to fetch.
func (a *attempt) fetchSubmodule(ctx context.Context, s run.Submodule, ask bool) (*workspace.Mirror, error) {
	source := sync.OnceValues(func() (workspace.Remote, error) {
		return a.Neighbours.Submodule(ctx, a.change.Repo, s, workspace.Reach{Granted: a.siblings(), Fork: a.run.Work.Fork})
	})
	if ask {
		if _, err := source(); err != nil {
			return nil, err
		}
	}
	mirror, err := a.mirror.Submodule(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, commit := range a.footings() {
		sha, err := a.mirror.Gitlink(ctx, commit, s.Path)
		if err == nil && sha != "" && !mirror.Has(ctx, run.Commit{SHA: sha}) {
			var remote workspace.Remote
			if remote, err = source(); err == nil {
				_, err = mirror.FetchCommit(ctx, remote, sha)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return mirror, nil
}

func (a *attempt) submodules() []run.Submodule {
	return slices.DeleteFunc(slices.Clone(a.run.Work.Submodules), func(s run.Submodule) bool { return s.Problem != "" })
}

// checkOut makes a whole checkout of a commit. For agents that only read, LFS files stay pointers.
func (a *attempt) checkOut(ctx context.Context, c checkout, commit run.Commit) error {
	if err := a.mirror.Checkout(ctx, commit, c.dir); err != nil {
		return err
	}
	for _, s := range a.submodules() {
		mirror, err := a.fetchSubmodule(ctx, s, false)
		if err != nil {
			return fmt.Errorf("fetching the submodule %s: %w", s.Path, err)
		}
		sha, err := a.mirror.Gitlink(ctx, commit, s.Path)
		if err == nil && sha != "" && !mirror.Has(ctx, run.Commit{SHA: sha}) { // an agent has moved it, which the guards will say
			sha, err = a.mirror.Gitlink(ctx, a.run.Work.Start, s.Path)
		}
		if err == nil && sha != "" {
			err = mirror.Checkout(ctx, run.Commit{SHA: sha}, filepath.Join(c.dir, s.Path))
		}
		if err != nil {
			return err
		}
	}
	if !a.run.Work.LFS || c.readOnly {
		return nil
	}
	for _, footing := range a.footings() {
		if err := a.mirror.FetchLFS(ctx, func() (workspace.Remote, error) { return a.Source.Remote(ctx, a.change.Repo, workspace.Fetch) }, footing); err != nil {
			return err
		}
	}
	return cmp.Or(a.mirror.EnableLFS(c.dir), a.tidy(ctx, c, workspace.ResetCommand(commit)))
}

// borrowed lists the host's folders that the run's checkouts read their objects from.
func (a *attempt) borrowed(ctx context.Context) ([]string, error) {
	folders := []string{a.mirror.Objects()}
	if _, err := os.Stat(a.mirror.LFS()); err == nil {
		folders = append(folders, a.mirror.LFS())
	}
	for _, s := range a.submodules() {
		mirror, err := a.mirror.Submodule(ctx, s)
		if err != nil {
			return nil, err
		}
		folders = append(folders, mirror.Objects())
	}
	return folders, nil
}
