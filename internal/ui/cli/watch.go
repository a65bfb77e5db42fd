package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/ui/live"
)

// watcher does what a person asks for in `colony status --watch`. It has the checkout's session only while
// there is work that no other command would do, so that an open view keeps no command from starting.
type watcher struct {
	mu sync.Mutex
	session
	runs local.Runs
}

func (w *watcher) browse(ctx context.Context, r *records) error {
	source := live.Source{Reader: r.Reader, Secrets: r.secrets}
	if r.checkout == nil { // a server's runs take commands only from people whom GitHub vouches for
		return live.Browse(ctx, source)
	}
	w.runs, source.Do = local.Runs{Checkout: *r.checkout, Store: r.Store}, w.do
	watching, stop := context.WithCancel(ctx)
	var releasing sync.WaitGroup
	releasing.Go(func() { w.releaseWhenIdle(watching) })
	err := live.Browse(watching, source)
	stop()
	releasing.Wait()
	return errors.Join(err, w.leave(context.WithoutCancel(ctx)))
}

func (w *watcher) do(ctx context.Context, a live.Action) (runID int64, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch a.Verb {
	case command.Say:
		return a.Run, w.runs.Say(ctx, a.Run, a.Text)
	case command.Pause:
		return a.Run, w.runs.Pause(ctx, a.Run)
	case command.Cancel:
		return a.Run, w.runs.Cancel(ctx, a.Run, "You gave it up.")
	case command.Build:
		if len(a.Text) > local.MaxTask || local.TitleOf(a.Text) == "" {
			return 0, fmt.Errorf("a task must have some text, and at most %d KiB", local.MaxTask>>10)
		}
		if err := w.ensureWorkers(ctx); err != nil {
			return 0, err
		}
		request, err := w.task(ctx, 0, a.Text)
		if err != nil {
			return 0, err
		}
		return w.runs.Begin(ctx, w.checkout.Repo(), run.BuildFlow, request)
	default:
		return a.Run, w.resume(ctx, a)
	}
}

func (w *watcher) resume(ctx context.Context, a live.Action) error {
	stopped, err := w.runs.Store.Run(ctx, a.Run)
	if err == nil {
		err = w.ensureWorkers(ctx)
	}
	if err != nil {
		return err
	}
	if onto := stopped.Request.Checkout().Onto; onto != "" {
		busy, err := w.scheduled(ctx)
		if slices.ContainsFunc(busy, func(e store.Entry) bool { return e.Run.Request.Checkout().Onto == onto }) {
			return fault.Refusal("Another run is adding to " + onto + ". This one can go on once that has stopped.")
		} else if err = errors.Join(err, w.checkout.CheckWritable(ctx, onto)); err != nil {
			return err
		}
	}
	return w.runs.Resume(ctx, a.Run, local.Resumption{Answer: a.Text})
}

// ensureWorkers starts some, unless this command or another has them. It cannot ask, so it refuses what needs consent.
func (w *watcher) ensureWorkers(ctx context.Context) error {
	if w.open != nil {
		return nil
	}
	if err := w.find(ctx); err != nil { // the settings may have been edited
		return err
	}
	if err := errors.Join(w.checkAgents(), w.checkout.CheckWritable(ctx, w.policy.BranchPrefix)); err != nil {
		return err
	}
	if w.options.Login && !exists(w.loginMark()) {
		return errors.New("using your own login needs your consent once: give a first task to `colony run`")
	}
	unfinished, err := w.runs.Store.Unfinished(ctx, 0)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(unfinished, w.isOnGitHub) {
		_ = w.needGitHub(ctx) // a run that does need it will say so, and the others can go on
		w.runs.GitHub = w.options.Origin
	}
	if err := w.start(ctx); !errors.Is(err, local.ErrBusy) {
		return err
	}
	return nil
}

func (w *watcher) scheduled(ctx context.Context) ([]store.Entry, error) {
	unfinished, err := w.runs.Store.Unfinished(ctx, 0)
	return slices.DeleteFunc(unfinished, func(e store.Entry) bool { return !e.Run.State.Scheduled() }), err
}

func (w *watcher) releaseWhenIdle(ctx context.Context) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		w.mu.Lock()
		if busy, err := w.scheduled(ctx); err == nil && len(busy) == 0 {
			_ = w.close() // it was idle, so nothing can have been lost
		}
		w.mu.Unlock()
	}
}

// leave pauses what this command was doing, and says how to go on with it.
func (w *watcher) leave(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open == nil {
		return nil
	}
	busy, err := w.scheduled(ctx)
	for _, e := range busy {
		w.print("Run %d is paused. To carry on:\n  colony run --resume %[1]d", e.Run.ID)
	}
	return errors.Join(err, w.close())
}
