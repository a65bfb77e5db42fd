package sandbox

import (
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/sandbox/supervisor"
)

const libraryPath = "/run/colony/lib"

// portable is a supervisor that starts in any image, whatever its C library.
type portable struct {
	args  []string
	files map[string]string // path inside → the host's
}

// makePortable brings along the host's loader and libraries, if the binary needs them.
func makePortable(ctx context.Context, self string) (portable, error) {
	p := portable{[]string{supervisorPath, supervisor.Arg}, map[string]string{supervisorPath: self}}
	loader, err := loaderOf(self)
	if loader == "" || err != nil {
		return p, err
	}
	listing, err := exec.CommandContext(ctx, loader, "--list", self).Output()
	if err != nil {
		return p, fmt.Errorf("listing the libraries of Colony's own binary: %w", err)
	}
	for line := range strings.Lines(string(listing)) {
		if words := strings.Fields(line); len(words) > 2 && words[1] == "=>" {
			p.files[filepath.Join(libraryPath, filepath.Base(words[0]))] = words[2]
		}
	}
	inside := filepath.Join(libraryPath, filepath.Base(loader))
	p.files[inside] = loader
	p.args = append([]string{inside, "--library-path", libraryPath}, p.args...)
	return p, nil
}

// loaderOf is empty for a static binary.
func loaderOf(binary string) (string, error) {
	file, err := elf.Open(binary)
	if err != nil {
		return "", err
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			return strings.TrimRight(string(path), "\x00"), err
		}
	}
	return "", nil
}
