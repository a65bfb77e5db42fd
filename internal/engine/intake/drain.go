package intake

import (
	"context"
	"errors"
	"sync"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
)

const (
	handlers     = 8
	pollInterval = 250 * time.Millisecond // for postponed letters; new ones ring the bell
	// drainGap is the least time between two looks, so that in a flood each finds a batch, and storing goes first.
	drainGap = 40 * time.Millisecond
	// A look reads past every letter that waits behind another, so a slow one is followed by a gap this many times as long.
	gapPerLook = 10
)

// Drain handles letters, several at a time, until ctx ends. It needs no
// recovery: a letter stays in the inbox until the transition that it causes commits.
func (in *Intake) Drain(ctx context.Context, box *Inbox) {
	var group sync.WaitGroup
	defer group.Wait()
	inHand := map[int64]bool{}
	finished := make(chan int64, handlers)
	poll := time.Tick(pollInterval)

	for {
		reminding := errors.Join(in.Store.PostReminders(ctx), in.Store.TendLoops(ctx))
		began := time.Now()
		letters, err := in.Store.DueEvents(ctx, 2*handlers)
		next := began.Add(min(max(drainGap, gapPerLook*time.Since(began)), time.Second))
		if err = errors.Join(reminding, err); err != nil && ctx.Err() == nil {
			in.Log.Error("reading the inbox", "error", err)
		}
		for _, letter := range letters {
			if inHand[letter.ID] || len(inHand) == handlers {
				continue
			}
			inHand[letter.ID] = true
			group.Go(func() {
				in.handleOrSetAside(ctx, letter)
				finished <- letter.ID
			})
		}
		select {
		case <-ctx.Done():
			return
		case id := <-finished:
			delete(inHand, id)
		case <-box.bell:
		case <-poll:
		}
		time.Sleep(time.Until(next))
		for range len(finished) {
			delete(inHand, <-finished)
		}
	}
}

// handleOrSetAside treats a failure of Colony's own like an outage. The letter frees its handler, and is
// tried for about a day, after which it would only be holding up the later ones about the same thing.
func (in *Intake) handleOrSetAside(ctx context.Context, letter store.InboxEvent) {
	err := panics.Catch(func() error { return in.handle(ctx, letter) }) // or a stored letter could bring down every start
	panics.Log(in.Log, err)
	if err == nil || ctx.Err() != nil {
		return
	}
	pause, again := in.Breaker.Retry(&letter.Streak, &run.OutageError{Err: err})
	in.Log.Error("handling a signal", "key", letter.Key, "error", err, "retry", again)
	if again {
		err = in.Store.Postpone(ctx, letter, time.Now().Add(pause))
	} else {
		err = in.Store.Dismiss(ctx, letter)
	}
	if err != nil { // a database that cannot be written must not make a busy loop
		select {
		case <-ctx.Done():
		case <-time.After(in.Breaker.Backoff):
		}
	}
}
