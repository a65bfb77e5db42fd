package intake

import (
	"context"
	"errors"
	"slices"
	"time"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

// Survey reads which repositories the App is on, and under which names, and brings the store and its runs into line.
// One installation's failure does not hold up the others.
func (d Requests) Survey(ctx context.Context) error {
	known, err := d.Store.Repositories(ctx, store.Everything)
	if err != nil {
		return err
	}
	installations, err := d.GitHub.Installations(ctx)
	if err != nil {
		return err
	}
	unseen := map[int64]store.Repository{}
	for _, repo := range known {
		unseen[repo.ID] = repo
	}
	var suspended, unread []int64
	for _, installed := range installations {
		ours, failed := d.Serves(ctx, installed.Account.Login)
		var repos []run.Repo
		if ours && installed.SuspendedAt != "" {
			suspended = append(suspended, installed.ID)
		} else if ours {
			repos, failed = d.GitHub.Repos(ctx, installed.ID)
		}
		if failed != nil {
			err, unread = errors.Join(err, failed), append(unread, installed.ID)
		}
		for _, repo := range repos {
			if was := unseen[repo.ID]; was.Repo != repo || was.Presence != run.Installed {
				err = errors.Join(err, d.Store.SetPresence(ctx, repo, run.Installed))
			}
			delete(unseen, repo.ID)
		}
	}
	for _, repo := range unseen {
		switch {
		case repo.Presence == run.Removed || slices.Contains(unread, repo.Installation):
		case !slices.Contains(suspended, repo.Installation):
			err = errors.Join(err, d.confirmRemoval(ctx, repo.Repo))
		case repo.Presence != run.Suspended:
			err = errors.Join(err, d.Store.SetPresence(ctx, repo.Repo, run.Suspended))
		}
	}
	return err
}

// confirmRemoval asks once more before work is cancelled, since a list that shifts between its pages leaves things out.
func (d Requests) confirmRemoval(ctx context.Context, repo run.Repo) error {
	found, err := d.Find(ctx, repo.String())
	if _, refused := errors.AsType[run.Refusal](err); refused || (err == nil && found.ID != repo.ID) {
		return d.Store.SetPresence(ctx, repo, run.Removed)
	}
	return err
}

// Installed lists the repositories that Colony works on, as of the last survey.
func (d Requests) Installed(ctx context.Context) ([]store.Repository, error) {
	all, err := d.Store.Repositories(ctx, store.Everything)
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
		files, failed := in.GitHub.Settings(ctx, repo.Repo)
		if failed == nil {
			failed = in.Publisher.CreateLabels(ctx, repo.Repo, config.Label(files...))
		}
		if _, passing := errors.AsType[*run.OutageError](failed); !passing && ctx.Err() == nil { // a refusal is not asked for again; a run's own labels create themselves
			left, failed = left-1, errors.Join(failed, in.Store.Labelled(ctx, repo.ID))
		}
		err = errors.Join(err, failed)
	}
	return err
}

// present reports whether Colony can work on the letter's repository. If not, it has dealt with the letter.
func (r request) present(ctx context.Context, letter store.InboxEvent) (bool, error) {
	presence, err := r.Store.Presence(ctx, letter.RepoID)
	if err != nil || (presence == run.Installed && r.Kind != github.Reinstalled) {
		return err == nil, err
	}
	reminder := len(letter.Signal) == 0 && letter.Number != store.ErrandNumber
	if !reminder { // it may be back, and this the first news of it
		failed := r.survey(ctx)
		if presence, err = r.Store.Presence(ctx, letter.RepoID); err != nil {
			return false, err
		}
		if failed != nil && (presence != run.Installed || r.Kind == github.Reinstalled) { // otherwise the failure was another installation's
			if pause, again := r.Breaker.Retry(&letter.Streak, failed); again {
				return false, r.Store.Postpone(ctx, letter, time.Now().Add(pause))
			}
		}
	}
	switch {
	case r.Kind == github.Reinstalled:
		if err := r.createLabels(ctx); err != nil {
			r.Log.Warn("creating labels", "error", err)
		}
	case presence == run.Installed:
		return true, nil
	case presence == run.Suspended && !reminder:
		return false, r.Store.Postpone(ctx, letter, time.Now().Add(12*r.Breaker.Backoff))
	case letter.Number == store.ErrandNumber:
		return false, r.Store.FailRequest(ctx, letter, "Colony no longer has access to the repository.")
	}
	return false, r.Store.Dismiss(ctx, letter)
}
