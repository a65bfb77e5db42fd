package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

func pullFields(p *pr.State) fields { return fields{asJSON(p)} }

func (q *reader) loadPull(repoID int64, number int) *pr.State {
	return find(q, pullFields, `SELECT state FROM pull WHERE repository_id = $1 AND number = $2`, repoID, number)
}

func (q *reader) openedBy(issue run.Change, build run.Run) *pr.State {
	if !build.Flow.OpensPull() || build.Work.PullRequest == nil {
		return nil
	}
	return q.loadPull(issue.Repo.ID, build.Work.PullRequest.Number)
}

// Findings adds up those of the pull requests that have been closed.
func (s *Store) Findings(ctx context.Context, scope Scope) (f pr.Findings, _ error) {
	q := s.read(ctx)
	q.scan(fields{&f.Posted, &f.ActedOn}, `
		SELECT CAST(coalesce(sum(findings), 0) AS BIGINT), CAST(coalesce(sum(findings_acted_on), 0) AS BIGINT)
		FROM pull WHERE findings > 0 AND `+scope.sql())
	return f, q.Err()
}

// Pull returns what Colony remembers of a pull request, or nil.
func (s *Store) Pull(ctx context.Context, repoID int64, number int) (*pr.State, error) {
	q := s.read(ctx)
	return q.loadPull(repoID, number), q.Err()
}

// BuildOutcome is what became of the pull request of an issue's latest run. Without one, that is still open.
func (s *Store) BuildOutcome(ctx context.Context, repoID int64, number int) (pr.Outcome, error) {
	q := s.read(ctx)
	if latest := q.latestRunOn(repoID, number); latest != nil && latest.Work.PullRequest != nil {
		if pull := q.loadPull(repoID, latest.Work.PullRequest.Number); pull != nil {
			return pull.Outcome, nil
		}
	}
	return pr.StillOpen, q.Err()
}

// IssueOf returns the issue that one of Colony's pull requests was built for,
// and whether another build or pull request for it is still open.
func (s *Store) IssueOf(ctx context.Context, p pr.State) (number int, busy bool, err error) {
	q := s.read(ctx)
	for _, e := range q.entries(`change_id = (SELECT change_id FROM run WHERE id = $1)`, p.Origin) {
		switch number = e.Change.Number; {
		case e.Run.ID == p.Origin:
		case e.Run.Work.PullRequest == nil:
			busy = busy || !e.Run.State.Ended()
		default:
			other := q.loadPull(e.Change.Repo.ID, e.Run.Work.PullRequest.Number)
			busy = busy || (other != nil && other.Outcome == pr.StillOpen)
		}
	}
	return number, busy, q.Err()
}

func (tx *txn) savePull(repoID int64, p pr.State, reconcileAt time.Time) {
	tx.exec(`
		INSERT INTO pull (repository_id, number, state, followed, head, base, merge_commit, look_ms, own,
			findings, findings_acted_on)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (repository_id, number) DO UPDATE
		SET state = $3, followed = $4, head = $5, base = $6, merge_commit = $7, own = $9,
			findings = $10, findings_acted_on = $11,
			look_ms = CASE WHEN pull.look_ms IS NULL OR excluded.look_ms < pull.look_ms
				THEN excluded.look_ms ELSE pull.look_ms END`,
		repoID, p.Number, asJSON(&p), p.Followed(), p.Head, blob(p.Base), p.MergeCommit,
		sql.NullInt64{Int64: reconcileAt.UnixMilli(), Valid: !reconcileAt.IsZero()}, p.Own,
		p.Findings.Posted, p.Findings.ActedOn)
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
	return s.write(ctx, func(tx *txn) {
		seen := map[[2]string]bool{} // one commit's checks finish together
		for _, update := range updates {
			tx.markHandled(update.EventID)
			if refs := [2]string{update.Head, update.Base}; !seen[refs] {
				seen[refs] = true
				tx.exec(`UPDATE pull SET look_ms = $1 WHERE repository_id = $2 AND followed
					AND (head = $3 OR base = $4) AND (look_ms IS NULL OR look_ms > $1)`,
					reconcileAt.UnixMilli(), repoID, update.Head, blob(update.Base))
			}
			tx.markReverted(repoID, update)
		}
	})
}

