package intake

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
)

// Inbox is where webhooks are put. It commits those that arrive together in one transaction, and wakes Drain.
type Inbox struct {
	store    *store.Store
	received chan struct{}

	mu         sync.Mutex
	open       *group // takes events while the one before it commits
	committing sync.Mutex
	noted      time.Time // guarded by committing
}

type group struct {
	events []store.InboxEvent
	done   chan struct{}
	err    error
}

// commitTimeout is under the ten seconds that GitHub waits for an answer.
const commitTimeout = 4 * time.Second

// NewInbox returns the inbox that the webhook fills and Drain empties.
func NewInbox(s *store.Store) *Inbox { return &Inbox{store: s, received: make(chan struct{}, 1)} }

// Receive returns once the events are on disk. Whoever opens a group commits it.
func (box *Inbox) Receive(ctx context.Context, d github.Delivery) error {
	events := Events(d)
	box.mu.Lock()
	first := box.open == nil
	if first {
		box.open = &group{done: make(chan struct{})}
	}
	g := box.open
	g.events = append(g.events, events...)
	box.mu.Unlock()
	if first {
		box.commit(context.WithoutCancel(ctx), g)
	}
	<-g.done
	return g.err
}

func (box *Inbox) commit(ctx context.Context, g *group) {
	box.committing.Lock()
	defer box.committing.Unlock()
	box.mu.Lock()
	box.open = nil
	box.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	g.err = box.store.Receive(ctx, g.events)
	close(g.done)
	select {
	case box.received <- struct{}{}:
	default:
	}
	if g.err == nil && time.Since(box.noted) > time.Hour && box.store.NoteAt(ctx, store.Delivered, time.Now()) == nil {
		box.noted = time.Now()
	}
}

// Events is deliveries as the inbox keeps them.
func Events(deliveries ...github.Delivery) (events []store.InboxEvent) {
	for _, d := range deliveries {
		for i, s := range d.Signals {
			encoded, _ := json.Marshal(s) // its times were decoded from JSON, and nothing else can fail
			events = append(events, store.InboxEvent{Key: d.Key(i), RepoID: s.Repo.ID, Number: s.Number, Signal: encoded})
		}
	}
	return events
}
