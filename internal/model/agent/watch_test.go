package agent_test

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
)

var limits = run.Timeouts{Call: 2 * time.Hour, Idle: 15 * time.Minute}

func TestWhenACallIsEnded(t *testing.T) {
	const silent, tooLong = "no sign of life for 15m0s (timeouts.idle)", "still at work after 2h0m0s (timeouts.phase)"
	const lingered = "did not exit after its result"
	for name, c := range map[string]struct {
		script  string
		traffic bool // with the model
		after   time.Duration
		why     string
	}{
		"silence while thinking":            {"begin_tool 1; end_tool 1", false, limits.Idle, silent},
		"silence after the result":          {"succeed", false, 0, lingered},
		"silence after a failure":           {"fail", false, 0, lingered},
		"silence while model traffic flows": {"", true, limits.Call, tooLong},
		"a tool that runs on":               {"begin_tool 1; begin_tool 2; end_tool 1", false, limits.Call, tooLong},
		"a tool after one that never began": {"end_tool 1; begin_tool 2", false, limits.Call, tooLong},
	} {
		forEachCLI(t, name, func(t *testing.T, runner run.Runner) {
			output := outputOf(t, runner, c.script)
			synctest.Test(t, func(t *testing.T) {
				began := time.Now()
				call := agent.Call{Agent: run.Agent{Runner: runner}, Timeouts: limits, Heartbeat: heartbeat()}
				ctx := agent.Watch(t.Context(), call, output)
				for minutes := time.Tick(time.Minute); c.traffic && ctx.Err() == nil; <-minutes {
					call.Heartbeat.Beat()
				}
				<-ctx.Done()
				took, why := time.Since(began), context.Cause(ctx)
				if took < c.after || took > c.after+time.Minute || !strings.Contains(why.Error(), c.why) {
					t.Errorf("after %s: %v", took, why)
				}
			})
		})
	}
}

func TestAResultOutlastsTheDeadline(t *testing.T) {
	forEachCLI(t, "", func(t *testing.T, runner run.Runner) {
		output := outputOf(t, runner, "succeed")
		synctest.Test(t, func(t *testing.T) {
			call := agent.Call{Agent: run.Agent{Runner: runner}, Timeouts: limits, Heartbeat: heartbeat()}
			call.Timeouts.Call = time.Millisecond
			ctx := agent.Watch(t.Context(), call, output)
			if <-ctx.Done(); !errors.Is(context.Cause(ctx), agent.ErrLingered) {
				t.Errorf("got %v", context.Cause(ctx))
			}
		})
	})
}

func outputOf(t *testing.T, runner run.Runner, script string) []byte {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "sh", "-c", dialects[runner]+script).Output()
	check(t, err)
	return output
}

// hang never ends by itself.
const hang = "; mkfifo ~/never; cat ~/never"

func TestATimeoutEndsTheProcess(t *testing.T) {
	for setting, timeouts := range map[string]run.Timeouts{
		"timeouts.phase": {Call: time.Microsecond, Idle: time.Hour},
		"timeouts.idle":  {Call: time.Hour, Idle: time.Nanosecond},
	} {
		call := scripted(t, run.Command, ":"+hang)
		call.Timeouts = timeouts
		ending{failure: setting}.expect(t, call)
	}
}

func TestACallThatIsEndedFromOutside(t *testing.T) {
	for _, e := range []struct {
		ending
		cause error
	}{
		{ending{"keeps its result if it lingered", "succeed", answer, ""}, agent.ErrLingered},
		{ending{"keeps its failure if it lingered", "fail", "", "the key was refused"}, agent.ErrLingered},
		{ending{"reports why", "succeed", "", "the issue was closed"}, errors.New("the issue was closed")},
	} {
		forEachCLI(t, e.name, func(t *testing.T, runner run.Runner) {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			call := scripted(t, runner, e.script+"; begin_tool the-end"+hang)
			call.Activity = &agent.Activity{Redact: func(activity string) string {
				if strings.Contains(activity, "the-end") {
					cancel(e.cause)
				}
				return activity
			}}
			result, err := agent.Run(ctx, call)
			e.check(t, result, err)
		})
	}
}
