package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"colony.example/colony/internal/sandbox/supervisor"
)

// These pass between a caller and the supervisor unchanged.
type (
	// Limits bound one command.
	Limits = supervisor.Limits
	// LimitError says that a command passed one.
	LimitError = supervisor.LimitError
	// Service is a server that a command needs.
	Service = supervisor.Service
	// ServiceError says that one failed.
	ServiceError = supervisor.ServiceError
)

// Command is a program to run in a box.
type Command struct {
	Args           []string  // Args[0] is looked up inside the box
	Env            []string  // NAME=value, laid over the box's own
	Services       []Service // started afresh before the command, and ended with it
	Own            bool      // it is one of Colony's scripts, which gets none of the repository's tools
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// readyTimeout is how long a command's services have to get ready, all together.
const readyTimeout = 2 * time.Minute

// maxResult bounds a supervisor's answer, since an image has a say in what runs as one.
const maxResult = 1 << 20

// errDiskFull is no *LimitError, since it says nothing about the command: another may have taken the room.
var errDiskFull = errors.New("the command was stopped because the disk of Colony's data folder is nearly full")

// Run runs a command and returns its exit code as a shell would: 127 if the
// program is missing, 126 if it cannot start, 128+n after signal n.
//
// The error is nil whenever the command came to an exit of its own. It is the
// context's cause if the context ended it, and a *LimitError if a limit did.
// It is a *ServiceError if a service failed or was not ready before the command
// could start, or if one failed later and the command then failed too.
// In every case, all that the command started is gone.
func (b *Box) Run(ctx context.Context, c Command) (exitCode int, err error) {
	if len(c.Args) == 0 {
		return -1, errors.New("no command to run")
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	output := &outputMeter{limit: b.sandbox.limits.Output, stop: stop}

	end, err := b.run(ctx, c, output)
	switch {
	case ctx.Err() != nil:
		return -1, context.Cause(ctx)
	case err != nil:
		return -1, fmt.Errorf("running a command in the sandbox: %w%s", err, output.excerpt())
	case end.Limit != nil:
		return -1, end.Limit
	case end.DiskFull:
		return -1, errDiskFull
	case end.Service != nil:
		return -1, end.Service
	}
	return end.ExitCode, nil
}

func (b *Box) run(ctx context.Context, c Command, output *outputMeter) (end supervisor.Result, err error) {
	s := b.sandbox
	tmp, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return end, err
	}
	defer s.discard(tmp)
	args, err := s.backend.supervisor(b, tmp)
	if err != nil {
		return end, err
	}
	if err := errors.Join(s.user.own(tmp), s.user.own(b.spec.Home)); err != nil {
		return end, err
	}
	inside := s.backend.inside(b.folders(tmp))
	j := supervisor.Job{
		Args:   c.Args,
		Env:    b.environment(inside, c),
		Path:   filepath.SplitList(valueOf("PATH", b.toolVariables())),
		Dir:    inside.checkout,
		Limits: s.limits,
		User:   supervisor.User(s.user),

		Writable:     []string{inside.tmp, inside.home, inside.cache, inside.checkout},
		Services:     c.Services,
		ReadyTimeout: s.readyTimeout,
	}
	if s.kind != None {
		j.Writable = append(j.Writable, "/dev/shm", "/var/tmp")
	}
	if b.spec.Output != "" {
		j.Writable = append(j.Writable, b.spec.Output)
	}
	if s.kind == Container {
		j.User.Switch = false // the engine has done that
	}
	if b.spec.Gateway != nil && b.hostPort == nil {
		j.Port = gatewayPort
	}

	stdout, stderr := output.wrap(c.Stdout, c.Stderr)
	started, err := s.backend.start(ctx, args, tmp, streams{c.Stdin, stdout, stderr})
	if err != nil {
		return end, err
	}
	defer started.conn.Close()

	// Only waiting can kill a supervisor that has stopped answering.
	exited := make(chan error, 1)
	go func() { exited <- started.wait() }()
	end, err = b.sendJob(started.conn, j)
	_ = started.conn.CloseWrite()
	if err == nil && end.ExitCode < 0 {
		err = errors.New("the connection to the supervisor closed") // as it does when an engine dies
	}
	if exit := <-exited; err != nil && exit != nil {
		err = exit
	}
	return end, err
}

// sendJob hands the job over, and serves the gateway until the job has ended.
func (b *Box) sendJob(conn *net.UnixConn, j supervisor.Job) (end supervisor.Result, err error) {
	if err := gob.NewEncoder(conn).Encode(j); err != nil {
		return end, err
	}
	if j.Port != 0 {
		listener, err := receiveListener(conn)
		if err != nil {
			return end, err
		}
		defer b.serveGateway(listener).Close()
	}
	err = gob.NewDecoder(io.LimitReader(conn, maxResult)).Decode(&end)
	return end, err
}
