package server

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

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/sandbox"
)

const databaseFile = "colony.db"

// ErrInUse means that the data folder is held by another process.
var ErrInUse = errors.New("another Colony is using")

// dataDir is the data folder, held by this server alone. Only the database in it cannot be rebuilt.
type dataDir struct {
	path    string
	name    string // tells it from other servers'
	folders phase.Folders
	lock    *flock.Flock
}

func openDataDir(path string) (*dataDir, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	path, err := filepath.EvalSymlinks(path) // git records real paths, and the sandbox must show the same ones
	if err != nil {
		return nil, err
	}
	d := &dataDir{path: path, lock: flock.New(filepath.Join(path, "colony.lock"))}
	d.folders = phase.Folders{Scratch: d.join("scratch"), Checkouts: d.join("checkouts"), Caches: d.join("caches")}
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%w %s", ErrInUse, path)
	}

	err = d.claim()
	for _, folder := range []string{d.folders.Scratch, d.folders.Checkouts, d.folders.Caches} {
		err = errors.Join(err, os.MkdirAll(folder, 0o700))
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// claim names the folder if it has no name yet, and moves aside what the last server left, so that a restart need not wait for its removal.
func (d *dataDir) claim() error {
	name, err := os.ReadFile(d.lock.Path())
	if err == nil && len(name) == 0 {
		name = []byte(rand.Text())
		err = os.WriteFile(d.lock.Path(), name, 0o600)
	}
	d.name = string(name)
	if failed := os.Rename(d.folders.Scratch, d.join("litter-"+rand.Text())); !errors.Is(failed, fs.ErrNotExist) {
		return errors.Join(err, failed)
	}
	return err
}

// clearLitter removes what claim has moved aside.
func (d *dataDir) clearLitter() error {
	litter, err := fs.Glob(os.DirFS(d.path), "litter-*")
	for _, name := range litter {
		err = errors.Join(err, sandbox.RemoveAll(d.join(name)))
	}
	return err
}

// OpenStore opens the database, beside any server that is using it. It migrates no SQLite file under an older server.
func OpenStore(ctx context.Context, config Config) (*store.Store, error) {
	if _, err := os.Stat(config.Database()); err == nil {
		if outdated, _ := store.Outdated(ctx, config.Database()); outdated { // opening it will say what else is wrong
			data, err := openDataDir(config.DataDir)
			if err != nil {
				return nil, fmt.Errorf("the database must be upgraded, and %w: stop it first", err)
			}
			defer data.Close()
		}
	}
	return openStore(ctx, config)
}

// openStore is for the holder of the data folder.
func openStore(ctx context.Context, config Config) (*store.Store, error) {
	if config.DatabaseURL == "" {
		if _, err := os.Stat(config.Database() + movedSuffix); err == nil {
			return nil, fmt.Errorf("this installation has moved to PostgreSQL: set COLONY_DATABASE_URL, or remove %s to start afresh", config.Database()+movedSuffix)
		}
		if err := cmp.Or(os.MkdirAll(config.DataDir, 0o700), createPrivate(config.Database())); err != nil {
			return nil, fmt.Errorf("opening the data folder: %w", err)
		}
	}
	return store.Open(ctx, config.Database())
}

// createPrivate makes the database's file first, since SQLite gives its other files the same mode.
// It never opens one that exists: closing it would drop this process's locks on it.
func createPrivate(database string) error {
	file, err := os.OpenFile(database, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func (d *dataDir) join(name string) string { return filepath.Join(d.path, name) }

func (d *dataDir) Close() error { return d.lock.Unlock() }
