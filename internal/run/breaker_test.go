package run

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"colony.example/colony/internal/run/fault"
)

var (
	breaker = Breaker{Backoff: DefaultBackoff}
	noon    = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
)

func TestTheBreakerBacksOffAndTripsAtTheFifthFailure(t *testing.T) {
	r := Start(BuildFlow, Request{}).Run
	var pauses []time.Duration
	for r = breaker.Fail(r, errors.New("no route"), noon).Run; r.State == Running; r = breaker.Fail(r,
		errors.New("no route"), noon).Run {
		pauses = append(pauses, r.NotBefore.Sub(noon))
	}
	if want := []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second,
		40 * time.Second}; !slices.Equal(pauses, want) {
		t.Errorf("the pauses were %v, want %v", pauses, want)
	}
	if r.Cause != Tripped || r.Reason != "The prepare phase failed 5 times in a row: no route" {
		t.Errorf("it stopped as %s: %s", r.Cause, r.Reason)
	}
}

func TestACrashRestartsAtOnceButIsCounted(t *testing.T) {
	r := Start(BuildFlow, Request{}).Run
	for range MaxFailures - 1 {
		if r = r.Crash().Run; r.State != Running || !r.NotBefore.IsZero() {
			t.Fatalf("after a crash it is %s until %v", r.State, r.NotBefore)
		}
	}
	if r.Crash().Run.Cause != Tripped {
		t.Error("a phase that always kills the server is retried for ever")
	}
	if r = r.Advance(Prepared{Informed: Informed{Base: onBase}}).Run; r.Streak != (Streak{}) {
		t.Errorf("a finished phase left the streak at %+v", r.Streak)
	}
}

func TestAnOutageIsAWaitThatEndsAfterAboutADay(t *testing.T) {
	outage := fmt.Errorf("fetching: %w", &fault.Outage{Service: "GitHub", RetryAfter: time.Minute, Err: errors.New("502")})
	r := breaker.Fail(Start(BuildFlow, Request{}).Run, outage, noon).Run
	if r.State != Waiting || r.NotBefore.Sub(noon) != time.Minute {
		t.Fatalf("it is %s until %v", r.State, r.NotBefore)
	}
	var waited time.Duration
	for r.State == Waiting && waited < 48*time.Hour {
		waited += r.NotBefore.Sub(noon)
		r = breaker.Fail(r.Wake().Run, outage, noon).Run
	}
	if r.Cause != Tripped || r.Streak.Failures != 0 || waited < 24*time.Hour {
		t.Errorf("after %v it is %s with %+v", waited, r.State, r.Streak)
	}
}
