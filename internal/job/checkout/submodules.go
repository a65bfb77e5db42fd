package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/workspace"
)

// The host fetches submodules and LFS objects, since the sandbox has no token.

// FindExtras settles which of those the run has. Only the default branch says where a submodule comes from.
func FindExtras(ctx context.Context, j *job.Job) error {
	work := &j.Run.Work
	trusted, err := j.Mirror.Tree(ctx, work.Trusted)
	if err != nil {
		return err
	}
	start, err := j.Mirror.Tree(ctx, work.Start)
	if err != nil {
		return err
	}
	if work.LFS = trusted.UsesLFS() || start.UsesLFS(); work.LFS {
		if _, err := j.Sandbox.LookPath("git-lfs"); err != nil {
			return job.Halt(run.NotReady,
				"The repository uses Git LFS, and `git-lfs` is not on the PATH of Colony's server.")
		}
	}
	work.Submodules, err = j.Mirror.Submodules(ctx, trusted)
	for i := 0; i < len(work.Submodules); i++ { //nolint:intrange // it grows by those inside each
		s := work.Submodules[i]
		source := sourceOf(ctx, j, s)
		_, failure := source() // also where the mirror has it: the run may no longer be allowed to
		if failure == nil {
			failure = findNested(ctx, j, s, source)
		}
		// Many are optional, and the gates will say if this one is not.
		if fault.IsRefusal(failure) || errors.As(failure, new(*workspace.GitError)) {
			work.Submodules[i].Problem = failure.Error()
		} else if failure != nil {
			return failure
		}
	}
	return err
}

const maxNesting, maxSubmodules = 4, 200

// findNested fetches a submodule, and adds its own to the run's: those that it has where the default branch pins it.
func findNested(ctx context.Context, j *job.Job, s vcs.Submodule, from source) error {
	work := &j.Run.Work
	mirror, err := fetchSubmodule(ctx, j, s, from)
	if err != nil {
		return err
	}
	sha, err := gitlink(ctx, j, work.Trusted, s)
	if err != nil {
		return err
	}
	tree, err := mirror.Tree(ctx, vcs.Commit{SHA: sha, Tree: sha})
	if err != nil {
		return err
	}
	depth := len(collect.Filter(work.Submodules,
		func(outer vcs.Submodule) bool { return strings.HasPrefix(s.Path, outer.Path+"/") }))
	own, err := mirror.Submodules(ctx, tree)
	for _, inner := range own {
		if depth < maxNesting && len(work.Submodules) < maxSubmodules {
			work.Submodules = append(work.Submodules, s.Nested(inner))
		}
	}
	return err
}

// gitlink is the commit at which a submodule stands in one of the repository's, or nothing.
func gitlink(ctx context.Context, j *job.Job, commit vcs.Commit, s vcs.Submodule) (string, error) {
	all := j.Run.Work.Submodules
	i := slices.IndexFunc(all, func(outer vcs.Submodule) bool { return outer.Path == s.Within })
	if i < 0 {
		return j.Mirror.Gitlink(ctx, commit, s.Path)
	}
	sha, err := gitlink(ctx, j, commit, all[i])
	if err != nil {
		return "", err
	}
	outer, err := j.Mirror.Submodule(ctx, all[i])
	if err != nil || sha == "" || !outer.Has(ctx, vcs.Commit{SHA: sha}) {
		return "", err
	}
	return outer.Gitlink(ctx, vcs.Commit{Tree: sha}, strings.TrimPrefix(s.Path, s.Within+"/"))
}

// bases are the commits of people's that the run stands on. Its own move no submodule and add no LFS object.
func bases(j *job.Job) []vcs.Commit {
	return slices.Compact([]vcs.Commit{j.Run.Work.Trusted, j.Run.Work.MergeBase, j.Run.Work.Start})
}

type source func() (workspace.Remote, error)

func sourceOf(ctx context.Context, j *job.Job, s vcs.Submodule) source {
	return sync.OnceValues(func() (workspace.Remote, error) {
		return j.Target.Submodule(ctx, j.Repo, s, workspace.Reach{Granted: j.Siblings(), Fork: j.Run.Work.Fork})
	})
}

func fetchSubmodule(ctx context.Context, j *job.Job, s vcs.Submodule, from source) (*workspace.Mirror, error) {
	mirror, err := j.Mirror.Submodule(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, commit := range bases(j) {
		sha, err := gitlink(ctx, j, commit, s)
		if err == nil && sha != "" && !mirror.Has(ctx, vcs.Commit{SHA: sha}) {
			var remote workspace.Remote
			if remote, err = from(); err == nil {
				_, err = mirror.FetchCommit(ctx, remote, sha)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return mirror, nil
}

func (c *Checkout) fillSubmodule(ctx context.Context, commit vcs.Commit, s vcs.Submodule) error {
	j := c.job
	mirror, err := fetchSubmodule(ctx, j, s, sourceOf(ctx, j, s))
	if err != nil {
		return fmt.Errorf("fetching the submodule %s: %w", s.Path, err)
	}
	sha, err := gitlink(ctx, j, commit, s)
	if err == nil && sha != "" && !mirror.Has(ctx, vcs.Commit{SHA: sha}) { // an agent moved it, as the guards will say
		sha, err = gitlink(ctx, j, j.Run.Work.Start, s)
	}
	if err != nil || sha == "" {
		return err
	}
	return mirror.Checkout(ctx, vcs.Commit{SHA: sha}, filepath.Join(c.Dir, s.Path))
}

// fetchExtras has the mirror hold the submodules and LFS objects of the commits that the run stands on.
func fetchExtras(ctx context.Context, j *job.Job) error {
	for _, s := range j.Run.Work.FetchedSubmodules() {
		if _, err := fetchSubmodule(ctx, j, s, sourceOf(ctx, j, s)); err != nil {
			return fmt.Errorf("fetching the submodule %s: %w", s.Path, err)
		}
	}
	for _, base := range bases(j) {
		if !j.Run.Work.LFS {
			break
		}
		if err := j.Mirror.FetchLFS(ctx, func() (workspace.Remote, error) { return j.Origin(ctx) }, base); err != nil {
			return err
		}
	}
	return nil
}

// objectFolders lists the host's folders that the run's checkouts read their objects from.
func objectFolders(ctx context.Context, j *job.Job) ([]string, error) {
	folders := []string{j.Mirror.Objects()}
	if _, err := os.Stat(j.Mirror.LFS()); err == nil {
		folders = append(folders, j.Mirror.LFS())
	}
	for _, s := range j.Run.Work.FetchedSubmodules() {
		mirror, err := j.Mirror.Submodule(ctx, s)
		if err != nil {
			return nil, err
		}
		folders = append(folders, mirror.Objects())
	}
	return folders, nil
}
