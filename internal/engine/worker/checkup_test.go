package worker

import (
	"testing"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run/fault"
)

func TestACheckupWaitsOutAnOutageAndIsThenSaved(t *testing.T) {
	f := newFixture(t)
	next, _ := f.takeJobs()
	next() // the build's
	check(t, f.Store.AskForCheckup(t.Context(), issue.Repo.ID))
	job := next()

	f.fake.examine = func() (checkup.Report, error) {
		return checkup.Report{}, &fault.Outage{RetryAfter: time.Hour, Err: errBroken}
	}
	if pause := snoozed(t, f.checkup(job.ctx, job.Job)); pause != time.Hour {
		t.Errorf("it pauses for %s", pause)
	}

	f.fake.examine = func() (checkup.Report, error) { return checkup.Report{Subject: "found"}, nil }
	check(t, f.checkup(job.ctx, job.Job))
	repos, err := f.Store.Repositories(t.Context(), store.Everything)
	check(t, err)
	if saved := repos[0].Checkup; saved.Subject != "found" {
		t.Errorf("the repository has the checkup %+v", saved)
	}
}
