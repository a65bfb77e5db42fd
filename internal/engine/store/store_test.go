package store_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

const hostileText = "a\x00b\xff'); --😀"

func TestANewerDatabaseIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, err := w.sql().ExecContext(t.Context(),
		`INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, TRUE)`)
	check(t, err)

	if _, err := store.Open(t.Context(), w.path); err == nil || !strings.Contains(err.Error(), "a newer Colony") {
		t.Errorf("got %v", err)
	}
}

func TestARunComesBackAsItWasSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	move := run.Start(run.BuildFlow, run.Request{Actor: "maintainer", Body: hostileText})
	want := &move.Run
	want.Reason, want.Step, want.Stops, want.Streak, want.NotBefore = hostileText, 1, 2, run.Streak{Failures: 3, Waits: 4},
		time.UnixMilli(1<<40)
	want.ID = w.commit(first, func(store.Current) store.Next { return moves(move) }).ID

	w.restart()
	want.Request.Body = strings.ToValidUTF8(hostileText, "\uFFFD") // JSON holds nothing else
	if diff := cmp.Diff(want, w.latest(first)); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheSameCallWithAnAnswerIsReused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	key := record.CallKey{RunID: w.commit(first, starting).ID, Step: 1, Name: "review", Tree: "tree"}
	expectNone := func(key record.CallKey) {
		t.Helper()
		if result, found, err := w.FinishedCall(t.Context(), key); found || err != nil {
			t.Errorf("%+v gives %+v, %v", key, result, err)
		}
	}
	finish := func(result record.CallResult) {
		t.Helper()
		id, err := w.StartCall(t.Context(), record.Call{CallKey: key, Prompt: hostileText})
		check(t, err)
		expectNone(key)
		check(t, w.FinishCall(t.Context(), id, result, hostileText))
	}
	finish(record.CallResult{})

	want := record.CallResult{Answer: []byte("{}"), Head: vcs.Commit{SHA: "a", Tree: "b"}, Bundle: []byte(hostileText)}
	finish(want)
	if got, found, err := w.FinishedCall(t.Context(), key); !found || !cmp.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	others := []record.CallKey{key, key, key, key}
	others[0].RunID++
	others[1].Step++
	others[2].Name, others[3].Tree = "decide", "another"
	for _, other := range others {
		expectNone(other)
	}
}

func TestAGatesResultBelongsToAllThatItDependsOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	key := record.GateKey{
		RepoID: 1, Tree: "tree", Gate: evidence.Gate{Name: "test", Command: "b"},
		Checks: evidence.Build{Setup: "a"}, Base: "base",
	}
	want := evidence.GateResult{Status: evidence.Failed, ExitCode: 1, Excerpt: "a\x00b"}
	for range 2 {
		check(t, w.SaveGateResult(t.Context(), key, want))
	}
	for base, wantSame := range map[string]bool{"base": true, "another": false} {
		key.Base = base
		if got, same, err := w.GateResult(t.Context(), key); same != wantSame || !cmp.Equal(got, &want) {
			t.Errorf("for %s, got %+v, %t, %v", base, got, same, err)
		}
	}

	others := slices.Repeat([]record.GateKey{key}, 6)
	others[0].RepoID, others[1].Tree, others[2].Checks.Setup = 2, "another", "c"
	others[3].Gate.Command, others[4].Checks.Image, others[5].Reach = "c", "c", []string{"c"}
	for _, other := range others {
		if got, _, err := w.GateResult(t.Context(), other); got != nil || err != nil {
			t.Errorf("%+v gives %+v, %v", other, got, err)
		}
	}
}

func TestSetupHostsBelongToOneRepository(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit(first, starting)
	w.commit(elsewhere, starting)
	check(t, w.RememberHosts(t.Context(), first.repoID, []string{"b.example", "a.example", "b.example"}))
	check(t, w.RememberHosts(t.Context(), elsewhere.repoID, []string{"c.example"}))
	if got, err := w.SetupHosts(t.Context(), first.repoID); !cmp.Equal(got, []string{"a.example", "b.example"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
