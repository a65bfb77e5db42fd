package intake

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

const (
	// While webhooks get through, a sweep is only for the few that do not.
	ticksPerSweep = 15
	// One that fails is tried again on so many ticks, and then at its next turn.
	sweepRetries = 2
	// While none does, the sweeps are all that there is. CI changes no issue, so pull requests are reconciled too.
	ticksPerReconcile = 3
	// What GitHub has refused to show is offered again about once an hour.
	ticksPerRepublish = 12 * ticksPerSweep

	// overlap allows for GitHub's clock, and for its lists being a moment behind.
	overlap = 2 * time.Minute
	// A first sweep looks this far back for commands, and any sweep no further than the inbox remembers them.
	firstSweep, longestSweep = 10 * time.Minute, store.InboxRetention - 24*time.Hour
)

// Poll makes up for the webhooks that do not arrive, until ctx ends: at once, and then on a timer.
// On a machine that GitHub cannot reach, that is how Colony hears of everything.
func (in *Intake) Poll(ctx context.Context, tick time.Duration, caughtUp func()) {
	ticks := time.Tick(tick)
	for round, due := 0, true; ; round++ {
		polling, err := in.Store.Polling(ctx)
		if due = due || round%ticksPerSweep == 0; due || polling {
			err = errors.Join(err, in.catchUp(ctx, round == 0 || !polling, !polling || round%ticksPerReconcile == 0))
			due = err != nil && round%ticksPerSweep < sweepRetries
		}
		if round%ticksPerSweep == 0 {
			err = errors.Join(err, in.rereadLinks(ctx))
		}
		if round%ticksPerRepublish == 0 {
			err = errors.Join(err, in.Store.Republish(ctx))
		}
		if err = errors.Join(err, in.createLabels(ctx)); err != nil && ctx.Err() == nil {
			in.Log.Warn("catching up with GitHub", "error", err)
		}
		caughtUp()
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func (in *Intake) catchUp(ctx context.Context, redeliver, reconcile bool) (err error) {
	if redeliver {
		err = in.redeliver(ctx)
	}
	err = errors.Join(err, in.syncRepositories(ctx))
	repos, failed := in.Installed(ctx)
	// The longest neglected go first, in case a rate limit or a crash cuts this short too.
	slices.SortStableFunc(repos, func(a, b store.Repository) int { return a.Swept.Compare(b.Swept) })
	for _, repo := range repos {
		failed := in.sweep(ctx, repo)
		if failed == nil && reconcile {
			failed = in.findReverts(ctx, repo.Repo)
		}
		if failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", repo, failed))
		}
	}
	if reconcile {
		err = errors.Join(err, in.Store.ReconcileFollowed(ctx, 0), in.Store.RecheckBlockers(ctx))
	}
	return errors.Join(err, failed)
}

// lookBack is where a sweep starts, given when the last one did.
func lookBack(last time.Time) time.Time {
	if last.IsZero() {
		return time.Now().Add(-firstSweep)
	}
	return time.Now().Add(-min(time.Since(last)+overlap, longestSweep))
}

func (in *Intake) redeliver(ctx context.Context) error {
	last, err := in.Store.LastTime(ctx, store.Redelivered)
	if err != nil {
		return err
	}
	began := time.Now()
	count, err := in.GitHub.Redeliver(ctx, lookBack(last))
	if count > 0 {
		in.Log.Info("asked GitHub for missed webhooks", "count", count)
	}
	if err != nil {
		return err
	}
	return in.Store.SetLastTime(ctx, store.Redelivered, began)
}

func (in *Intake) sweep(ctx context.Context, repo store.Repository) error {
	began := time.Now()
	var found []github.Delivery
	if repo.Swept.IsZero() {
		var err error
		if found, err = in.firstSweep(ctx, repo.Repo); err != nil {
			return err
		}
	}
	recent, err := in.GitHub.Sweep(ctx, repo.Repo, lookBack(repo.Swept))
	if err != nil {
		return err
	}
	groups, err := in.mergeGroups(ctx, repo.Repo)
	if err != nil {
		return err
	}
	events := Events(slices.Concat(found, recent, groups)...)
	if len(events) == 0 && began.Sub(repo.Swept) < overlap { // not worth a write
		return nil
	}
	return in.Store.SaveSweep(ctx, repo.ID, events, began)
}

// mergeGroups looks only where Colony may have a check run to repeat.
func (in *Intake) mergeGroups(ctx context.Context, repo run.Repo) ([]github.Delivery, error) {
	if known, err := in.Store.HasPulls(ctx, repo.ID); err != nil || !known {
		return nil, err
	}
	return in.GitHub.SweepMergeGroups(ctx, repo)
}

// findReverts reads what has been added to the branches that Colony's pull requests were merged into.
func (in *Intake) findReverts(ctx context.Context, repo run.Repo) error {
	bookmarks, err := in.Store.Bookmarks(ctx, repo.ID)
	for _, from := range bookmarks {
		pushed, failed := in.GitHub.PushedSince(ctx, repo, from.Branch, from.Commit)
		if failed == nil && pushed.Commit != from.Commit {
			failed = in.Store.MoveBookmark(ctx, repo.ID, from, refUpdate(pushed))
		}
		err = errors.Join(err, failed)
	}
	return err
}

// rereadLinks has the blocked-by links of the backlog read again. Changing one need not mark its issue as updated.
func (in *Intake) rereadLinks(ctx context.Context) error {
	unfinished, err := in.Store.Unfinished(ctx, 0)
	reread := github.Delivery{ID: "links-" + rand.Text()}
	for _, e := range unfinished {
		if e.Run.Work.InBacklog && e.Run.Request.Local == nil {
			s := github.Signal{Kind: github.BlockersChanged, Repo: e.Change.Repo, Number: e.Change.Number}
			reread.Signals = append(reread.Signals, s)
		}
	}
	if err != nil || len(reread.Signals) == 0 {
		return err
	}
	return in.Store.Receive(ctx, Events(reread))
}

// ticksPerRead spaces out the readings of the settings, each of which costs two requests for every repository.
const ticksPerRead = 60

// RunSchedules starts the proposals that repositories' settings ask for, until ctx ends.
func (in *Intake) RunSchedules(ctx context.Context, tick time.Duration) {
	var schedules map[run.Repo]cron.Schedule
	for ticks, untilRead := time.Tick(tick), 0; ; untilRead-- {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if untilRead <= 0 {
			if found, err := in.schedules(ctx); err == nil {
				schedules, untilRead = found, ticksPerRead
			} else if ctx.Err() == nil {
				in.Log.Warn("looking for schedules", "error", err)
			}
		}
		for repo, schedule := range schedules {
			if err := in.Store.ProposeIfDue(ctx, repo.ID, schedule.Next); err != nil && ctx.Err() == nil {
				in.Log.Error("starting a proposal", "repository", repo.String(), "error", err)
			}
		}
	}
}

func (in *Intake) schedules(ctx context.Context) (map[run.Repo]cron.Schedule, error) {
	repos, err := in.Installed(ctx)
	schedules := map[run.Repo]cron.Schedule{}
	for _, repo := range repos {
		if policy, err := in.polledSettings(ctx, repo.Repo).policy(); err != nil {
			in.Log.Warn("looking for a schedule", "repository", repo.String(), "error", err)
		} else if schedule, err := cron.ParseStandard(policy.Schedule); err == nil {
			schedules[repo.Repo] = schedule
		}
	}
	return schedules, err
}
