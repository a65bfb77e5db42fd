package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"colony.example/colony/internal/sandbox/supervisor"
)

const (
	// Docker passes no descriptors, so a container's supervisor dials this socket.
	// It is gone before the command starts.
	lineFolder = "/run/colony/line"
	lineName   = "socket"

	// startTimeout allows for rootless Podman, which copies an image on its first use.
	startTimeout = 10 * time.Minute
)

func containerName(tmp string) string { return fmt.Sprintf("colony-%.8x", sha256.Sum256([]byte(tmp))) }

func (c container) start(ctx context.Context, args []string, tmp string, s streams) (*supervision, error) {
	ctx, cancel := context.WithCancel(ctx)
	listener, err := listenIn(filepath.Join(tmp, "line"))
	if err != nil {
		cancel()
		return nil, err
	}
	context.AfterFunc(ctx, listener.close)

	var complaint supervisor.Tail
	cmd := c.engine.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &complaint, &complaint
	cmd.Cancel = nil // the supervisor ends when it finds the line closed; WaitDelay is for one that does not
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
		_, _ = c.engine.ask(context.WithoutCancel(ctx), nil, "kill", containerName(tmp))
		_, _ = c.engine.ask(context.WithoutCancel(ctx), nil, "rm", "--force", containerName(tmp))
		return fmt.Errorf("%w: %s", err, &complaint)
	})
	go func() { _ = exit() }()

	line, err := listener.accept()
	if err != nil {
		cancel()
		return nil, cmp.Or(exit(), err)
	}
	context.AfterFunc(ctx, func() { _ = line.CloseWrite() })
	var pipes relay
	wait := func() error {
		defer pipes.drain()
		return exit()
	}
	if err := pipes.send(line, s); err != nil {
		line.Close()
		cancel()
		return nil, cmp.Or(wait(), err)
	}
	return &supervision{line, wait}, nil
}

// A doorway is a socket that lets one caller in.
type doorway struct {
	listener *net.UnixListener
	path     string
}

func listenIn(dir string) (doorway, error) {
	// A socket's address holds about 100 bytes, and the data folder's path may not fit.
	folder, err := os.Open(dir)
	if err != nil {
		return doorway{}, err
	}
	defer folder.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), lineName)})
	if err != nil {
		return doorway{}, err
	}
	listener.SetUnlinkOnClose(false)
	d := doorway{listener, filepath.Join(dir, lineName)}
	// The box's scratch folder keeps the host's other users from it.
	if err := errors.Join(os.Chmod(d.path, 0o666), listener.SetDeadline(time.Now().Add(startTimeout))); err != nil {
		d.close()
		return doorway{}, err
	}
	return d, nil
}

func (d doorway) accept() (*net.UnixConn, error) {
	defer os.Remove(d.path)
	defer d.close()
	return d.listener.AcceptUnix()
}

func (d doorway) close() { d.listener.Close() }
