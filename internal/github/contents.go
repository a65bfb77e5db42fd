package github

import (
	"context"
	"path"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// A place is a path in one of an owner's repositories. An empty ref is the default branch, and "." is the root.
type place struct{ repo, ref, path string }

type content = *gh.RepositoryContent

type absence struct {
	installation int64
	place
}

const (
	// maxListing is where GitHub cuts a folder's listing short.
	maxListing = 1000
	// missingRepoFor is how long another repository is taken to be missing, unless the App is seen to be on it.
	missingRepoFor = 10 * time.Minute
)

// contents returns a file, or a folder's entries, or neither for what is not there.
//
// A 404 has no ETag, so each one counts against the rate limit. What was missing once is therefore
// looked for in its folder's listing, which is free while it is unchanged, and is never out of date.
func (a *App) contents(ctx context.Context, repo run.Repo, at place) (file content, entries []content, err error) {
	key := absence{repo.Installation, at}
	a.mu.Lock()
	since, missing := a.absent[key]
	a.mu.Unlock()
	if missing && at.path != "." {
		_, beside, err := a.contents(ctx, repo, place{at.repo, at.ref, path.Dir(at.path)})
		listed := slices.ContainsFunc(beside, func(entry content) bool { return entry.GetPath() == at.path })
		if err != nil || (!listed && len(beside) < maxListing) {
			return nil, nil, err
		}
	} else if missing && at.repo != repo.Name && time.Since(since) < missingRepoFor {
		return nil, nil, nil
	}

	within, options := path.Join("/", at.path)[1:], &gh.RepositoryContentGetOptions{Ref: at.ref}
	err = a.call(ctx, repo.Installation, repeatable, func(c *gh.Client) (err error) {
		file, entries, _, err = c.Repositories.GetContents(ctx, repo.Owner, at.repo, within, options)
		return err
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	if IsGone(err) {
		a.absent[key] = time.Now()
		return nil, nil, nil
	}
	delete(a.absent, key)
	return file, entries, err
}

// noteRepo forgets that a repository was missing.
func (a *App) noteRepo(repo run.Repo) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.absent, absence{repo.Installation, place{repo.Name, "", "."}})
}
