package worker

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

func failing(err error) func(context.Context) (phase.Result, error) {
	return func(context.Context) (phase.Result, error) { return phase.Result{}, err }
}

func TestAnOutcomeIsCommittedOnce(t *testing.T) {
	f := newFixture(t)
	f.fake.run = func(context.Context) (phase.Result, error) {
		artifacts := []record.Artifact{{Name: "a.log", Content: []byte("kept")}}
		return phase.Result{Outcome: prepared.Outcome, Artifacts: artifacts}, nil
	}
	job := f.phaseJob()
	check(t, f.runPhase(job.ctx, job.Job))
	expectDropped(t, f.runPhase(job.ctx, job.Job))

	f.expectOneRun()
	f.expectEvents("prepare finished")
	if content, err := f.Store.Artifact(t.Context(), job.Subject, "a.log"); string(content) != "kept" {
		t.Errorf("the artifact is %q, %v", content, err)
	}
	if len(f.steps) != 1 || f.steps[0].Phase != run.PreparePhase || f.steps[0].Failed || f.steps[0].Took <= 0 {
		t.Errorf("the observer saw %+v", f.steps)
	}
	if f.fake.sweeps != 1 {
		t.Errorf("the checkouts were swept %d times", f.fake.sweeps)
	}
}

func TestFailuresInARowTripTheBreaker(t *testing.T) {
	f := newFixture(t)
	f.fake.run = failing(errBroken)
	next, _ := f.takeJobs()
	for range run.MaxFailures {
		job := next()
		check(t, f.runPhase(job.ctx, job.Job))
	}
	if r := f.latest(); r.Cause != run.Tripped || !strings.Contains(r.Reason, errBroken.Error()) {
		t.Errorf("the run is %s: %s", r.State, r.Reason)
	}
	if !f.steps[0].Failed {
		t.Errorf("the observer saw %+v", f.steps[0])
	}
}

func TestAFailedPhaseIsNotTriedAgainDuringItsBackoff(t *testing.T) {
	f := newFixture(t)
	f.Breaker.Backoff, f.fake.run = 24*time.Hour, failing(errBroken)
	next, _ := f.takeJobs()
	first := next()
	check(t, f.runPhase(first.ctx, first.Job))
	second := next()
	if pause := snoozed(t, f.runPhase(second.ctx, second.Job)); pause < 23*time.Hour {
		t.Errorf("it pauses for %s", pause)
	}
	f.expectOneRun()
}

func TestAnOutageIsAWaitThatEndsWithoutRunningThePhase(t *testing.T) {
	f := newFixture(t)
	f.fake.run = failing(&fault.Outage{Service: "GitHub", Err: errBroken})
	next, _ := f.takeJobs()
	for _, want := range []run.State{run.Waiting, run.Running} {
		job := next()
		check(t, f.runPhase(job.ctx, job.Job))
		if r := f.latest(); r.State != want || r.Streak != (run.Streak{Waits: 1}) {
			t.Fatalf("the run is %s with the streak %+v, want it %s", r.State, r.Streak, want)
		}
	}
	f.expectOneRun()
}

func TestAPanicIsAFailureWithItsStackInTheLog(t *testing.T) {
	f := newFixture(t)
	job := f.phaseJob()
	var log strings.Builder
	f.Log = slog.New(slog.NewTextHandler(&log, nil))
	f.fake.run = func(context.Context) (phase.Result, error) { panic("out of range") }
	check(t, f.runPhase(job.ctx, job.Job))

	if r := f.latest(); r.Streak.Failures != 1 || !strings.Contains(r.Reason, "out of range") {
		t.Errorf("the run has the streak %+v, and says %q", r.Streak, r.Reason)
	}
	if !strings.Contains(log.String(), "phase_test.go") {
		t.Errorf("the log has no stack:\n%s", &log)
	}
}

func TestAPhaseThatHasLostItsFenceCommitsOnlyItsTime(t *testing.T) {
	f := newFixture(t)
	f.fake.run = func(context.Context) (phase.Result, error) {
		f.cancelRun()
		return prepared, nil
	}
	job := f.phaseJob()
	expectDropped(t, f.runPhase(job.ctx, job.Job))
	f.expectEvents("cancelled", "prepare interrupted")
}

func TestAnInterruptedPhaseHasNotFailedAndKeepsItsJob(t *testing.T) {
	f := newFixture(t)
	job := f.phaseJob()
	f.fake.run = func(context.Context) (phase.Result, error) {
		job.cancel()
		return phase.Result{}, errBroken // as a killed process reports it
	}
	if err := f.runPhase(job.ctx, job.Job); !errors.Is(err, context.Canceled) {
		t.Errorf("the job ended with %v", err)
	}
	f.expectEvents("prepare interrupted")
	if _, r, err := f.Store.RunOfJob(t.Context(), job.ID); err != nil || r.Streak.Failures > 0 {
		t.Errorf("the job's run has the streak %+v, %v", r.Streak, err)
	}
}

func TestAPhaseThatFinishesAsTheServerStopsIsCommitted(t *testing.T) {
	f := newFixture(t)
	job := f.phaseJob()
	f.fake.run = func(context.Context) (phase.Result, error) {
		job.cancel()
		return prepared, nil
	}
	check(t, f.runPhase(job.ctx, job.Job))
	f.expectEvents("prepare finished")
}

func TestAnOutcomeOutlastsADatabaseThatRefusesIt(t *testing.T) {
	f := newFixture(t)
	job, refusals := f.phaseJob(), 3
	f.Store.AroundCommit = func(commit func() error) error {
		if refusals--; refusals >= 0 {
			return errBroken
		}
		return commit()
	}
	check(t, f.runPhase(job.ctx, job.Job))
	f.expectOneRun()
	f.expectEvents("prepare finished")
}
