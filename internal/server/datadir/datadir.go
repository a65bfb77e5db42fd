// Package datadir holds a server's data folder, and opens its database.
package datadir

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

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
