package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// ReadFile reads a file that sandboxed code left under dir. It must be a
// regular file of at most limit bytes, with no symlink anywhere in name.
func ReadFile(dir, name string, limit int64) ([]byte, error) {
	file, err := openRegular(dir, name)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	if err != nil {
		return nil, err
	}
	if more, _ := file.Read(make([]byte, 1)); more > 0 {
		return nil, fmt.Errorf("%s is larger than %d bytes", name, limit)
	}
	return data, nil
}

var errIrregular = errors.New("not a regular file")

// openRegular does without os.Root, which follows symlinks that stay inside.
func openRegular(dir, name string) (*os.File, error) {
	if !filepath.IsLocal(name) {
		return nil, fs.ErrInvalid
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for part := range strings.SplitSeq(filepath.Clean(name), "/") {
		fd, err := unix.Openat(int(file.Fd()), part, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
		file.Close()
		if errors.Is(err, unix.ELOOP) {
			return nil, errIrregular
		} else if err != nil {
			return nil, err
		}
		file = os.NewFile(uintptr(fd), name)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, errIrregular
	}
	return file, nil
}

// RemoveAll is os.RemoveAll for folders that sandboxed code has used, where
// permissions may stand in the way: Go's module cache, an overlay's work folder.
func RemoveAll(dir string) error {
	err := os.RemoveAll(dir)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if info, statErr := os.Lstat(dir); statErr != nil || !info.IsDir() {
		return err
	}
	// What cannot be opened up shows in the error of the second removal.
	_ = os.Chmod(dir, 0o700)
	_ = walk(dir, func(parent *os.Root, _ string, info fs.FileInfo) error {
		if info.IsDir() {
			_ = parent.Chmod(info.Name(), 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// discard removes a scratch folder. Failing to is no reason to fail the work done in it.
func (s *Sandbox) discard(dir string) {
	if err := RemoveAll(dir); err != nil {
		s.log.Warn("a sandbox's scratch folder was left behind", "error", err)
	}
}

// writePublic writes a file that any user can read, whatever the umask.
func writePublic(path string, data []byte) error {
	return errors.Join(os.WriteFile(path, data, 0o644), os.Chmod(path, 0o644))
}

// within reports whether path is dir or lies under it.
func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// A visitor is given an entry, the folder that holds it, and its path from the
// top of the walk.
type visitor func(parent *os.Root, path string, info fs.FileInfo) error

// walk visits all that is under dir, a folder before its contents. It cannot
// be led out of dir, even by sandboxed code that is changing the tree, and it
// passes over entries that vanish.
func walk(dir string, visit visitor) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return walkFolder(root, "", visit)
}

func walkFolder(folder *os.Root, path string, visit visitor) error {
	// Each level holds a descriptor, and sandboxed code chooses the depth.
	if len(path) > unix.PathMax {
		return unix.ENAMETOOLONG
	}
	entries, err := fs.ReadDir(folder.FS(), ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := walkEntry(folder, filepath.Join(path, entry.Name()), visit)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func walkEntry(parent *os.Root, path string, visit visitor) error {
	info, err := parent.Lstat(filepath.Base(path))
	if err != nil {
		return err
	}
	if err := visit(parent, path, info); err != nil || !info.IsDir() {
		return err
	}
	folder, err := parent.OpenRoot(info.Name())
	if err != nil {
		return err
	}
	defer folder.Close()
	return walkFolder(folder, path, visit)
}
