package github

import "time"

// Backdate has a repository's issues seem to have last changed at some time, as of the last sweep.
func (a *App) Backdate(repoID int64, to time.Time) {
	a.listings[repoID] = listing{etag: a.listings[repoID].etag, latest: to}
}

// HandledEvents is handledEvents.
var HandledEvents = handledEvents
