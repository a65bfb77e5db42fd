package store

import (
	"context"
	"slices"
	"time"

	"colony.example/colony/internal/run/pr"
)

// Bookmark is how far a branch has been read for reverts of some of Colony's pull requests.
type Bookmark struct{ Branch, Commit string }

const (
	mergedOwn  = `repository_id = $1 AND own AND merge_commit <> ''`
	bookmarkOf = `coalesce(nullif(read_to, ''), merge_commit)`
)

// Bookmarks lists a repository's. A new merge has one of its own until that catches up with the others.
func (s *Store) Bookmarks(ctx context.Context, repoID int64) ([]Bookmark, error) {
	into := func(b *Bookmark) fields { return fields{&b.Branch, &b.Commit} }
	return list(s.read(ctx), into, `SELECT DISTINCT base, `+bookmarkOf+` FROM pull WHERE `+mergedOwn, repoID)
}

// MoveBookmark records the reverts that lie between a bookmark and the update's head.
func (s *Store) MoveBookmark(ctx context.Context, repoID int64, from Bookmark, update RefUpdate) error {
	return s.write(ctx, func(tx *txn) error {
		tx.exec(`UPDATE pull SET read_to = $4 WHERE `+mergedOwn+` AND base = $2 AND `+bookmarkOf+` = $3`,
			repoID, blob(from.Branch), from.Commit, update.Head)
		return tx.markReverted(repoID, update)
	})
}

func (tx *txn) markReverted(repoID int64, update RefUpdate) error {
	if len(update.RevertedCommits)+len(update.RevertedPulls) == 0 {
		return nil
	}
	merged, err := list(tx, pullFields,
		`SELECT state FROM pull WHERE repository_id = $1 AND base = $2 AND merge_commit <> ''`, repoID, blob(update.Base))
	for _, p := range merged {
		undone := func(sha string) bool { return sha == p.MergeCommit || sha == p.Head }
		if slices.ContainsFunc(update.RevertedCommits, undone) || slices.Contains(update.RevertedPulls, p.Number) {
			p.Outcome = pr.WasReverted
			tx.savePull(repoID, p, time.Time{})
			tx.saveOutcome(repoID, p)
		}
	}
	return err
}
