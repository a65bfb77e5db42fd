// Package intake turns signals from GitHub into transitions. It asks who may,
// reads the current facts, since a delivery can be late, and its replies commit
// with the transition, for the publisher.
package intake

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/github/publish"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// Intake handles the letters in the inbox.
type Intake struct {
	Requests
	Messages   message.Renderer
	Publisher  *publish.Publisher // for the few writes that belong to no run
	Breaker    run.Breaker
	CIPatience time.Duration // how long CI may take to start
	Log        *slog.Logger

	surveying sync.Mutex
}

// A decision is made inside the transition, when the facts from GitHub are in hand. A nil one calls for nothing.
type decision func(store.Current) store.Next

// request is one signal on its way through intake.
type request struct {
	*Intake
	github.Signal
	key      string
	received time.Time
	settings func() ([]config.File, error) // the repository's, read at most once
}

func (in *Intake) settingsOf(ctx context.Context, repo run.Repo, polled bool) func() ([]config.File, error) {
	read := in.GitHub.Settings
	if polled {
		read = in.GitHub.PolledSettings
	}
	return sync.OnceValues(func() ([]config.File, error) { return read(ctx, repo) })
}

// handle deals with a letter for good, or postpones it.
func (in *Intake) handle(ctx context.Context, letter store.InboxEvent) error {
	r := request{Intake: in, key: letter.Key, received: letter.Received}
	if len(letter.Signal) == 0 {
		repo, err := in.Store.Repo(ctx, letter.RepoID)
		if err != nil {
			return err
		}
		r.Signal = github.Signal{Kind: github.PullChanged, Repo: repo, Number: letter.Number, OnPull: true}
	} else if err := json.Unmarshal(letter.Signal, &r.Signal); err != nil {
		return errors.Join(err, in.Store.Dismiss(ctx, letter))
	}
	r.settings = in.settingsOf(ctx, r.Repo, r.Kind == github.PullChanged)
	if !r.Saw.At.IsZero() && r.sentBy().Before(r.received) { // it was swept, or delivered again
		r.received = r.sentBy()
	}
	if here, err := r.present(ctx, letter); err != nil || !here {
		return err
	}
	if letter.Number == store.ErrandNumber {
		r.Signal = github.Signal{Repo: r.Repo}
		return r.handleErrand(ctx, letter)
	}
	if r.Kind == github.RefUpdated {
		return r.stirred(ctx, letter)
	}
	decide, err := r.consider(ctx)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the server is stopping, and the letter stays for the next
	}
	if err != nil {
		pause, again := in.Breaker.Retry(&letter.Streak, err)
		in.Log.Warn("reading a signal", "repository", r.Repo.String(), "number", r.Number, "error", err, "retry", again)
		if again {
			return in.Store.Postpone(ctx, letter, time.Now().Add(pause))
		}
		decide = r.apologise(err)
	}
	if decide == nil {
		return in.Store.Dismiss(ctx, letter)
	}
	return r.commit(ctx, store.ByEvent(letter, r.Repo), decide)
}

// sentBy is the latest that the sender can have acted: GitHub's times are whole seconds.
func (r request) sentBy() time.Time { return r.Saw.At.Add(time.Second) }

// predates reports whether an issue's run was asked for after this was sent, and so is not the one that was meant.
// A sweep repeats old news, so for a label that it has found, a tie counts too.
func (r request) predates(latest *run.Run) bool {
	if latest == nil || r.Saw.At.IsZero() {
		return false
	}
	asked := latest.Request.LastAsked()
	return asked.After(r.sentBy()) || (r.Swept && r.Kind != github.Commanded && !asked.Before(r.Saw.At))
}

// commit makes the transition, or else a reply that names the cycle which the store has refused.
func (r request) commit(ctx context.Context, fence store.Fence, decide decision) error {
	err := r.Store.Transition(ctx, fence, decide)
	if cycle, ok := errors.AsType[*backlog.CycleError](err); ok {
		err = r.Store.Transition(ctx, fence, always(r.decline(cycle.Error()+" Colony has not taken this on. Remove one of the dependencies, and ask again.")))
	}
	if errors.Is(err, store.ErrFenced) {
		return nil
	}
	return err
}

func (r request) consider(ctx context.Context) (decision, error) {
	if ours, err := r.Serves(ctx, r.Repo.Owner); err != nil {
		return nil, err
	} else if !ours {
		r.Log.Warn("ignoring a repository whose owner is not in COLONY_ALLOWED_OWNERS", "repository", r.Repo.String())
		return nil, nil
	}
	decide, err := r.dispatch(ctx)
	if err == nil && (r.Kind == github.Closed || r.Kind == github.Reopened || r.Kind == github.PullChanged) {
		return r.withResolution(ctx, decide)
	}
	return decide, err
}

func (r request) dispatch(ctx context.Context) (decision, error) {
	switch r.Kind {
	case github.Relinked:
		return r.relinked(ctx)
	case github.Unrecorded:
		return r.adopt(ctx)
	case github.Grouped:
		return nil, r.Publisher.CheckMergeGroup(ctx, r.Repo, r.Number, r.Commit)
	case github.Labelled:
		return r.labelled(ctx)
	case github.Unlabelled:
		return r.unlabelled(ctx)
	case github.Closed:
		return r.closed(ctx)
	case github.Commanded:
		return r.authorised(ctx, r.commanded)
	case github.ChangesRequested:
		return r.changesRequested(ctx)
	default:
		return r.look(ctx)
	}
}

// authorised goes on only for a sender with write access. Anyone else is told
// so once on each issue, which gives them no way to make Colony flood it.
func (r request) authorised(ctx context.Context, then func(context.Context) (decision, error)) (decision, error) {
	allowed, err := r.GitHub.CanWrite(ctx, r.Repo, r.Sender)
	if err != nil {
		return nil, err
	}
	if allowed {
		return then(ctx)
	}
	if r.Shown == nil {
		r.key = "no-access-" + r.Sender
	}
	return always(r.decline("Colony works only for people with write access to this repository, so nothing was done for `" +
		r.Sender + "`.")), nil
}

// apologise answers a signal that could not be read, if it was surely meant for Colony.
func (r request) apologise(cause error) decision {
	if r.Kind != github.Commanded && r.Kind != github.ChangesRequested && (r.Kind != github.Labelled || !strings.EqualFold(r.Label, config.Label())) {
		return nil
	}
	return always(r.decline("Colony could not act on this. Once the cause is mended, ask again.\n\n" +
		r.Messages.Text.Block(cause.Error(), "", 2000)))
}

func always(next store.Next) decision { return func(store.Current) store.Next { return next } }

// accept acknowledges the signal, with a reply if there is one, and makes the moves.
func (r request) accept(reply string, moves ...run.Move) store.Next {
	next := store.Next{Moves: moves}
	if r.CommentID != 0 || reply != "" {
		next.Notices = []run.Notice{{Key: r.key, Body: reply, ReactTo: r.CommentID, Inline: r.Inline, Reaction: run.Accepted, Private: r.Shown != nil}}
	}
	return next
}

func (r request) decline(reply string) store.Next {
	return store.Next{Notices: []run.Notice{{Key: r.key, Body: reply, ReactTo: r.CommentID, Inline: r.Inline, Reaction: run.Declined, Private: r.Shown != nil}}}
}