// HasPulls reports whether Colony remembers any pull request of a repository.
func (s *Store) HasPulls(ctx context.Context, repoID int64) (bool, error) {
	q := s.read(ctx)
	return one[bool](q, `SELECT EXISTS (SELECT 1 FROM pull WHERE repository_id = $1)`, repoID), q.Err()
}

// holdMerges holds each pull request that Colony might merge.
func (tx *txn) holdMerges(reason string) {
	const asked = `(repository_id, number) IN (
		SELECT change.repository_id, number FROM run JOIN change ON change.id = change_id
		WHERE flow = 'merge' AND ` + unfinished + `)`
	const mightMerge = `(followed AND (own OR state NOT LIKE '%"merge_head":""%') OR ` + asked + `)`
	into := func(p *pair[int64, pr.State]) fields { return fields{&p.key, asJSON(&p.value)} }
	for _, row := range list(tx, into, `SELECT repository_id, state FROM pull WHERE `+mightMerge) {
		if p := row.value; p.Hold == "" && !p.Enqueued { // a hold since would have emptied the queue of it
			tx.savePull(row.key, p.Held(reason), time.Time{})
		}
	}
}

// ReconcileFollowed has each pull request that Colony follows reconciled, in one repository or, for zero, in all.
func (s *Store) ReconcileFollowed(ctx context.Context, repoID int64) error {
	return s.exec(ctx, `UPDATE pull SET look_ms = $2 WHERE followed AND `+inRepo, repoID, nowMillis())
}

// PostReminders puts an event in the inbox for each pull request that is due to be
// reconciled. One with an event still open waits: that may have read its facts already.
func (s *Store) PostReminders(ctx context.Context) error {
	q := s.read(ctx)
	due := list(q, subjectFields, `
		SELECT repository_id, number FROM pull WHERE look_ms <= $1 AND NOT EXISTS (
			SELECT 1 FROM inbox WHERE inbox.repository_id = pull.repository_id AND inbox.number = pull.number
			AND handled_ms IS NULL)`, nowMillis())
	if len(due) == 0 {
		return q.Err()
	}
	return s.write(ctx, func(tx *txn) {
		for _, event := range due {
			tx.addReminder(event)
			tx.exec(`UPDATE pull SET look_ms = NULL WHERE repository_id = $1 AND number = $2`, event.RepoID, event.Number)
		}
	})
}

// Bookmark is how far a branch has been read for reverts of some of Colony's pull requests.
type Bookmark struct{ Branch, Commit string }

const (
	mergedOwn  = `repository_id = $1 AND own AND merge_commit <> ''`
	bookmarkOf = `coalesce(nullif(read_to, ''), merge_commit)`
)

// Bookmarks lists a repository's. A new merge has one of its own until that catches up with the others.
func (s *Store) Bookmarks(ctx context.Context, repoID int64) ([]Bookmark, error) {
	into := func(b *Bookmark) fields { return fields{&b.Branch, &b.Commit} }
	q := s.read(ctx)
	return list(q, into, `SELECT DISTINCT base, `+bookmarkOf+` FROM pull WHERE `+mergedOwn, repoID), q.Err()
}

// MoveBookmark records the reverts that lie between a bookmark and the update's head.
func (s *Store) MoveBookmark(ctx context.Context, repoID int64, from Bookmark, update RefUpdate) error {
	return s.write(ctx, func(tx *txn) {
		tx.exec(`UPDATE pull SET read_to = $4 WHERE `+mergedOwn+` AND base = $2 AND `+bookmarkOf+` = $3`,
			repoID, blob(from.Branch), from.Commit, update.Head)
		tx.markReverted(repoID, update)
	})
}

func (tx *txn) markReverted(repoID int64, update RefUpdate) {
	if len(update.RevertedCommits)+len(update.RevertedPulls) == 0 {
		return
	}
	merged := list(tx, pullFields,
		`SELECT state FROM pull WHERE repository_id = $1 AND base = $2 AND merge_commit <> ''`, repoID, blob(update.Base))
	for _, p := range merged {
		undone := func(sha string) bool { return sha == p.MergeCommit || sha == p.Head }
		if slices.ContainsFunc(update.RevertedCommits, undone) || slices.Contains(update.RevertedPulls, p.Number) {
			p.Outcome = pr.WasReverted
			tx.savePull(repoID, p, time.Time{})
			tx.saveOutcome(repoID, p)
		}
	}
}
