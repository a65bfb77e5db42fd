package agent

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
)

// lingerGrace is how long a program that has reported its result may take to exit.
const lingerGrace = 5 * time.Second

// errLingered ends a program that hangs after its result. The result stands.
var errLingered = errors.New("the agent did not exit after its result")

// Heartbeat records an agent's latest sign of life. It is safe for concurrent use.
type Heartbeat struct {
	Clock clockwork.Clock
	last  atomic.Value // a time.Time
}

// Beat notes a sign of life.
func (p *Heartbeat) Beat() { p.last.Store(p.Clock.Now()) }

func (p *Heartbeat) silence() time.Duration { return p.Clock.Since(p.last.Load().(time.Time)) }

// watch ends a call that has taken too long, gone silent, or hung after finishing.
type watch struct {
	doing   atomic.Int64      // a state
	observe func(line []byte) // of standard output
	stop    func()
}

func startWatch(ctx context.Context, call Call, program driver) (context.Context, *watch) {
	limits, heartbeat := call.Timeouts, call.Heartbeat
	ctx, end := context.WithCancelCause(ctx)
	w := &watch{stop: func() { end(nil) }}
	w.observe = func(line []byte) { w.doing.Store(int64(program.observe(line, call.Activity.note))) }
	heartbeat.Beat()
	go func() {
		deadline := heartbeat.Clock.After(limits.Call)
		tick := heartbeat.Clock.NewTicker(min(limits.Idle/4+time.Millisecond, time.Second))
		defer tick.Stop()
		var finishedAt time.Time
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-deadline:
				if state(w.doing.Load()) == finished {
					end(errLingered)
					return
				}
				end(fmt.Errorf("the agent was still at work after %s (timeouts.phase)", limits.Call))
			case now := <-tick.Chan():
				switch doing := state(w.doing.Load()); {
				case doing == finished && finishedAt.IsZero():
					finishedAt = now
				case doing == finished && now.Sub(finishedAt) > min(lingerGrace, limits.Idle):
					end(errLingered)
				case doing == thinking && heartbeat.silence() > limits.Idle:
					end(fmt.Errorf("the agent showed no sign of life for %s (timeouts.idle)", limits.Idle))
				}
			}
		}
	}()
	return ctx, w
}
