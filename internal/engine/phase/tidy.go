package phase

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/sandbox"
)

// SweepCheckouts removes the checkouts of runs that have left the queue.
func (p *Phases) SweepCheckouts(ctx context.Context) error {
	entries, err := os.ReadDir(p.Folders.Checkouts)
	if err != nil {
		return err
	}
	scheduled, err := p.Store.Scheduled(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		runID, _ := strconv.ParseInt(entry.Name(), 10, 64)
		if slices.Contains(scheduled, runID) {
			continue
		}
		if unlock, free := p.RunLocks.TryLock(runID); free {
			keep, failed := call.HoldsOnlyCopy(ctx, &p.Tools, runID)
			if !keep && failed == nil {
				failed = sandbox.RemoveAll(filepath.Join(p.Folders.Checkouts, entry.Name()))
			}
			err = errors.Join(err, failed)
			unlock()
		}
	}
	return err
}

// Tidy removes what has not been needed since some time, from the database and from this machine.
func (p *Phases) Tidy(ctx context.Context, before time.Time) error {
	unused, err := p.Mirrors.Prune(ctx, before)
	for _, repoID := range unused {
		for _, suffix := range []string{".warm", ".granted.warm", "", ".granted"} {
			err = errors.Join(err, sandbox.RemoveAll(job.Subfolder(p.Folders.Caches, repoID)+suffix))
		}
	}
	return errors.Join(err, p.SweepCheckouts(ctx), p.Store.Prune(ctx, before))
}
