package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"colony.example/colony/internal/engine/store"
)

// Backup writes the database, of either kind and as it is at one moment, to a new SQLite file. A server may be running.
func Backup(ctx context.Context, config Config, file string) error {
	if _, err := os.Stat(config.Database()); config.DatabaseURL == "" && err != nil {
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
	copied := Config{DataDir: aside}
	from, err := OpenStore(ctx, config)
	if err == nil {
		err = copyStore(ctx, from, copied)
	}
	if err != nil {
		return err
	}
	return os.Rename(copied.Database(), file)
}

// copyStore closes its source.
func copyStore(ctx context.Context, from *store.Store, target Config) (err error) {
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := openStore(ctx, target)
	if err != nil {
		return err
	}
	if err = from.CopyTo(ctx, to); errors.Is(err, store.ErrNotEmpty) {
		err = fmt.Errorf("the database is left as it is, because %w: use an empty data folder, or an empty PostgreSQL database", err)
	}
	return errors.Join(err, to.Close())
}

// Restore fills an empty database, of either kind, from a backup of this or any earlier format. It leaves the backup as it is.
func Restore(ctx context.Context, config Config, file string) (err error) {
	backup, err := os.Open(file)
	if err != nil {
		return err
	}
	defer backup.Close()
	data, err := openDataDir(config.DataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(data.folders.Scratch), data.clearLitter(), data.Close()) }()
	source := Config{DataDir: data.folders.Scratch}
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
	from, err := openStore(ctx, source)
	if err != nil {
		return err
	}
	// Commands since the backup may have been carried out, and it would not know.
	if err := from.ForgetSweeps(ctx); err != nil {
		return errors.Join(err, from.Close())
	}
	return copyStore(ctx, from, config)
}

// Move copies the data folder's SQLite database to PostgreSQL, and then sets it aside, so that no server goes on with both.
func Move(ctx context.Context, config Config) (keptAs string, err error) {
	source := Config{DataDir: config.DataDir}
	if _, err := os.Stat(source.Database()); err != nil {
		return "", fmt.Errorf("there is no database to move; check COLONY_DATA_DIR: %w", err)
	}
	data, err := openDataDir(config.DataDir)
	if err != nil {
		return "", fmt.Errorf("%w: stop it first", err)
	}
	defer func() { err = errors.Join(err, data.Close()) }()
	from, err := openStore(ctx, source)
	if err == nil {
		err = copyStore(ctx, from, config)
	}
	if err != nil {
		return "", err
	}
	keptAs = source.Database() + movedSuffix
	return keptAs, os.Rename(source.Database(), keptAs)
}

const movedSuffix = ".moved"
