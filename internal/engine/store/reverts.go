package store

import (
	"context"
	"database/sql"
	"errors"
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
	scan := func(row scanner) (b Bookmark, err error) {
		err = row.Scan(&b.Branch, &b.Commit)
		return b, err
	}
	return list(ctx, s.reads, scan, `SELECT DISTINCT base, `+bookmarkOf+` FROM pull WHERE `+mergedOwn, repoID)
}

// MoveBookmark records the reverts that lie between a bookmark and the stir's head.
func (s *Store) MoveBookmark(ctx context.Context, repoID int64, from Bookmark, stir RefUpdate) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE pull SET read_to = $4 WHERE `+mergedOwn+` AND base = $2 AND `+bookmarkOf+` = $3`,
			repoID, blob(from.Branch), from.Commit, stir.Head)
		return errors.Join(err, markReverted(ctx, tx, repoID, stir))
	})
}

func markReverted(ctx context.Context, tx *sql.Tx, repoID int64, stir RefUpdate) error {
	if len(stir.RevertedCommits)+len(stir.RevertedPulls) == 0 {
		return nil
	}
	merged, err := list(ctx, tx, scanPull, `SELECT state FROM pull WHERE repository_id = $1 AND base = $2 AND merge_commit <> ''`, repoID, blob(stir.Base))
	for _, p := range merged {
		undone := func(sha string) bool { return sha == p.MergeCommit || sha == p.Head }
		if err == nil && (slices.ContainsFunc(stir.RevertedCommits, undone) || slices.Contains(stir.RevertedPulls, p.Number)) {
			p.Outcome = pr.WasReverted
			err = errors.Join(savePull(ctx, tx, repoID, p, time.Time{}), saveOutcome(ctx, tx, repoID, p))
		}
	}
	return err
}
