package agent

import (
	"bytes"
	"context"
)

var ErrLingered = errLingered

// Watch watches a call whose program has printed this, and then nothing more.
func Watch(ctx context.Context, call Call, output []byte) context.Context {
	ctx, w := startWatch(ctx, call, Lookup(call.Agent.Runner).newDriver())
	for line := range bytes.Lines(output) {
		w.observe(line)
	}
	return ctx
}
