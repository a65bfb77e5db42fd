package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"colony.example/colony/internal/run/pr"
)

func scanPull(row scanner) (p pr.State, err error) {
	err = row.Scan(asJSON(&p))
	return p, err
}

func loadPull(ctx context.Context, q querier, repoID int64, number int) (*pr.State, error) {
	p, err := scanPull(q.QueryRowContext(ctx, `SELECT state FROM pull WHERE repository_id = $1 AND number = $2`, repoID, number))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &p, err
}

// Pull returns what Colony remembers of a pull request, or nil.
func (s *Store) Pull(ctx context.Context, repoID int64, number int) (*pr.State, error) {
	return loadPull(ctx, s.reads, repoID, number)
}

// FateOfBuild is what became of the pull request of an issue's latest run. Without one, that is still open.
func (s *Store) FateOfBuild(ctx context.Context, repoID int64, number int) (pr.Outcome, error) {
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

// IssueOf returns the issue that one of Colony's pull requests was built for, and whether another build or pull request for it is still open.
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

func savePull(ctx context.Context, tx *sql.Tx, repoID int64, p pr.State, lookAt time.Time) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO pull (repository_id, number, state, followed, head, base, merge_commit, look_ms, own) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (repository_id, number) DO UPDATE SET state = $3, followed = $4, head = $5, base = $6, merge_commit = $7, own = $9,
			look_ms = CASE WHEN pull.look_ms IS NULL OR excluded.look_ms < pull.look_ms THEN excluded.look_ms ELSE pull.look_ms END`,
		repoID, p.Number, asJSON(&p), p.Followed(), p.Head, blob(p.Base), p.MergeCommit,
		sql.NullInt64{Int64: lookAt.UnixMilli(), Valid: !lookAt.IsZero()}, p.Own)
	return err
}

// RefUpdate is news about a repository's commits, which may concern any of its pull requests.
type RefUpdate struct {
	EventID         int64
	Head            string // CI has finished something on this commit
	Base            string // this branch has moved
	RevertedCommits []string
	RevertedPulls   []int
}

// RefsUpdated handles letters by arranging a look at the pull requests that they
// concern. Many letters before that time make one look.
func (s *Store) RefsUpdated(ctx context.Context, repoID int64, stirs []RefUpdate, lookAt time.Time) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		looked := map[[2]string]bool{} // one commit's checks finish together
		for _, stir := range stirs {
			_, err := tx.ExecContext(ctx, `UPDATE inbox SET handled_ms = $1 WHERE id = $2`, nowMillis(), stir.EventID)
			if at := [2]string{stir.Head, stir.Base}; err == nil && !looked[at] {
				looked[at] = true
				_, err = tx.ExecContext(ctx, `
					UPDATE pull SET look_ms = $1
					WHERE repository_id = $2 AND followed AND (head = $3 OR base = $4) AND (look_ms IS NULL OR look_ms > $1)`,
					lookAt.UnixMilli(), repoID, stir.Head, blob(stir.Base))
			}
			if err == nil {
				err = markReverted(ctx, tx, repoID, stir)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// HasPulls reports whether Colony remembers any pull request of a repository.
func (s *Store) HasPulls(ctx context.Context, repoID int64) (bool, error) {
	return scanOne[bool](s.reads.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM pull WHERE repository_id = $1)`, repoID))
}

// holdAll holds each pull request that Colony might merge.
func holdAll(ctx context.Context, tx *sql.Tx, reason string) error {
	const asked = `(repository_id, number) IN (
		SELECT change.repository_id, number FROM run JOIN change ON change.id = change_id WHERE flow = 'merge' AND ` + unfinished + `)`
	const mightMerge = `(followed AND (own OR state NOT LIKE '%"merge_head":""%') OR ` + asked + `)`
	repos, err := list(ctx, tx, scanOne[int64], `SELECT DISTINCT repository_id FROM pull WHERE `+mightMerge)
	for _, repoID := range repos {
		pulls, failed := list(ctx, tx, scanPull, `SELECT state FROM pull WHERE repository_id = $1 AND `+mightMerge, repoID)
		err = errors.Join(err, failed)
		for _, p := range pulls {
			if p.Hold == "" && !p.Enqueued { // a hold since would have emptied the queue of it
				err = errors.Join(err, savePull(ctx, tx, repoID, p.Held(reason), time.Time{}))
			}
		}
	}
	return err
}

// LookAtFollowed arranges a look at each pull request that Colony follows, in one repository or, for zero, in all.
func (s *Store) LookAtFollowed(ctx context.Context, repoID int64) error {
	return s.exec(ctx, `UPDATE pull SET look_ms = $2 WHERE followed AND `+inRepo, repoID, nowMillis())
}

// PostReminders puts a letter in the inbox for each pull request that is due a
// look. One with a letter still open waits: that may have read its facts already.
func (s *Store) PostReminders(ctx context.Context) error {
	scan := func(row scanner) (l InboxEvent, err error) {
		err = row.Scan(&l.RepoID, &l.Number)
		return l, err
	}
	due, err := list(ctx, s.reads, scan, `
		SELECT repository_id, number FROM pull WHERE look_ms <= $1 AND NOT EXISTS (
			SELECT 1 FROM inbox WHERE inbox.repository_id = pull.repository_id AND inbox.number = pull.number AND handled_ms IS NULL)`, nowMillis())
	if err != nil || len(due) == 0 {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		for _, letter := range due {
			if err := remind(ctx, tx, letter); err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, `UPDATE pull SET look_ms = NULL WHERE repository_id = $1 AND number = $2`, letter.RepoID, letter.Number); err != nil {
				return err
			}
		}
		return nil
	})
}
