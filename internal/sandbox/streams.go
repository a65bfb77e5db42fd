package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/sandbox/supervisor"
)

// streams are a command's. The two writers may be one.
type streams struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// feed goes through a pipe, so that the command never holds a file of the
// host's, and a reader that blocks holds nothing up.
func feed(pipe io.WriteCloser, stdin io.Reader) {
	defer pipe.Close()
	if stdin != nil {
		_, _ = io.Copy(pipe, stdin) // a command need not read it all
	}
}

// A relay carries streams to a container over pipes of Colony's own. The
// engine's would mix its warnings into the output, and lose the order of lines.
type relay struct {
	near    []*os.File
	copying sync.WaitGroup
}

func (r *relay) send(conn *net.UnixConn, s streams) error {
	stdin, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	r.near = append(r.near, input)
	go feed(input, s.stdin)

	stdout, err := r.pipeTo(s.stdout)
	if err != nil {
		return err
	}
	defer stdout.Close()
	stderr := stdout
	if s.stderr != s.stdout {
		if stderr, err = r.pipeTo(s.stderr); err != nil {
			return err
		}
		defer stderr.Close()
	}
	// Another user could not reopen them as /dev/stderr.
	if err := errors.Join(stdin.Chmod(0o666), stdout.Chmod(0o666), stderr.Chmod(0o666)); err != nil {
		return err
	}
	return supervisor.SendFiles(conn, stdin, stdout, stderr)
}

func (r *relay) pipeTo(to io.Writer) (*os.File, error) {
	near, far, err := os.Pipe()
	if err == nil {
		r.near = append(r.near, near)
		r.copying.Go(func() { _, _ = io.Copy(to, near) })
	}
	return far, err
}

// drain passes on the last of the output, once the container has gone.
func (r *relay) drain() {
	for _, pipe := range r.near {
		_ = pipe.SetReadDeadline(time.Now().Add(supervisor.ExitTimeout))
		defer pipe.Close()
	}
	r.copying.Wait()
}

// outputMeter passes a command's output on, and stops the command at the limit
// or when the output has nowhere to go.
type outputMeter struct {
	limit int64
	stop  context.CancelCauseFunc

	mu      sync.Mutex
	written int64
	head    []byte
}

func (m *outputMeter) wrap(stdout, stderr io.Writer) (_, _ io.Writer) {
	out := &meteredWriter{m, cmp.Or(stdout, io.Discard)}
	if reflect.ValueOf(stdout).Comparable() && stdout == stderr {
		return out, out // one pipe keeps the two streams in order
	}
	return out, &meteredWriter{m, cmp.Or(stderr, io.Discard)}
}

// excerpt is the start of the output, as the end of an error message. When a
// sandbox does not start, that is where the reason is.
func (m *outputMeter) excerpt() string {
	if text := strings.TrimSpace(string(m.head)); text != "" {
		return fmt.Sprintf(" (%s)", text)
	}
	return ""
}

type meteredWriter struct {
	meter *outputMeter
	to    io.Writer
}

// Write never fails, so that the pipe drains while the command is being ended.
func (w *meteredWriter) Write(p []byte) (int, error) {
	const headSize = 500
	m := w.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	m.head = append(m.head, p[:min(len(p), headSize-len(m.head))]...)
	allowed := min(int64(len(p)), m.limit-m.written)
	m.written += allowed
	err := panics.Catch(func() error { // what parses the output runs here, on a goroutine of the pipe's
		_, err := w.to.Write(p[:allowed])
		return err
	})
	if err != nil {
		m.stop(fmt.Errorf("writing the command's output: %w", err))
	}
	if allowed < int64(len(p)) {
		m.stop(&LimitError{Resource: supervisor.Output, Limit: m.limit})
	}
	return len(p), nil
}
