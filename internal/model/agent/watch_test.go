package agent_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
)

const idle = 200 * time.Millisecond

// talkToModel beats the pulse until the script makes the file "quiet", so that a slow start is not taken for silence.
func talkToModel(t *testing.T, call agent.Call) {
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(idle / 20) {
			if _, err := os.Stat(filepath.Join(call.Home, "quiet")); err == nil {
				return
			}
			call.Pulse.Beat()
		}
	}()
}

func TestSilence(t *testing.T) {
	const quiet = "; touch ~/quiet; "
	for _, e := range []ending{
		{"ends a thinking agent", "begin_tool 1; end_tool 1" + quiet + "sleep 600", "", "no sign of life for 200ms (timeouts.idle)"},
		{"after the result leaves it standing", "succeed" + quiet + "sleep 600", answer, ""},
		{"after a failure leaves it standing", "fail" + quiet + "sleep 600", "", "the key was refused"},
		{"is fine while model traffic flows", "sleep 0.5; succeed", answer, ""},
		{"is fine while a tool runs", "begin_tool 1; begin_tool 2; end_tool 1" + quiet + "sleep 0.5; succeed", answer, ""},
		{"is fine in a tool after one that never began", "end_tool 1; begin_tool 2" + quiet + "sleep 0.5; succeed", answer, ""},
	} {
		forEachCLI(t, e.name, func(t *testing.T, runner run.Runner) {
			call := scripted(t, runner, e.script)
			call.Timeouts.Idle = idle
			talkToModel(t, call)
			e.expect(t, call)
		})
	}
}

func TestTheDeadline(t *testing.T) {
	const tooLong = "still at work after 200ms (timeouts.phase)"
	for e, deadline := range map[ending]time.Duration{
		{"ends a tool", "begin_tool 1; sleep 600", "", tooLong}:               200 * time.Millisecond,
		{"ends chatter", "while sleep 0.01; do echo busy; done", "", tooLong}: 200 * time.Millisecond,
		{"leaves a result standing", "succeed; sleep 600", answer, ""}:        2 * time.Second,
	} {
		forEachCLI(t, e.name, func(t *testing.T, runner run.Runner) {
			call := scripted(t, runner, e.script)
			call.Timeouts.Call = deadline
			e.expect(t, call)
		})
	}
}

func TestACancelledCallReportsWhy(t *testing.T) {
	why := errors.New("the issue was closed")
	ctx, cancel := context.WithTimeoutCause(t.Context(), idle, why)
	defer cancel()
	if _, err := agent.Run(ctx, scripted(t, run.Claude, "sleep 600")); !errors.Is(err, why) {
		t.Errorf("got %v", err)
	}
}
