package worker

import (
	"cmp"
	"context"

	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/run"
)

// publish is a change's one publisher. It pauses after each round of
// writes, and ends only when a round finds nothing to write, so a burst of
// transitions costs one edit.
func (w worker) publish(ctx context.Context, job queue.Job) error {
	publication, err := w.Store.Publication(ctx, job.ID)
	if err != nil {
		return unlessFenced(err)
	}
	wrote, err := w.publisher.Publish(ctx, &publication)

	pause, again, streak := w.PublishGap, wrote, &publication.Shown.Streak
	switch {
	case ctx.Err() != nil:
		again = true
	case err != nil:
		pause, again = w.Breaker.Retry(streak, err)
		w.Log.Warn("publishing", "run", cmp.Or(publication.Run, &run.Run{}).ID,
			"repository", publication.Change.Repo.String(), "number", publication.Change.Number,
			"error", err, "retry", again)
	}
	if err == nil || !again { // after the breaker has tripped, the change's next version gets a fresh start
		*streak = run.Streak{}
	}

	var released bool
	err = w.persist(ctx, func(ctx context.Context) (err error) {
		released, err = w.Store.SavePublished(ctx, job.ID, publication, !again)
		return err
	})
	switch {
	case err != nil:
		return unlessFenced(err)
	case released:
		return nil
	case again:
		return queue.Snooze(pause)
	}
	return queue.Snooze(0)
}
