package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"

	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/sandbox/supervisor"
)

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
