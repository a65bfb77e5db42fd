package datadir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"colony.example/colony/internal/engine/store"
)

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
