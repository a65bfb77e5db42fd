package store_test

import (
	"slices"
	"testing"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/outbox"
)

func notifying(notices ...run.Notice) func(store.Current) store.Next {
	return func(store.Current) store.Next { return store.Next{Notices: notices} }
}

func TestAPublisherIsReleasedOnlyWhenItHasShownTheLatestVersion(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, notifying())
	jobs := w.publishJobs()
	job := <-jobs
	expect := func(p outbox.Publication, finished, want bool) {
		t.Helper()
		released, err := w.SavePublished(t.Context(), job.ID, p, finished)
		check(t, err)
		if idle, err := w.Idle(t.Context()); released != want || idle != want {
			t.Fatalf("released is %t, and idle %t, %v; want %t", released, idle, err, want)
		}
	}

	stale := w.publication(job)
	stale.Shown.CommentID = 42
	w.commit(first, notifying())
	expect(stale, true, false)
	expect(w.publication(job), false, false)
	expect(w.publication(job), true, true)

	w.commit(first, notifying())
	_, err := w.SavePublished(t.Context(), job.ID, outbox.Publication{}, true)
	expectFenced(t, err)
	if shown := w.publication(<-jobs).Shown; shown.CommentID != 42 {
		t.Errorf("the next publisher remembers %+v", shown)
	}
}

func TestANoticeIsOwedOncePerKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sent, owed, reaction := run.Notice{Key: "c"}, run.Notice{Key: "b", Body: hostileText}, run.Notice{
		Key: "a", ReactTo: 1 << 40, Reaction: run.Accepted,
	}
	w.commit(first, notifying(sent, owed))
	job := <-w.publishJobs()
	check(t, w.Sent(t.Context(), job.Subject, sent))
	w.commit(first, notifying(sent, owed, reaction))
	if got := w.publication(job).Notices; !slices.Equal(got, []run.Notice{owed, reaction}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnInterruptedPublishersSuccessorStartsAfresh(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, notifying(run.Notice{Key: "a"}))
	jobs := w.publishJobs()
	dead := <-jobs
	_, err := w.SavePublished(t.Context(), dead.ID, outbox.Publication{Shown: outbox.Shown{CommentID: 42}}, false)
	check(t, err)

	w.takeOver()
	_, err = w.Publication(t.Context(), dead.ID)
	expectFenced(t, err)
	if p := w.publication(<-jobs); p.Shown != (outbox.Shown{}) || len(p.Notices) != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestAnyOwedNoticeIsOfferedAgainForAWeek(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, notifying(run.Notice{Key: "no event has this key"}))
	jobs := w.publishJobs()
	for _, daysAgo := range []int{6, 8} {
		job := <-jobs
		_, err := w.SavePublished(t.Context(), job.ID, w.publication(job), true)
		check(t, err)
		_, err = w.sql().Exec(`UPDATE inbox SET repository_id = $1, number = $2, received_ms = $3`,
			first.repoID, first.number, time.Now().AddDate(0, 0, -daysAgo).UnixMilli())
		check(t, err)
		check(t, w.Republish(t.Context()))
		if idle, err := w.Idle(t.Context()); idle != (daysAgo > 7) || err != nil {
			t.Fatalf("%d days after the last event, idle is %t, %v", daysAgo, idle, err)
		}
	}
}
