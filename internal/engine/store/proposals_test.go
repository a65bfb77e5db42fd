package store_test

import (
	"testing"
	"time"

	"colony.example/colony/internal/run"
)

func TestAScheduleProposesOnlyWhereTheAppStillIs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	repo := first.ref().Repo
	proposes := func(presence run.Presence) bool {
		check(t, w.SetPresence(t.Context(), repo, presence))
		check(t, w.ProposeIfDue(t.Context(), repo.ID, func(last time.Time) time.Time { return last }))
		return w.latest(issue{repo.ID, run.WholeRepository}) != nil
	}
	if proposes(run.Installed) {
		t.Fatal("a new schedule did not wait for its first turn")
	}
	if proposes(run.Suspended) || proposes(run.Removed) {
		t.Fatal("a proposal began where Colony cannot work")
	}
	if !proposes(run.Installed) {
		t.Error("no proposal began once the App was back")
	}
}
