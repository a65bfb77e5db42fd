package intake

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

func TestAnEventThatPanicsIsTriedForADayAndThenMakesWay(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "colony.db"))
	check(err)
	defer db.Close()
	signal, err := json.Marshal(github.Signal{Kind: github.Labelled, Repo: run.Repo{ID: 1}, Number: 1})
	check(err)
	check(db.Receive(t.Context(), []store.InboxEvent{
		{Key: "poison", RepoID: 1, Number: 1, Signal: signal},
		{Key: "next", RepoID: 1, Number: 1, Signal: signal},
	}))

	// With no GitHub to ask, handling panics. With no backoff, the event is due again at once.
	var log bytes.Buffer
	in := Intake{Requests: Requests{Store: db}, Log: slog.New(slog.NewTextHandler(&log, nil))}
	expectDue := func(key string) store.InboxEvent {
		t.Helper()
		due, err := db.DueEvents(t.Context(), 2)
		check(err)
		if len(due) != 1 || due[0].Key != key {
			t.Fatalf("due: %+v, want only %q", due, key)
		}
		return due[0]
	}
	for range run.MaxWaits {
		in.handleOrPostpone(t.Context(), expectDue("poison"))
	}
	expectDue("next")
	if got := strings.Count(log.String(), "a bug in Colony"); got != run.MaxWaits {
		t.Errorf("the log tells of %d panics, want %d", got, run.MaxWaits)
	}
}
