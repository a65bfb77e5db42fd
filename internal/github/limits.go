package github

import (
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/run/fault"
)

// A WriteLimit is at most so many writes in any stretch of time.
type WriteLimit struct {
	Writes int
	Within time.Duration
}

// WriteLimits are a site's secondary limits on creating content. Enterprise Server has none unless a refusal says so.
func WriteLimits(site *url.URL) []WriteLimit {
	if !isCloud(site) {
		return nil
	}
	return []WriteLimit{{80, time.Minute}, {500, time.Hour}}
}

// limits keeps each installation within its own rate limits. A request that
// would break one fails at once as an outage, so it holds no worker while it waits.
type limits struct {
	clock   clockwork.Clock
	mu      sync.Mutex
	refusal map[int64]refusal     // GitHub's last
	writes  map[int64][]time.Time // the latest, oldest first
}

type refusal struct {
	err   error
	until time.Time
}

// note remembers a refusal that says how long to wait, and returns it.
func (l *limits) note(installation int64, err error) error {
	if limit, ok := errors.AsType[*fault.Outage](err); ok && limit.RetryAfter > 0 {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.refusal[installation] = refusal{limit.Err, l.clock.Now().Add(limit.RetryAfter)}
	}
	return err
}

// limited repeats GitHub's last refusal until its wait is over.
func (l *limits) limited(installation int64) error {
	l.mu.Lock()
	last := l.refusal[installation]
	l.mu.Unlock()
	if wait := l.clock.Until(last.until); wait > 0 {
		return outage(last.err, wait)
	}
	return nil
}

// countContent counts a write that creates content, unless it must wait.
func (l *limits) countContent(installation int64, allowed []WriteLimit) error {
	if err := l.limited(installation); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	writes, wait, most := l.writes[installation], time.Duration(0), 0
	for _, limit := range allowed {
		most, wait = max(most, limit.Writes), max(wait, limit.wait(l.clock, writes))
	}
	if wait > 0 {
		return outage(errors.New("Colony is keeping to its limit on creating content"), wait) //nolint:staticcheck // a name
	}
	writes = append(writes, l.clock.Now())
	l.writes[installation] = writes[max(len(writes)-most, 0):]
	return nil
}

// wait is how long the next write must wait, if that is above zero.
func (p WriteLimit) wait(clock clockwork.Clock, writes []time.Time) time.Duration {
	if len(writes) < p.Writes {
		return 0
	}
	return clock.Until(writes[len(writes)-p.Writes].Add(p.Within))
}

// HasWritesToSpare reports whether an installation has used less than half of each limit on content.
// What can wait is made only then, which leaves the rest to the runs.
func (a *App) HasWritesToSpare(installation int64) bool {
	a.limits.mu.Lock()
	defer a.limits.mu.Unlock()
	return !slices.ContainsFunc(a.config.WriteLimits, func(p WriteLimit) bool {
		return WriteLimit{(p.Writes + 1) / 2, p.Within}.wait(a.limits.clock, a.limits.writes[installation]) > 0
	})
}

// admit says whether a request may go out now.
func (a *App) admit(installation int64, writes bool) error {
	if err := a.limits.limited(installation); err != nil || !writes || a.config.MayWrite == nil {
		return err
	}
	if err := a.config.MayWrite(); err != nil {
		return outage(err, 0)
	}
	return nil
}
