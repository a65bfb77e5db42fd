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
	context.AfterFunc(ctx, listener.close)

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

	conn, err := listener.accept()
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

// A oneShotListener is a socket that lets one caller in.
type oneShotListener struct {
	listener *net.UnixListener
	path     string
}

func listenIn(dir string) (oneShotListener, error) {
	// A socket's address holds about 100 bytes, and the data folder's path may not fit.
	folder, err := os.Open(dir)
	if err != nil {
		return oneShotListener{}, err
	}
	defer folder.Close()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{
		Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), socketName),
	})
	if err != nil {
		return oneShotListener{}, err
	}
	listener.SetUnlinkOnClose(false)
	d := oneShotListener{listener, filepath.Join(dir, socketName)}
	// The box's scratch folder keeps the host's other users from it.
	if err := errors.Join(os.Chmod(d.path, 0o666), listener.SetDeadline(time.Now().Add(startTimeout))); err != nil {
		d.close()
		return oneShotListener{}, err
	}
	return d, nil
}

func (d oneShotListener) accept() (*net.UnixConn, error) {
	defer os.Remove(d.path)
	defer d.close()
	return d.listener.AcceptUnix()
}

func (d oneShotListener) close() { d.listener.Close() }
