package cli

import (
	"context"
	"errors"
	"time"

	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/ui/live"
	"colony.example/colony/internal/ui/report"
)

// follow shows a run until it stops, or returns an error when a person or the context stops the command first.
func (b *session) follow(ctx context.Context, id int64) error {
	if b.interactive() {
		return live.Follow(ctx, live.Source{Reader: b.open.Reader(), Secrets: b.secrets}, id)
	}
	trail, err := b.open.Store.Events(ctx, id)
	if err != nil {
		return err
	}
	said := len(trail) - 1
	return await(ctx, func() (bool, error) {
		events, err := b.open.Store.Events(ctx, id)
		if err != nil {
			return false, err
		}
		for _, e := range events[said:] {
			if e.State.Scheduled() {
				b.say("%s  %s", e.At.Local().Format(time.TimeOnly), e.Reason)
			}
		}
		said = len(events)
		return !events[said-1].State.Scheduled(), nil
	})
}

// await is follow for one run, which Ctrl-C pauses.
// It passes on an agent's questions, and returns how the run has stopped.
func (b *session) await(ctx context.Context, id int64) (report.Detail, error) {
	lasting := context.WithoutCancel(ctx)
	for {
		if err := b.follow(ctx, id); errors.Is(err, context.Canceled) {
			if err := b.open.Store.PauseAll(lasting, local.You); err != nil {
				return report.Detail{}, err
			}
		} else if err != nil {
			return report.Detail{}, err
		}
		d, err := b.open.Reader().Run(lasting, id)
		if err != nil || d.Cause != run.Question || !b.interactive() {
			return d, err
		}
		b.print("\nThe agent asks:")
		b.quote(d.Reason)
		answer, _ := b.ask(ctx, "Your answer, or nothing to stop here:", "")
		if answer == "" {
			return d, nil
		}
		if err := b.open.Resume(ctx, id, local.Resumption{Answer: answer}); err != nil {
			return d, err
		}
	}
}

// work begins a run and sees it through.
func (b *session) work(ctx context.Context, repo run.Repo, flow run.Flow, request run.Request) (report.Detail, error) {
	id, err := b.open.Begin(ctx, repo, flow, request)
	if err != nil {
		return report.Detail{}, err
	}
	return b.await(ctx, id)
}
