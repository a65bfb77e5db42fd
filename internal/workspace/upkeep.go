package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var started = time.Now()

// DiscardIfDamaged removes a mirror that git cannot read whole, or in which an
// earlier process left a lock, and reports whether it did. The next phase fetches it again.
func (m *Mirror) DiscardIfDamaged(ctx context.Context) (bool, error) {
	unlock, err := m.all.locks.Lock(ctx, m.repoID)
	if err != nil {
		return false, err
	}
	defer unlock()
	damage := filepath.WalkDir(m.git.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // files come and go
		}
		if info, err := entry.Info(); err == nil && strings.HasSuffix(path, ".lock") && info.ModTime().Before(started) {
			return fs.ErrExist
		}
		if entry.IsDir() && strings.HasSuffix(path, ".git") { // the mirror itself, or a submodule's
			// A repository's history may break git's stricter rules, which is no damage.
			failure, ok := errors.AsType[*GitError](m.git.in(path).run(ctx, "fsck", "--no-dangling"))
			if ok && isDamage(failure.stderr) {
				return failure
			}
		}
		return nil
	})
	if damage == nil {
		return false, nil
	}
	return true, m.all.remove(m.git.dir)
}

var fsckRemark = regexp.MustCompile(`^(error in |warning in |notice: )`)

func isDamage(stderr string) bool {
	for line := range strings.Lines(stderr) {
		if !fsckRemark.MatchString(line) {
			return true
		}
	}
	return !strings.Contains(stderr, "error in ") // missing objects are named on standard output only
}

// remove moves a mirror away first, so that none is ever half there.
func (all *Mirrors) remove(dir string) error {
	aside, err := os.MkdirTemp(all.Scratch, "mirror-")
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(dir, filepath.Join(aside, "old")), os.RemoveAll(aside))
}

// Prune removes the mirrors that have not been used since some time, and returns their repositories.
// In the others it lets go of runs' commits from before then: the database has any that are still wanted.
func (all *Mirrors) Prune(ctx context.Context, before time.Time) (removed []int64, err error) {
	entries, err := os.ReadDir(all.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		dir := filepath.Join(all.Dir, entry.Name())
		repoID, _ := strconv.ParseInt(strings.TrimSuffix(entry.Name(), ".git"), 10, 64)
		unlock, free := all.locks.TryLock(repoID)
		if !free {
			continue
		}
		switch info, failed := entry.Info(); {
		case failed != nil:
		case info.ModTime().Before(before):
			removed, err = append(removed, repoID), errors.Join(err, all.remove(dir))
		default:
			err = errors.Join(err, dropOldRuns(ctx, git{dir: dir}, before))
		}
		unlock()
	}
	return removed, err
}

func dropOldRuns(ctx context.Context, g git, before time.Time) error {
	refs, err := g.output(ctx, "for-each-ref", "--format=%(committerdate:unix) %(refname)", "refs/colony/")
	var deletions []byte
	for line := range strings.Lines(string(refs)) {
		date, ref, _ := strings.Cut(line, " ")
		if seconds, _ := strconv.ParseInt(date, 10, 64); seconds < before.Unix() {
			deletions = fmt.Append(deletions, "delete ", ref)
		}
	}
	if err != nil || deletions == nil {
		return err
	}
	return g.feed(deletions).run(ctx, "update-ref", "--stdin")
}
