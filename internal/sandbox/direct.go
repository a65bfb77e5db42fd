package sandbox

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"syscall"

	"colony.example/colony/internal/sandbox/supervisor"
)

// A runningSupervisor is a supervisor that has started. It ends everything when its
// socket closes, which also happens when Colony is killed.
type runningSupervisor struct {
	conn *net.UnixConn
	wait func() error // until all has gone, and the output has been passed on
}

// direct is part of the backends whose supervisor inherits Colony's descriptors.
type direct struct{}

func (direct) prepare(context.Context, *Box) error { return nil }

func (direct) start(ctx context.Context, args []string, _ string, s streams) (*runningSupervisor, error) {
	conn, far, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer far.Close()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = s.stdout, s.stderr
	cmd.Env = []string{}
	cmd.ExtraFiles = []*os.File{far}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = conn.CloseWrite
	cmd.WaitDelay = supervisor.ExitTimeout
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	go feed(input, s.stdin)
	return &runningSupervisor{conn, cmd.Wait}, nil
}

// host is the backend of kind None.
type host struct {
	direct
	self string
}

func (host) inside(f folders) folders { return f }

func (h host) supervisor(*Box, string) ([]string, error) {
	return []string{h.self, supervisor.Arg}, nil
}

func socketPair() (near *net.UnixConn, far *os.File, err error) {
	// macOS cannot set close-on-exec as it makes the pair, so no fork may come between.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	ours, far := os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, errors.Join(err, far.Close())
	}
	return conn.(*net.UnixConn), far, nil
}
