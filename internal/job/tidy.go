package job

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"colony.example/colony/internal/sandbox"
)

// A CheckoutMark beside a run's kept checkout says what it holds:
// a commit's files, or edits to them that are nowhere else.
type CheckoutMark struct {
	Tree  string
	InUse bool
	After int64 // the last call whose edits had been stored when the checkout was handed out
}

// MarkFile is where a run's mark is kept.
func (t *Tools) MarkFile(runID int64) string {
	return filepath.Join(Subfolder(t.Folders.Checkouts, runID), "holds")
}

// ReadMark is zero for a checkout of which nothing is known.
func (t *Tools) ReadMark(runID int64) (m CheckoutMark) {
	text, err := os.ReadFile(t.MarkFile(runID))
	if err != nil || json.Unmarshal(text, &m) != nil {
		return CheckoutMark{}
	}
	return m
}

// WriteMark marks the run's checkout.
func (j *Job) WriteMark(m CheckoutMark) error {
	text, err := json.Marshal(m)
	return errors.Join(err, os.WriteFile(j.MarkFile(j.Run.ID), text, 0o600))
}

// holdsOnlyCopy reports whether a run may yet want edits that never left its checkout:
// they were too large, or the server died.
func (t *Tools) holdsOnlyCopy(ctx context.Context, runID int64) (bool, error) {
	m := t.ReadMark(runID)
	if !m.InUse {
		return false, nil
	}
	last, err := t.Store.LastEdit(ctx, runID)
	if err != nil || last.ID != m.After {
		return false, err
	}
	r, err := t.Store.Run(ctx, runID)
	if errors.Is(err, sql.ErrNoRows) { // the database was restored from before it
		return false, nil
	}
	return !r.State.Ended(), err
}

// SweepCheckouts removes the checkouts of runs that have left the queue.
func (t *Tools) SweepCheckouts(ctx context.Context) error {
	entries, err := os.ReadDir(t.Folders.Checkouts)
	if err != nil {
		return err
	}
	scheduled, err := t.Store.Scheduled(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		runID, _ := strconv.ParseInt(entry.Name(), 10, 64)
		if slices.Contains(scheduled, runID) {
			continue
		}
		if unlock, free := t.Locks.Runs.TryLock(runID); free {
			keep, failed := t.holdsOnlyCopy(ctx, runID)
			if !keep && failed == nil {
				failed = sandbox.RemoveAll(filepath.Join(t.Folders.Checkouts, entry.Name()))
			}
			err = errors.Join(err, failed)
			unlock()
		}
	}
	return err
}

// Tidy removes what has not been needed since some time, from the database and from this machine.
func (t *Tools) Tidy(ctx context.Context, before time.Time) error {
	unused, err := t.Mirrors.Prune(ctx, before)
	for _, repoID := range unused {
		cache := Subfolder(t.Folders.Caches, repoID)
		beside, _ := fs.Glob(os.DirFS(t.Folders.Caches), filepath.Base(cache)+".*") // its marks and its templates
		for _, name := range append(beside, filepath.Base(cache)) {
			err = errors.Join(err, sandbox.RemoveAll(filepath.Join(t.Folders.Caches, name)))
		}
	}
	return errors.Join(err, t.SweepCheckouts(ctx), t.Store.Prune(ctx, before))
}
