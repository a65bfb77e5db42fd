package intake

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run/fault"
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
	due := g.err == nil && time.Since(box.noted) > time.Hour
	if due && box.store.SetLastTime(ctx, store.Delivered, time.Now()) == nil {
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

const (
	handlers     = 8
	pollInterval = 250 * time.Millisecond // for postponed events; new ones wake Drain
	// drainGap is the least time between two reads, so that in a flood each finds a batch, and storing goes first.
	drainGap = 40 * time.Millisecond
	// A read scans every event that waits behind another, so a slow one is followed by a gap this many times as long.
	gapPerRead = 10
)

// Drain handles events, several at a time, until ctx ends. It needs no
// recovery: an event stays in the inbox until the transition that it causes commits.
func (in *Intake) Drain(ctx context.Context, box *Inbox) {
	var group sync.WaitGroup
	defer group.Wait()
	busy := map[int64]bool{}
	finished := make(chan int64, handlers)
	poll := time.Tick(pollInterval)

	for {
		reminding := errors.Join(in.Store.PostReminders(ctx), in.Store.AdvanceLoops(ctx))
		began := time.Now()
		events, err := in.Store.DueEvents(ctx, 2*handlers)
		next := began.Add(min(max(drainGap, gapPerRead*time.Since(began)), time.Second))
		if err = errors.Join(reminding, err); err != nil && ctx.Err() == nil {
			in.Log.Error("reading the inbox", "error", err)
		}
		for _, event := range events {
			if busy[event.ID] || len(busy) == handlers {
				continue
			}
			busy[event.ID] = true
			group.Go(func() {
				in.handleOrPostpone(ctx, event)
				finished <- event.ID
			})
		}
		select {
		case <-ctx.Done():
			return
		case id := <-finished:
			delete(busy, id)
		case <-box.received:
		case <-poll:
		}
		time.Sleep(time.Until(next))
		for range len(finished) {
			delete(busy, <-finished)
		}
	}
}

// handleOrPostpone treats a failure of Colony's own like an outage. The event frees its handler, and is
// tried for about a day, after which it would only be holding up the later ones about the same thing.
func (in *Intake) handleOrPostpone(ctx context.Context, event store.InboxEvent) {
	err := panics.Catch(func() error { return in.handle(ctx, event) }) // or one event could crash every start
	panics.Log(in.Log, err)
	if err == nil || ctx.Err() != nil {
		return
	}
	again, failed := in.postpone(ctx, event, &fault.Outage{Err: err})
	in.Log.Error("handling a signal", "key", event.Key, "error", err, "retry", again)
	if !again {
		failed = in.Store.Dismiss(ctx, event)
	}
	if failed != nil { // a database that cannot be written must not make a busy loop
		select {
		case <-ctx.Done():
		case <-time.After(in.Breaker.Backoff):
		}
	}
}
