package sandbox

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestReadFile(t *testing.T) {
	outside := write(t, filepath.Join(tempDir(t), "secret"), "key")
	dir := tempDir(t)
	write(t, filepath.Join(dir, "out", "answer"), "12345")
	write(t, filepath.Join(dir, "large"), "123456")
	symlink(t, outside, filepath.Join(dir, "escape"))
	symlink(t, filepath.Dir(outside), filepath.Join(dir, "away"))
	symlink(t, "out", filepath.Join(dir, "nearby"))
	symlink(t, "absent", filepath.Join(dir, "dangling"))
	check(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))

	if data, err := ReadFile(dir, "out/answer", 5); string(data) != "12345" || err != nil {
		t.Errorf("got %q, %v", data, err)
	}
	for _, name := range []string{"absent", "absent/answer"} {
		if _, err := ReadFile(dir, name, 5); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v, want it not to exist", name, err)
		}
	}
	up, err := filepath.Rel(dir, outside)
	check(t, err)
	for _, name := range []string{
		"large", "escape", "away/secret", "nearby/answer", "dangling", "pipe", "pipe/x", "out", outside, up,
	} {
		if data, err := ReadFile(dir, name, 5); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %q, %v; want a refusal", name, data, err)
		}
	}
}

func TestRemoveAll(t *testing.T) {
	outside, dir := tempDir(t), filepath.Join(tempDir(t), "cache")
	check(t, os.Chmod(outside, 0o500))
	write(t, filepath.Join(dir, "module", "work", "file"), "")
	symlink(t, outside, filepath.Join(dir, "module", "link"))
	check(t, os.Chmod(filepath.Join(dir, "module", "work"), 0))
	check(t, os.Chmod(filepath.Join(dir, "module"), 0o555))
	check(t, os.Chmod(dir, 0))

	check(t, RemoveAll(dir))
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is still there: %v", err)
	}
	if info, err := os.Stat(outside); err != nil || info.Mode().Perm() != 0o500 {
		t.Errorf("a link was followed: %v, %v", info, err)
	}
}

func TestAFolderLeftBehindGoesToTheGivenLog(t *testing.T) {
	var log strings.Builder
	s := newSandbox(t, Config{Kind: None, Log: slog.New(slog.NewJSONHandler(&log, nil))})
	s.discard(tempDir(t) + "/.") // which os.RemoveAll refuses
	if !strings.Contains(log.String(), "left behind") {
		t.Errorf("the log holds %q", log.String())
	}
}
