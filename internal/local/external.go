package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// QueueVia says that an external request is from `colony queue`.
const QueueVia = "colony queue"

// intake is all the intake that a checkout needs: loops get their next round, and external requests become builds.
func (b *Session) intake(ctx context.Context) {
	for ticks := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-ticks {
		events, err := b.Store.DueEvents(ctx, 1)
		for _, event := range events {
			err = errors.Join(err, b.takeRequest(ctx, event))
		}
		if err = errors.Join(err, b.Store.AdvanceLoops(ctx)); err != nil && ctx.Err() == nil {
			b.tools.Log.Error("taking up requests", "error", err)
		}
	}
}

func (b *Session) takeRequest(ctx context.Context, event store.InboxEvent) error {
	trace, err := b.Store.Trace(ctx, event.Key)
	if err != nil || trace == nil {
		return cmp.Or(err, b.Store.Dismiss(ctx, event))
	}
	e := trace.Request
	request, err := b.Request(ctx)
	if e.Local != nil { // where the checkout stood when it was added
		request.Base, request.Local = e.Local.Home, e.Local
	} else if err != nil {
		return err
	}
	request = e.Into(request)
	request.At, request.Number, request.Title, request.Body = trace.Added, e.Number, e.Title, e.Body
	request.Comments, request.Withheld = e.Comments, e.Withheld
	request.Priority = spec.Parse(e.Body, func(string) bool { return true }).Priority
	if e.Number == 0 {
		if e.Number, err = b.Store.NextLocalNumber(ctx); err != nil {
			return err
		}
	}
	return b.Store.Transition(ctx, store.ByRequest(event, run.Ref{Repo: b.Repo(), Number: e.Number}),
		func(c store.Current) store.Next {
			if active := c.Active(); active != nil {
				body := fmt.Sprintf("It has run %d already.", active.ID)
				return store.Next{Notices: []run.Notice{{Key: event.Key, Reaction: run.Declined, Body: body}}}
			}
			return store.Next{Moves: []run.Move{run.Enqueue(run.BuildFlow, request)}}
		})
}

// RequeuePaused has the queue's next start take in its builds that were paused.
func (b *Session) RequeuePaused(ctx context.Context) error {
	unfinished, err := b.Store.Unfinished(ctx, repoID)
	for _, e := range unfinished {
		if e.Run.State == run.Paused && e.Run.Request.Via == QueueVia {
			err = errors.Join(err, b.Store.Control(ctx, e.Run.ID, func(r run.Run, _ money.Amount) (run.Move, error) {
				return r.PutOnHold(), nil
			}))
		}
	}
	return err
}
