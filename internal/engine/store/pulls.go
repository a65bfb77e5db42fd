package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"colony.example/colony/internal/run/pr"
)

func pullFields(p *pr.State) fields { return fields{asJSON(p)} }

func (q reader) loadPull(repoID int64, number int) (*pr.State, error) {
	return find(q, pullFields, `SELECT state FROM pull WHERE repository_id = $1 AND number = $2`, repoID, number)
}

// Pull returns what Colony remembers of a pull request, or nil.
func (s *Store) Pull(ctx context.Context, repoID int64, number int) (*pr.State, error) {
	return s.read(ctx).loadPull(repoID, number)
}

// BuildOutcome is what became of the pull request of an issue's latest run. Without one, that is still open.
func (s *Store) BuildOutcome(ctx context.Context, repoID int64, number int) (pr.Outcome, error) {
	latest, err := s.LatestRun(ctx, repoID, number)
	if err != nil || latest == nil || latest.Work.PullRequest == nil {
		return pr.StillOpen, err
	}
	pull, err := s.Pull(ctx, repoID, latest.Work.PullRequest.Number)
	if pull == nil {
		return pr.StillOpen, err
	}
	return pull.Outcome, err
}

// IssueOf returns the issue that one of Colony's pull requests was built for,
// and whether another build or pull request for it is still open.
func (s *Store) IssueOf(ctx context.Context, p pr.State) (number int, busy bool, err error) {
	runs, err := s.entries(ctx, `change_id = (SELECT change_id FROM run WHERE id = $1)`, p.Origin)
	for _, e := range runs {
		switch number = e.Change.Number; {
		case e.Run.ID == p.Origin:
		case e.Run.Work.PullRequest == nil:
			busy = busy || !e.Run.State.Ended()
		default:
			other, failed := s.Pull(ctx, e.Change.Repo.ID, e.Run.Work.PullRequest.Number)
			busy, err = busy || (other != nil && other.Outcome == pr.StillOpen), errors.Join(err, failed)
		}
	}
	return number, busy, err
}

func (tx *txn) savePull(repoID int64, p pr.State, reconcileAt time.Time) {
	tx.exec(`
		INSERT INTO pull (repository_id, number, state, followed, head, base, merge_commit, look_ms, own)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (repository_id, number) DO UPDATE
		SET state = $3, followed = $4, head = $5, base = $6, merge_commit = $7, own = $9,
			look_ms = CASE WHEN pull.look_ms IS NULL OR excluded.look_ms < pull.look_ms
				THEN excluded.look_ms ELSE pull.look_ms END`,
		repoID, p.Number, asJSON(&p), p.Followed(), p.Head, blob(p.Base), p.MergeCommit,
		sql.NullInt64{Int64: reconcileAt.UnixMilli(), Valid: !reconcileAt.IsZero()}, p.Own)
}

// RefUpdate is news about a repository's commits, which may concern any of its pull requests.
type RefUpdate struct {
	EventID         int64
	Head            string // CI has finished something on this commit
	Base            string // this branch has moved
	RevertedCommits []string
	RevertedPulls   []int
}

// RefsUpdated handles events by having the pull requests that they concern
// reconciled at some time, once for all the events before then.
func (s *Store) RefsUpdated(ctx context.Context, repoID int64, updates []RefUpdate, reconcileAt time.Time) error {
	return s.write(ctx, func(tx *txn) error {
		seen := map[[2]string]bool{} // one commit's checks finish together
		return each(updates, func(update RefUpdate) error {
			tx.markHandled(update.EventID)
			if refs := [2]string{update.Head, update.Base}; !seen[refs] {
				seen[refs] = true
				tx.exec(`UPDATE pull SET look_ms = $1 WHERE repository_id = $2 AND followed
					AND (head = $3 OR base = $4) AND (look_ms IS NULL OR look_ms > $1)`,
					reconcileAt.UnixMilli(), repoID, update.Head, blob(update.Base))
			}
			return tx.markReverted(repoID, update)
		})
	})
}

// HasPulls reports whether Colony remembers any pull request of a repository.
func (s *Store) HasPulls(ctx context.Context, repoID int64) (bool, error) {
	return one[bool](s.read(ctx), `SELECT EXISTS (SELECT 1 FROM pull WHERE repository_id = $1)`, repoID)
}

// holdMerges holds each pull request that Colony might merge.
func (tx *txn) holdMerges(reason string) error {
	const asked = `(repository_id, number) IN (
		SELECT change.repository_id, number FROM run JOIN change ON change.id = change_id
		WHERE flow = 'merge' AND ` + unfinished + `)`
	const mightMerge = `(followed AND (own OR state NOT LIKE '%"merge_head":""%') OR ` + asked + `)`
	into := func(p *pair[int64, pr.State]) fields { return fields{&p.key, asJSON(&p.value)} }
	pulls, err := list(tx, into, `SELECT repository_id, state FROM pull WHERE `+mightMerge)
	for _, row := range pulls {
		if p := row.value; p.Hold == "" && !p.Enqueued { // a hold since would have emptied the queue of it
			tx.savePull(row.key, p.Held(reason), time.Time{})
		}
	}
	return err
}

// ReconcileFollowed has each pull request that Colony follows reconciled, in one repository or, for zero, in all.
func (s *Store) ReconcileFollowed(ctx context.Context, repoID int64) error {
	return s.exec(ctx, `UPDATE pull SET look_ms = $2 WHERE followed AND `+inRepo, repoID, nowMillis())
}

// PostReminders puts an event in the inbox for each pull request that is due to be
// reconciled. One with an event still open waits: that may have read its facts already.
func (s *Store) PostReminders(ctx context.Context) error {
	due, err := list(s.read(ctx), subjectFields, `
		SELECT repository_id, number FROM pull WHERE look_ms <= $1 AND NOT EXISTS (
			SELECT 1 FROM inbox WHERE inbox.repository_id = pull.repository_id AND inbox.number = pull.number
			AND handled_ms IS NULL)`, nowMillis())
	if err != nil || len(due) == 0 {
		return err
	}
	return s.change(ctx, func(tx *txn) {
		for _, event := range due {
			tx.addReminder(event)
			tx.exec(`UPDATE pull SET look_ms = NULL WHERE repository_id = $1 AND number = $2`, event.RepoID, event.Number)
		}
	})
}
