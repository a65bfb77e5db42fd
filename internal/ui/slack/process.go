package slack

import (
	"context"
	"errors"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

// idleGaps is how many gaps pass between two checks of a run that is not at work.
const idleGaps = 10

// processAll takes requests one at a time, which is what makes the hourly limit exact.
func (b *Bot) processAll(ctx context.Context) {
	for ctx.Err() == nil {
		r, err := b.Store.NextSlackRequest(ctx)
		if err == nil && r != nil {
			b.process(ctx, r)
			// If ctx has ended this saves nothing, so a stop is not counted as a failure.
			if err = b.Store.SaveSlackRequest(ctx, r); err == nil {
				continue
			}
		}
		if err != nil && ctx.Err() == nil {
			b.Log.Error("keeping Slack's requests", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-b.received:
		case <-time.After(max(b.Gap, time.Millisecond)):
		}
	}
}

// process takes a request one step, and sets when the next is due.
func (b *Bot) process(ctx context.Context, r *store.SlackRequest) {
	if r.Stage == store.SlackReceived || r.Stage == store.SlackAccepted {
		b.processUnfiled(ctx, r)
		return
	}
	now, err := b.progressOf(ctx, r)
	if err == nil {
		err = b.show(ctx, r, now)
	}
	if err != nil {
		if !b.retry(ctx, r, err) {
			b.Log.Error("giving up on a Slack thread; the work on GitHub is not affected", "key", r.Key())
			r.Due = time.Time{}
		}
		return
	}
	r.Streak = run.Streak{}
	switch now.pace {
	case moving:
		r.Due = time.Now().Add(b.Gap)
	case idle:
		r.Due = time.Now().Add(idleGaps * b.Gap)
	case over:
		r.Due = time.Time{}
	}
}

func (b *Bot) processUnfiled(ctx context.Context, r *store.SlackRequest) {
	var live *store.Trace
	var err error
	if r.Stage == store.SlackReceived {
		live, err = b.liveRequest(ctx, r.SlackAsk)
	}
	switch {
	case err != nil:
	case live != nil:
		if err = b.relay(ctx, r, *live); err == nil {
			return
		}
	case r.Overheard: // the request has ended since
		r.Stage, r.Due = store.SlackRelayed, time.Time{}
		return
	default:
		err = b.file(ctx, r)
	}
	refusal, isRefusal := errors.AsType[fault.Refusal](err)
	switch {
	case err == nil:
		r.Stage, r.Streak = store.SlackFiled, run.Streak{}
		b.Log.Info("filing a Slack request", "key", r.Key(), "repository", r.Repo.String(), "via", r.Request.Via)
	case isRefusal:
		b.refuse(r, refusal)
	case b.retry(ctx, r, err):
		// The streak belongs to the filing, so a failure to say so is only logged.
		if err := b.show(ctx, r, delayed); err != nil && ctx.Err() == nil {
			b.Log.Warn("telling Slack of a delay", "key", r.Key(), "error", err)
		}
	default:
		b.refuse(r, "Colony tried several times and failed; its log says why. Ask again once that is fixed.")
	}
}

func (b *Bot) refuse(r *store.SlackRequest, why fault.Refusal) {
	r.Stage, r.Refusal, r.Streak = store.SlackRefused, why, run.Streak{}
	b.Log.Info("refusing a Slack request", "key", r.Key(), "reason", why)
}

// retry postpones a request, and reports false when the breaker trips.
func (b *Bot) retry(ctx context.Context, r *store.SlackRequest, err error) bool {
	if ctx.Err() != nil {
		return true
	}
	b.Log.Warn("a Slack request failed", "key", r.Key(), "error", err)
	pause, again := b.Breaker.Retry(&r.Streak, err)
	if again {
		r.Due = time.Now().Add(pause)
	}
	return again
}
