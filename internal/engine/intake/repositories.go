package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

// SyncRepositories reads which repositories the App is on, and under which names, and updates the store and its runs.
// One installation's failure does not hold up the others.
func (q Requests) SyncRepositories(ctx context.Context) error {
	known, err := q.Store.Repositories(ctx, store.Everything)
	if err != nil {
		return err
	}
	installations, err := q.GitHub.Installations(ctx)
	if err != nil {
		return err
	}
	unseen := map[int64]store.Repository{}
	for _, repo := range known {
		unseen[repo.ID] = repo
	}
	var suspended, unread []int64
	for _, installed := range installations {
		ours, failed := q.Serves(ctx, installed.Account.Login)
		var repos []run.Repo
		if ours && installed.SuspendedAt != "" {
			suspended = append(suspended, installed.ID)
		} else if ours {
			repos, failed = q.GitHub.Repos(ctx, installed.ID)
		}
		if failed != nil {
			err, unread = errors.Join(err, failed), append(unread, installed.ID)
		}
		for _, repo := range repos {
			if was := unseen[repo.ID]; was.Repo != repo || was.Presence != run.Installed {
				err = errors.Join(err, q.Store.SetPresence(ctx, repo, run.Installed))
			}
			delete(unseen, repo.ID)
		}
	}
	for _, repo := range unseen {
		switch {
		case repo.Presence == run.Removed || slices.Contains(unread, repo.Installation):
		case !slices.Contains(suspended, repo.Installation):
			err = errors.Join(err, q.confirmRemoval(ctx, repo.Repo))
		case repo.Presence != run.Suspended:
			err = errors.Join(err, q.Store.SetPresence(ctx, repo.Repo, run.Suspended))
		}
	}
	return err
}

// confirmRemoval asks once more before work is cancelled, since a list that shifts between its pages leaves things out.
func (q Requests) confirmRemoval(ctx context.Context, repo run.Repo) error {
	found, err := q.Find(ctx, repo.String())
	if fault.IsRefusal(err) || (err == nil && found.ID != repo.ID) {
		return q.Store.SetPresence(ctx, repo, run.Removed)
	}
	return err
}

func (in *Intake) syncRepositories(ctx context.Context) error {
	in.syncing.Lock() // or an older list could be stored over a newer
	defer in.syncing.Unlock()
	return in.SyncRepositories(ctx)
}

// Installed lists the repositories that Colony works on, as of the last sync.
func (q Requests) Installed(ctx context.Context) ([]store.Repository, error) {
	all, err := q.Store.Repositories(ctx, store.Everything)
	return slices.DeleteFunc(all, func(r store.Repository) bool { return r.Presence != run.Installed }), err
}

// labelsPerRound spreads the work out, when the App is put on many repositories at once.
const labelsPerRound = 3

func (in *Intake) createLabels(ctx context.Context) error {
	repos, err := in.Installed(ctx)
	left := labelsPerRound
	for _, repo := range repos {
		if repo.Labelled || left == 0 || !in.GitHub.HasWritesToSpare(repo.Installation) {
			continue
		}
		trigger, failed := in.settings(ctx, repo.Repo).trigger()
		if failed == nil {
			failed = in.Publisher.CreateLabels(ctx, repo.Repo, trigger)
		}
		// After a refusal Colony does not ask again: GitHub creates a label when a run first uses it.
		if !fault.IsOutage(failed) && ctx.Err() == nil {
			left, failed = left-1, errors.Join(failed, in.Store.MarkLabelled(ctx, repo.ID))
		}
		err = errors.Join(err, failed)
	}
	return err
}

// accessible reports whether Colony can work on the event's repository. If not, it has dealt with the event.
func (r request) accessible(ctx context.Context, event store.InboxEvent) (bool, error) {
	presence, err := r.Store.Presence(ctx, event.RepoID)
	if err != nil || (presence == run.Installed && r.Kind != github.ReposChanged) {
		return err == nil, err
	}
	reminder := len(event.Signal) == 0 && event.Number != store.ExternalNumber
	if !reminder { // it may be back, and this event the first sign of that
		failed := r.syncRepositories(ctx)
		if presence, err = r.Store.Presence(ctx, event.RepoID); err != nil {
			return false, err
		}
		// If it is installed now, the failure was another installation's.
		if failed != nil && (presence != run.Installed || r.Kind == github.ReposChanged) {
			if again, err := r.postpone(ctx, event, failed); again {
				return false, err
			}
		}
	}
	switch {
	case r.Kind == github.ReposChanged:
		if err := r.createLabels(ctx); err != nil {
			r.Log.Warn("creating labels", "error", err)
		}
	case presence == run.Installed:
		return true, nil
	case presence == run.Suspended && !reminder:
		return false, r.Store.Postpone(ctx, event, time.Now().Add(12*r.Breaker.Backoff))
	case event.Number == store.ExternalNumber:
		return false, r.Store.FailRequest(ctx, event, "Colony no longer has access to the repository.")
	}
	return false, r.Store.Dismiss(ctx, event)
}
