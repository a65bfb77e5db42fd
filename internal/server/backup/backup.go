// Package backup copies the database: to a file, from one, and from SQLite to PostgreSQL.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/server/datadir"
)

// Write copies the database, as it is at one moment, to a new SQLite file. A server may be running.
func Write(ctx context.Context, data datadir.Location, file string) error {
	if _, err := os.Stat(data.Database()); data.DatabaseURL == "" && err != nil {
		return fmt.Errorf("there is no database to back up; check COLONY_DATA_DIR: %w", err)
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists, and a backup overwrites nothing", file)
	}
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	// It gets its name only once it is whole.
	aside, err := os.MkdirTemp(filepath.Dir(file), ".colony-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(aside)
	copied := datadir.Location{DataDir: aside}
	from, err := data.OpenStore(ctx)
	if err == nil {
		err = copyStore(ctx, from, copied)
	}
	if err != nil {
		return err
	}
	return os.Rename(copied.Database(), file)
}

// copyStore closes its source.
func copyStore(ctx context.Context, from *store.Store, target datadir.Location) (err error) {
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := target.OpenOwnStore(ctx)
	if err != nil {
		return err
	}
	if err = from.CopyTo(ctx, to); errors.Is(err, store.ErrNotEmpty) {
		err = fmt.Errorf("the database is left as it is, because %w: "+
			"use an empty data folder, or an empty PostgreSQL database", err)
	}
	return errors.Join(err, to.Close())
}

// Restore fills an empty database from a backup of this or any earlier format. It leaves the backup as it is.
func Restore(ctx context.Context, data datadir.Location, file string) (err error) {
	backup, err := os.Open(file)
	if err != nil {
		return err
	}
	defer backup.Close()
	dir, err := datadir.Lock(data.DataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir.Scratch), dir.EmptyTrash(), dir.Close()) }()
	source := datadir.Location{DataDir: dir.Scratch}
	working, err := os.Create(source.Database())
	if err != nil {
		return err
	}
	_, err = io.Copy(working, backup)
	if err = errors.Join(err, working.Close()); err != nil {
		return err
	}
	if err := store.CheckBackup(ctx, source.Database()); err != nil {
		return fmt.Errorf("%s is not a whole backup of Colony's: %w", file, err)
	}
	from, err := source.OpenOwnStore(ctx)
	if err != nil {
		return err
	}
	// Commands since the backup may have been carried out, and it would not know.
	if err := from.ForgetSweeps(ctx); err != nil {
		return errors.Join(err, from.Close())
	}
	return copyStore(ctx, from, data)
}

// Move copies the data folder's SQLite database to PostgreSQL, and then sets it aside,
// so that no server goes on with both.
func Move(ctx context.Context, data datadir.Location) (keptAs string, err error) {
	source := datadir.Location{DataDir: data.DataDir}
	if _, err := os.Stat(source.Database()); err != nil {
		return "", fmt.Errorf("there is no database to move; check COLONY_DATA_DIR: %w", err)
	}
	dir, err := datadir.Lock(data.DataDir)
	if err != nil {
		return "", fmt.Errorf("%w: stop it first", err)
	}
	defer func() { err = errors.Join(err, dir.Close()) }()
	from, err := source.OpenOwnStore(ctx)
	if err == nil {
		err = copyStore(ctx, from, data)
	}
	if err != nil {
		return "", err
	}
	return source.Moved(), os.Rename(source.Database(), source.Moved())
}
