// Package datadir holds a server's data folder, and opens its database.
package datadir

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/sandbox"
)

// ErrInUse means that the data folder is held by another process.
var ErrInUse = errors.New("another Colony is using")

// trashPrefix begins the name of a scratch folder that is waiting to be removed.
const trashPrefix = "litter-"

// Dir is the data folder, held by this process alone. Only the database in it cannot be rebuilt.
type Dir struct {
	Path string
	Name string // tells it from other servers'

	Scratch, Checkouts, Caches string

	lock *flock.Flock
}

// Lock makes the folder if need be, and holds it until Close.
func Lock(path string) (*Dir, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	path, err := filepath.EvalSymlinks(path) // git records real paths, and the sandbox must show the same ones
	if err != nil {
		return nil, err
	}
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, "colony.lock"))}
	d.Scratch, d.Checkouts, d.Caches = d.Join("scratch"), d.Join("checkouts"), d.Join("caches")
	if locked, err := d.lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("%w %s", ErrInUse, path))
	}
	err = d.claim()
	for _, folder := range []string{d.Scratch, d.Checkouts, d.Caches} {
		err = errors.Join(err, os.MkdirAll(folder, 0o700))
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// claim names the folder if it has no name yet. It moves the last server's scratch files aside,
// so that a restart need not wait for their removal.
func (d *Dir) claim() error {
	name, err := os.ReadFile(d.lock.Path())
	if err == nil && len(name) == 0 {
		name = []byte(rand.Text())
		err = os.WriteFile(d.lock.Path(), name, 0o600)
	}
	d.Name = string(name)
	if failed := os.Rename(d.Scratch, d.Join(trashPrefix+rand.Text())); !errors.Is(failed, fs.ErrNotExist) {
		return errors.Join(err, failed)
	}
	return err
}

// EmptyTrash removes the scratch files of earlier servers.
func (d *Dir) EmptyTrash() error {
	trash, err := fs.Glob(os.DirFS(d.Path), trashPrefix+"*")
	for _, name := range trash {
		err = errors.Join(err, sandbox.RemoveAll(d.Join(name)))
	}
	return err
}

// Join returns the path of a file in the folder.
func (d *Dir) Join(name string) string { return filepath.Join(d.Path, name) }

// Close unlocks the folder.
func (d *Dir) Close() error { return d.lock.Unlock() }

// Location says where a server keeps its state.
type Location struct {
	DataDir     string
	DatabaseURL string // empty for SQLite in the data folder
}

// Database is a URL or a path, for store.Open.
func (l Location) Database() string {
	return cmp.Or(l.DatabaseURL, filepath.Join(l.DataDir, "colony.db"))
}

// Moved is the name that the SQLite file takes once it has been copied to PostgreSQL.
func (l Location) Moved() string { return filepath.Join(l.DataDir, "colony.db.moved") }

// OpenStore opens the database, beside any server that is using it. It migrates no SQLite file under an older server.
func (l Location) OpenStore(ctx context.Context) (*store.Store, error) {
	if _, err := os.Stat(l.Database()); err == nil {
		if outdated, _ := store.Outdated(ctx, l.Database()); outdated { // opening it will say what else is wrong
			dir, err := Lock(l.DataDir)
			if err != nil {
				return nil, fmt.Errorf("the database must be upgraded, and %w: stop it first", err)
			}
			defer dir.Close()
		}
	}
	return l.OpenOwnStore(ctx)
}

// OpenOwnStore is OpenStore for a process that has the data folder to itself.
func (l Location) OpenOwnStore(ctx context.Context) (*store.Store, error) {
	if l.DatabaseURL == "" {
		if _, err := os.Stat(l.Moved()); err == nil {
			return nil, fmt.Errorf("this installation has moved to PostgreSQL: "+
				"set COLONY_DATABASE_URL, or remove %s to start afresh", l.Moved())
		}
		if err := cmp.Or(os.MkdirAll(l.DataDir, 0o700), createPrivate(l.Database())); err != nil {
			return nil, fmt.Errorf("opening the data folder: %w", err)
		}
	}
	return store.Open(ctx, l.Database())
}

// createPrivate makes the database's file first, since SQLite gives its other files the same mode.
// It never opens one that exists: closing it would drop this process's locks on it.
func createPrivate(database string) error {
	file, err := os.OpenFile(database, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}
