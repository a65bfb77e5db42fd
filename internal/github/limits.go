package github

import (
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"

	"colony.example/colony/internal/run"
)

// A Pace is at most so many writes in any stretch of time.
type Pace struct {
	Writes int
	Within time.Duration
}

// Paces are a site's secondary limits on creating content. Enterprise Server has none unless it says so, in a refusal.
func Paces(site *url.URL) []Pace {
	if !isCloud(site) {
		return nil
	}
	return []Pace{{80, time.Minute}, {500, time.Hour}}
}

// limits keeps each installation within its own rate limits. A request that
// would break one fails at once as an outage, so it holds no worker while it waits.
type limits struct {
	mu     sync.Mutex
	rest   map[int64]*run.OutageError // GitHub's last refusal
	until  map[int64]time.Time
	writes map[int64][]time.Time // the latest, oldest first
}

// heed notes a refusal that says how long to wait, and returns it.
func (l *limits) heed(installation int64, err error) error {
	if refusal, ok := errors.AsType[*run.OutageError](err); ok && refusal.RetryAfter > 0 {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.rest == nil {
			l.rest, l.until = map[int64]*run.OutageError{}, map[int64]time.Time{}
		}
		l.rest[installation], l.until[installation] = refusal, time.Now().Add(refusal.RetryAfter)
	}
	return err
}

func (l *limits) resting(installation int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if wait := time.Until(l.until[installation]); wait > 0 {
		return outage(l.rest[installation].Err, wait)
	}
	return nil
}

// pace counts a write, unless it must wait.
func (l *limits) pace(installation int64, paces []Pace) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	writes, wait, most := l.writes[installation], time.Duration(0), 0
	for _, pace := range paces {
		if most = max(most, pace.Writes); len(writes) >= pace.Writes {
			wait = max(wait, time.Until(writes[len(writes)-pace.Writes].Add(pace.Within)))
		}
	}
	if wait > 0 {
		return outage(errors.New("Colony is keeping to its limit on creating content"), wait) //nolint:staticcheck // a name
	}
	if l.writes == nil {
		l.writes = map[int64][]time.Time{}
	}
	writes = append(writes, time.Now())
	l.writes[installation] = writes[max(len(writes)-most, 0):]
	return nil
}

// HasWritesToSpare reports whether an installation has used less than half of each limit on content.
// What can wait is made only then, which leaves the rest to the runs.
func (a *App) HasWritesToSpare(installation int64) bool {
	a.limits.mu.Lock()
	defer a.limits.mu.Unlock()
	writes := a.limits.writes[installation]
	return !slices.ContainsFunc(a.config.Paces, func(pace Pace) bool {
		half := (pace.Writes + 1) / 2
		return len(writes) >= half && time.Since(writes[len(writes)-half]) < pace.Within
	})
}

// admit says whether a request may go out now.
func (a *App) admit(installation int64, writes bool) error {
	if err := a.limits.resting(installation); err != nil || !writes {
		return err
	}
	if a.config.MayWrite != nil {
		if err := a.config.MayWrite(); err != nil {
			return outage(err, 0)
		}
	}
	return nil
}
