package worker

import (
	"testing"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/outbox"
)

func TestAPublisherPausesAfterAWriteAndEndsWhenItHasNone(t *testing.T) {
	f := newFixture(t)
	f.fake.publish = func(p *outbox.Publication) (wrote bool, err error) {
		wrote, p.Shown.CommentID = p.Shown.CommentID == 0, 42
		return wrote, nil
	}
	job := f.publishJob()
	if pause := snoozed(t, f.publish(job.ctx, job.Job)); pause != f.PublishGap {
		t.Errorf("it pauses for %s", pause)
	}
	check(t, f.publish(job.ctx, job.Job))
	expectDropped(t, f.publish(job.ctx, job.Job))
}

func TestAPublisherGoesOnAtOnceWhenTheChangeHasMovedMeanwhile(t *testing.T) {
	f := newFixture(t)
	f.fake.publish = func(*outbox.Publication) (bool, error) {
		f.cancelRun()
		return false, nil
	}
	job := f.publishJob()
	if pause := snoozed(t, f.publish(job.ctx, job.Job)); pause != 0 {
		t.Errorf("it pauses for %s", pause)
	}
}

func TestAFailingPublisherBacksOffAndGivesUpUntilTheNextVersion(t *testing.T) {
	f := newFixture(t)
	f.Breaker.Backoff = time.Second
	f.fake.publish = func(*outbox.Publication) (bool, error) { return false, errBroken }
	_, next := f.takeJobs()
	job := next()
	for attempt := 1; attempt < run.MaxFailures; attempt++ {
		if pause := snoozed(t, f.publish(job.ctx, job.Job)); pause != f.Breaker.Pause(attempt) {
			t.Errorf("after attempt %d it pauses for %s", attempt, pause)
		}
	}
	check(t, f.publish(job.ctx, job.Job))

	f.cancelRun()
	job = next()
	if pause := snoozed(t, f.publish(job.ctx, job.Job)); pause != f.Breaker.Backoff {
		t.Errorf("the next publisher's first pause is %s", pause)
	}
}

func TestAnInterruptedPublisherKeepsWhatItHasShownAndHasNotFailed(t *testing.T) {
	f := newFixture(t)
	job := f.publishJob()
	f.fake.publish = func(p *outbox.Publication) (bool, error) {
		p.Shown.CommentID = 42
		job.cancel()
		return false, errBroken
	}
	snoozed(t, f.publish(job.ctx, job.Job))
	if p, err := f.Store.Publication(t.Context(), job.ID); p.Shown != (outbox.Shown{CommentID: 42}) {
		t.Errorf("it remembers %+v, %v", p.Shown, err)
	}
}
