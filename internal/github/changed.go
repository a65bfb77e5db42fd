package github

import (
	"context"
	"net/http"
	"slices"
	"time"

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
func (a *App) changedSince(ctx context.Context, repo run.Repo, since time.Time) (changed []Issue, _ error) {
	a.mu.Lock()
	last := a.listings[repo.ID]
	a.mu.Unlock()
	for number := 1; number != 0; {
		page := a.in(repo, "/issues?state=all&sort=updated&direction=desc").page(number, sweepPage)
		if number == 1 && last.etag != "" && last.latest.Before(since) {
			page = page.withHeader(ifNoneMatch, last.etag)
		}
		items, response, err := send[[]Issue](ctx, page, repeatable, http.MethodGet, nil)
		switch {
		case hasStatus(err, http.StatusNotModified):
			return nil, nil
		case err != nil:
			return nil, err
		case number == 1:
			a.noteListing(repo, response.Header.Get("ETag"), items)
		}
		if old := slices.IndexFunc(items, func(i Issue) bool { return i.UpdatedAt.Before(since) }); old >= 0 {
			return append(changed, items[:old]...), nil
		}
		changed, number = append(changed, items...), response.NextPage
	}
	return changed, nil
}

func (a *App) noteListing(repo run.Repo, etag string, firstPage []Issue) {
	now := listing{etag: etag}
	if len(firstPage) > 0 {
		now.latest = firstPage[0].UpdatedAt
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listings[repo.ID] = now
}
