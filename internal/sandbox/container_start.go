package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"colony.example/colony/internal/sandbox/supervisor"
)

const (
	// Docker passes no descriptors, so a container's supervisor dials this socket.
	// It is gone before the command starts.
	socketFolder = "/run/colony/line"
	socketName   = "socket"

	// startTimeout allows for rootless Podman, which copies an image on its first use.
	startTimeout = 10 * time.Minute
)

func containerName(tmp string) string { return fmt.Sprintf("colony-%.8x", sha256.Sum256([]byte(tmp))) }

func (c container) start(ctx context.Context, args []string, tmp string, s streams) (*runningSupervisor, error) {
	ctx, cancel := context.WithCancel(ctx)
	listener, err := listenIn(filepath.Join(tmp, "socket"))
	if err != nil {
		cancel()
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })

	var stderr supervisor.Tail
	cmd := c.engine.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stderr, &stderr
	cmd.Cancel = nil // the supervisor ends when it finds the socket closed; WaitDelay is for one that does not
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	exit := sync.OnceValue(func() error {
		err := cmd.Wait()
		cancel()
		if err == nil || cmd.ProcessState.Success() {
			return nil
		}
		// A container outlives a client that was killed.
		_, _ = c.engine.run(context.WithoutCancel(ctx), nil, "kill", containerName(tmp))
		_, _ = c.engine.run(context.WithoutCancel(ctx), nil, "rm", "--force", containerName(tmp))
		return fmt.Errorf("%w: %s", err, &stderr)
	})
	go func() { _ = exit() }()

	conn, err := listener.AcceptUnix()
	listener.Close() // it lets one caller in
	os.Remove(filepath.Join(tmp, "socket", socketName))
	if err != nil {
		cancel()
		return nil, cmp.Or(exit(), err)
	}
	context.AfterFunc(ctx, func() { _ = conn.CloseWrite() })
	var pipes relay
	wait := func() error {
		defer pipes.drain()
		return exit()
	}
	if err := pipes.send(conn, s); err != nil {
		conn.Close()
		cancel()
		return nil, cmp.Or(wait(), err)
	}
	return &runningSupervisor{conn, wait}, nil
}

func listenIn(dir string) (*net.UnixListener, error) {
	// A socket's address holds about 100 bytes, and the data folder's path may not fit.
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{
		Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName),
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	// The box's scratch folder keeps the host's other users from it.
	err = errors.Join(os.Chmod(filepath.Join(dir, socketName), 0o666), listener.SetDeadline(time.Now().Add(startTimeout)))
	if err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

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
