package github

import (
	"context"
	"net/http"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// sweepPage is small because few issues change between two sweeps.
const sweepPage = 10

// listing is how a repository's issues last stood. It keeps a quiet repository's
// sweeps free for a few bytes, where the response cache would need a whole page.
type listing struct {
	etag   string
	latest time.Time // when any issue last changed
}

// changedSince lists issues and pull requests, the latest first.
func (a *App) changedSince(ctx context.Context, repo run.Repo, since time.Time) ([]conversation, error) {
	a.mu.Lock()
	last := a.listings[repo.ID]
	a.mu.Unlock()
	return readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]conversation, *gh.Response, error) {
		page.PerPage = sweepPage
		unlessQuiet := func(request *http.Request) {
			if page.Page == 1 && last.etag != "" && last.latest.Before(since) {
				request.Header.Set(ifNoneMatch, last.etag)
			}
		}
		items, response, err := raw[[]conversation](ctx, c, http.MethodGet, "repos/"+repo.String()+"/issues?state=all&sort=updated&direction=desc&"+pageQuery(page), nil, unlessQuiet)
		switch {
		case response != nil && response.StatusCode == http.StatusNotModified:
			return nil, &gh.Response{}, nil
		case err != nil:
			return nil, response, err
		case page.Page == 1:
			a.noteListing(repo, response.Header.Get("ETag"), items)
		}
		if old := slices.IndexFunc(items, func(item conversation) bool { return item.UpdatedAt.Before(since) }); old >= 0 {
			items, response.NextPage = items[:old], 0
		}
		return items, response, nil
	})
}

func (a *App) noteListing(repo run.Repo, etag string, firstPage []conversation) {
	now := listing{etag: etag}
	if len(firstPage) > 0 {
		now.latest = firstPage[0].UpdatedAt
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listings[repo.ID] = now
}
