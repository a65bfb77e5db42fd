// Package panics keeps a bug in one piece of work from ending the server and all its other work.
package panics

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// Error is a panic that was caught.
type Error struct{ Cause, Stack string }

func (e *Error) Error() string { return "a bug in Colony: " + e.Cause }

// Catch returns the error of do, or its panic as an *Error. A recover reaches
// only its own goroutine, so each that works on outside input needs one.
func Catch(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
		}
	}()
	return do()
}

// Log writes the stack of a panic, if err holds one. The error's own text is fit to show people, and has none.
func Log(log *slog.Logger, err error) {
	if bug, ok := errors.AsType[*Error](err); ok {
		log.Error("a panic was caught", "panic", bug.Cause, "stack", bug.Stack)
	}
}

// Restart runs a loop until it returns, and starts it again a pause after each panic.
func Restart(ctx context.Context, log *slog.Logger, pause time.Duration, loop func()) {
	for {
		err := Catch(func() error { loop(); return nil })
		if err == nil {
			return
		}
		Log(log, err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
