// Package intake turns the events in the inbox into transitions. It checks the sender's permission and
// reads the current facts, since a webhook can be late. Its replies commit with the transition, and the
// publisher sends them. It also fills the inbox with the events that no webhook has brought.
package intake

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/github/publish"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/pr"
)

// Intake handles the events in the inbox.
type Intake struct {
	Requests
	Messages   message.Renderer
	Publisher  *publish.Publisher // for the few writes that belong to no run
	Breaker    run.Breaker
	CIPatience time.Duration // how long CI may take to start
	WarmFor    time.Duration // after its last run, a repository is kept ready for the next
	Log        *slog.Logger

	syncing sync.Mutex
}

// A decision is made inside the transition, when the facts from GitHub are in hand. A nil one calls for nothing.
type decision func(store.Current) store.Next

// request is one signal on its way through intake.
type request struct {
	*Intake
	github.Signal
	key      string
	received time.Time
	settings
}

func (r request) latestRun(ctx context.Context) (*run.Run, error) {
	return r.Store.LatestRun(ctx, r.Repo.ID, r.Number)
}

func (r request) pullFacts(ctx context.Context) (pr.Facts, error) {
	return r.GitHub.PullFacts(ctx, r.Repo, r.Number)
}

// handle deals with an event for good, or postpones it.
func (in *Intake) handle(ctx context.Context, event store.InboxEvent) error {
	r := request{Intake: in, key: event.Key, received: event.Received}
	if len(event.Signal) == 0 {
		repo, err := in.Store.Repo(ctx, event.RepoID)
		if err != nil {
			return err
		}
		r.Signal = github.Signal{Kind: github.PullChanged, Repo: repo, Number: event.Number, OnPull: true}
	} else if err := json.Unmarshal(event.Signal, &r.Signal); err != nil {
		return errors.Join(err, in.Store.Dismiss(ctx, event))
	}
	if r.Kind == github.PullChanged || r.Kind == github.PullPushed { // there are many of these
		r.settings = in.polledSettings(ctx, r.Repo)
	} else {
		r.settings = in.settings(ctx, r.Repo)
	}
	if !r.Saw.At.IsZero() && r.sentBy().Before(r.received) { // it was swept, or delivered again
		r.received = r.sentBy()
	}
	if ok, err := r.accessible(ctx, event); err != nil || !ok {
		return err
	}
	if event.Number == store.ExternalNumber {
		r.Signal = github.Signal{Repo: r.Repo}
		return r.handleExternal(ctx, event)
	}
	if r.Kind == github.RefUpdated {
		return r.refsUpdated(ctx, event)
	}
	decide, err := r.consider(ctx)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the server is stopping, and the event stays for the next
	}
	if err != nil {
		again, failed := in.postpone(ctx, event, err)
		in.Log.Warn("reading a signal", "repository", r.Repo.String(), "number", r.Number, "error", err, "retry", again)
		if again {
			return failed
		}
		decide = r.apologise(ctx, err)
	}
	if decide == nil {
		return in.Store.Dismiss(ctx, event)
	}
	return r.commit(ctx, store.ByEvent(event, r.Repo), decide)
}

// postpone has an event tried again after a failure, and reports false if the breaker has tripped instead.
func (in *Intake) postpone(ctx context.Context, event store.InboxEvent, cause error) (bool, error) {
	pause, again := in.Breaker.Retry(&event.Streak, cause)
	if !again {
		return false, nil
	}
	return true, in.Store.Postpone(ctx, event, time.Now().Add(pause))
}

// sentBy is the latest that the sender can have acted: GitHub's times are whole seconds.
func (r request) sentBy() time.Time { return r.Saw.At.Add(time.Second) }

// predates reports whether an issue's run was asked for after this was sent, and so is not the one that was meant.
// A sweep repeats old events, so for a label that it has found, a tie counts too.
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
		const advice = "%s Colony has not started this. Remove one of the dependencies, and ask again."
		err = r.Store.Transition(ctx, fence, r.refuse(advice, cycle))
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
	case github.BlockersChanged:
		return r.blockersChanged(ctx)
	case github.UnrecordedPull:
		return r.adopt(ctx)
	case github.MergeGrouped:
		return nil, r.Publisher.CheckMergeGroup(ctx, r.Repo, r.Number, r.Commit)
	case github.Labelled:
		return r.labelled(ctx)
	case github.Unlabelled:
		return r.unlabelled(ctx)
	case github.Closed:
		return r.closed(ctx)
	case github.Commanded:
		if r.Shown != nil && r.Command.Text != "" {
			return r.authorised(ctx, r.commandedWithWords)
		}
		return r.authorised(ctx, r.commanded)
	case github.Said:
		return r.said(ctx)
	case github.Edited:
		return r.edited(ctx)
	case github.ChangesRequested:
		return r.changesRequested(ctx)
	default:
		return r.reconcile(ctx)
	}
}

// authorised continues only for a sender with write access. Anyone else is told
// so once on each issue, which gives them no way to make Colony flood it.
func (r request) authorised(ctx context.Context, then func(context.Context) (decision, error)) (decision, error) {
	allowed, err := r.GitHub.CanWrite(ctx, r.Repo, r.Sender)
	if err != nil {
		return nil, err
	}
	if allowed {
		return then(ctx)
	}
	if r.Kind == github.Said || r.Command.Verb == command.Answer || r.Command.Verb == command.Say {
		latest, err := r.latestRun(ctx)
		if confirm := r.askToConfirm(latest); confirm != nil || err != nil {
			return confirm, err
		}
	}
	if r.Shown == nil {
		r.key = "no-access-" + r.Sender
	}
	const reply = "Colony works only for people with write access to this repository, so nothing was done for `%s`."
	return r.refuse(reply, r.Sender), nil
}

// settings reads a repository's settings when they are first needed, and at most once.
type settings func() ([]config.File, error)

func (in *Intake) settings(ctx context.Context, repo run.Repo) settings {
	return sync.OnceValues(func() ([]config.File, error) { return in.GitHub.Settings(ctx, repo) })
}

func (in *Intake) polledSettings(ctx context.Context, repo run.Repo) settings {
	return sync.OnceValues(func() ([]config.File, error) { return in.GitHub.PolledSettings(ctx, repo) })
}

// policy falls back on the defaults when the settings are wrong. Any run that then starts says what is wrong with them.
func (s settings) policy() (run.Policy, error) {
	files, err := s()
	if err != nil {
		return run.Policy{}, err
	}
	if policy, err := config.Parse(files...); err == nil {
		return policy, nil
	}
	return config.Parse()
}

// trigger is the label that starts a build.
func (s settings) trigger() (string, error) {
	files, err := s()
	return config.Label(files...), err
}
