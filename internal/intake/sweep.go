package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/store"
)

const (
	// While webhooks get through, a sweep is only for the few that do not.
	ticksPerSweep = 15
	// One that fails is tried again on so many ticks, and then at its next turn.
	sweepRetries = 2
	// While none does, the sweeps are all that there is. CI changes no issue, so pull requests are looked at too.
	ticksPerLook = 3
	// What GitHub has refused to show is offered again about once an hour.
	ticksPerRepublish = 12 * ticksPerSweep
	// Webhooks count as getting through for this long after one has.
	webhookSilence = 24 * time.Hour

	// overlap allows for GitHub's clock, and for its lists being a moment behind.
	overlap = 2 * time.Minute
	// A first sweep looks this far back for commands, and any sweep no further than the inbox remembers them.
	firstSweep, longestSweep = 10 * time.Minute, store.KeepLetters - 24*time.Hour
)

// KeepUp makes up for the webhooks that do not arrive, until ctx ends: at once, and then on a timer.
// On a machine that GitHub cannot reach, that is how Colony hears of everything.
func (in *Intake) KeepUp(ctx context.Context, tick time.Duration, caughtUp func()) {
	ticks := time.Tick(tick)
	for round, owed := 0, true; ; round++ {
		delivered, err := in.Store.When(ctx, store.Delivered)
		polling := time.Since(delivered) > webhookSilence
		if owed = owed || round%ticksPerSweep == 0; owed || polling {
			err = errors.Join(err, in.catchUp(ctx, round == 0 || !polling, !polling || round%ticksPerLook == 0))
			owed = err != nil && round%ticksPerSweep < sweepRetries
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

func (in *Intake) catchUp(ctx context.Context, redeliver, look bool) (err error) {
	if redeliver {
		err = in.redeliver(ctx)
	}
	err = errors.Join(err, in.survey(ctx))
	repos, failed := in.Installed(ctx)
	// The longest neglected go first, in case a rate limit or a crash cuts this short too.
	slices.SortStableFunc(repos, func(a, b store.Repository) int { return a.Swept.Compare(b.Swept) })
	for _, repo := range repos {
		if failed := in.sweep(ctx, repo); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", repo, failed))
		}
	}
	if look {
		err = errors.Join(err, in.Store.LookAtFollowed(ctx, 0), in.Store.RecheckBlockers(ctx))
	}
	return errors.Join(err, failed)
}

func (in *Intake) survey(ctx context.Context) error {
	in.surveying.Lock() // or an older list could be stored over a newer
	defer in.surveying.Unlock()
	return in.Survey(ctx)
}

// reach is how far back to look, given how far the last look came.
func reach(last time.Time) time.Time {
	if last.IsZero() {
		return time.Now().Add(-firstSweep)
	}
	return time.Now().Add(-min(time.Since(last)+overlap, longestSweep))
}

func (in *Intake) redeliver(ctx context.Context) error {
	last, err := in.Store.When(ctx, store.Redelivered)
	if err != nil {
		return err
	}
	began := time.Now()
	count, err := in.GitHub.Redeliver(ctx, reach(last))
	if count > 0 {
		in.Log.Info("asked GitHub for missed webhooks", "count", count)
	}
	if err != nil {
		return err
	}
	return in.Store.NoteAt(ctx, store.Redelivered, began)
}

func (in *Intake) sweep(ctx context.Context, repo store.Repository) error {
	began := time.Now()
	var found []github.Delivery
	if repo.Swept.IsZero() {
		files, err := in.GitHub.Settings(ctx, repo.Repo)
		if err == nil {
			found, err = in.GitHub.SweepLabelled(ctx, repo.Repo, config.Label(files...))
		}
		if err != nil {
			return err
		}
	}
	recent, err := in.GitHub.Sweep(ctx, repo.Repo, reach(repo.Swept))
	if err != nil {
		return err
	}
	var letters []store.Letter
	for _, delivery := range append(found, recent...) {
		letters = append(letters, delivery.Letters()...)
	}
	if len(letters) == 0 && began.Sub(repo.Swept) < overlap { // not worth a write
		return nil
	}
	return in.Store.Swept(ctx, repo.ID, letters, began)
}
