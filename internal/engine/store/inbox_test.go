package store_test

import (
	"testing"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
)

func event(key string, about issue) store.InboxEvent {
	return store.InboxEvent{Key: key, RepoID: about.repoID, Number: about.number, Signal: []byte("{}")}
}

func (w *world) expectDue(want string) []store.InboxEvent {
	w.t.Helper()
	events, got := w.due(), ""
	for _, l := range events {
		got += l.Key
	}
	if got != want {
		w.t.Fatalf("the events due are %q, want %q", got, want)
	}
	return events
}

func TestAnEventWaitsOnlyForEarlierOnesAboutItsIssue(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	check(t, w.Receive(t.Context(), []store.InboxEvent{
		event("a", first), event("b", first), event("c", second), event("d", elsewhere),
	}))
	a := w.expectDue("acd")[0]

	a.Streak = run.Streak{Failures: 1, Waits: 2}
	check(t, w.Postpone(t.Context(), a, time.Now().Add(time.Hour)))
	w.restart()
	w.expectDue("cd")

	check(t, w.Postpone(t.Context(), a, time.Now().Add(-time.Hour)))
	if streak := w.expectDue("acd")[0].Streak; streak != a.Streak {
		t.Errorf("the streak is %+v", streak)
	}
	check(t, w.Dismiss(t.Context(), a))
	w.expectDue("bcd")
}

func TestARedeliveryIsPassedOverEvenAfterItWasHandled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	check(t, w.Receive(t.Context(), []store.InboxEvent{event("a", first), event("a", first)}))
	check(t, w.Dismiss(t.Context(), w.expectDue("a")[0]))
	check(t, w.Receive(t.Context(), []store.InboxEvent{event("a", first), event("b", second)}))
	w.expectDue("b")
}
