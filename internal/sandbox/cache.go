package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"colony.example/colony/internal/language"
)

// Cache says where package managers keep their downloads. Folders are made if
// absent.
//
// With only Shared, commands write to it. With both, they see Shared, but what
// they write goes to Private, which lasts until the caller removes it. With
// neither, the cache starts empty and ends with the box.
type Cache struct{ Shared, Private string }

// cacheMount is a folder to write, which is an overlay's upper layer if lower is set.
type cacheMount struct{ dir, lower, work string }

func (s *Sandbox) prepareCache(c Cache, scratch string) (cacheMount, error) {
	switch {
	case c == Cache{}:
		return s.plainCache(filepath.Join(scratch, "cache"))
	case c.Private == "":
		return s.plainCache(c.Shared)
	case c.Shared == "":
		return s.plainCache(filepath.Join(c.Private, "copy"))
	}
	shared, err := s.plainCache(c.Shared)
	if err != nil {
		return cacheMount{}, err
	}
	// Podman has no way to escape these in an overlay's options.
	if !s.overlay || s.kind == Container && strings.ContainsAny(c.Shared+c.Private, `,:\`) {
		copied := filepath.Join(c.Private, "copy")
		if err := s.Copy(shared.dir, copied); err != nil {
			return cacheMount{}, err
		}
		return s.plainCache(copied)
	}
	mount, err := s.plainCache(filepath.Join(c.Private, "upper"))
	if err != nil {
		return cacheMount{}, err
	}
	// Mounting clears the work folder, so boxes cannot share one.
	mount.lower = shared.dir
	mount.work, err = os.MkdirTemp(c.Private, "work-")
	return mount, err
}

func (s *Sandbox) plainCache(dir string) (cacheMount, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return cacheMount{}, err
	}
	return cacheMount{dir: dir}, s.user.ownOnce(dir)
}

// ShareBuilds moves what trusted commands have compiled from the private cache to the shared one. No test's result
// may count there: a runner does not know all that its tests read, and would report a pass for code that it never ran.
func ShareBuilds(c Cache) (err error) {
	for _, cache := range language.Gather(func(l *language.Language) []language.Cache { return l.Caches }) {
		for _, layer := range []string{"upper", "copy"} {
			from := filepath.Join(c.Private, layer, cache.Folder)
			if info, missing := os.Lstat(from); !cache.Builds || missing != nil || !info.IsDir() {
				continue
			}
			to := filepath.Join(c.Shared, cache.Folder)
			if _, missing := os.Lstat(to); missing != nil {
				err = errors.Join(err, expire(from, cache.Expiry), os.Rename(from, to))
			} else if err = errors.Join(err, expire(to, cache.Expiry)); err == nil {
				err = moveNew(from, to)
			}
		}
	}
	return err
}

func expire(dir, file string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	never := fmt.Appendln(nil, int64(math.MaxInt64))
	if has, _ := root.ReadFile(file); bytes.Equal(has, never) {
		return nil
	}
	return root.WriteFile(file, never, 0o644)
}

// moveNew moves the files and folders that another folder lacks.
func moveNew(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch there, missing := os.Lstat(target); {
		case missing != nil && (entry.IsDir() || entry.Type().IsRegular()):
			err = errors.Join(err, os.Rename(source, target))
		case missing == nil && entry.IsDir() && there.IsDir():
			err = errors.Join(err, moveNew(source, target))
		}
	}
	return err
}

// Copy copies a folder that sandboxed code has written, unless the copy is there. It appears whole or not at all.
func (s *Sandbox) Copy(from, to string) error {
	if _, err := os.Stat(to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(to), "partial-")
	if err != nil {
		return err
	}
	defer s.discard(partial)
	err = walk(from, func(parent *os.Root, path string, info fs.FileInfo) error {
		return copyEntry(parent, info, filepath.Join(partial, path))
	})
	if err != nil {
		return err
	}
	if err := os.Rename(partial, to); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil // another box was quicker
}

func copyEntry(parent *os.Root, info fs.FileInfo, to string) error {
	switch info.Mode().Type() {
	case fs.ModeDir:
		return os.Mkdir(to, 0o755)
	case fs.ModeSymlink:
		target, err := parent.Readlink(info.Name())
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case 0:
		return copyFile(parent, info, to)
	default:
		return nil // a socket or pipe that some tool left behind
	}
}

func copyFile(parent *os.Root, info fs.FileInfo, to string) error {
	source, err := parent.OpenFile(info.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.CopyN(target, source, info.Size())
	if errors.Is(err, io.EOF) {
		err = nil // setup is rewriting it
	}
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
