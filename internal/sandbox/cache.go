package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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
