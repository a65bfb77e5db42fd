package workspace

import (
	"context"
	"sync"
)

// Locks is a set of locks, one for each ID, that take no room while they are free.
type Locks struct {
	mu   sync.Mutex
	held map[int64]chan struct{} // each is closed on release
}

// Lock waits for an ID's lock.
func (l *Locks) Lock(ctx context.Context, id int64) (unlock func(), err error) {
	for {
		unlock, released := l.try(id)
		if unlock != nil {
			return unlock, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// TryLock takes an ID's lock only if it is free.
func (l *Locks) TryLock(id int64) (unlock func(), ok bool) {
	unlock, _ = l.try(id)
	return unlock, unlock != nil
}

func (l *Locks) try(id int64) (unlock func(), released <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if theirs, taken := l.held[id]; taken {
		return nil, theirs
	}
	if l.held == nil {
		l.held = map[int64]chan struct{}{}
	}
	ours := make(chan struct{})
	l.held[id] = ours
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.held, id)
		close(ours)
	}, nil
}
