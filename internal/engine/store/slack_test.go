package store_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

func slackAsk(message string, second int64) store.SlackAsk {
	return store.SlackAsk{
		Channel: "C1", Message: message, Asker: "U1", Thread: message, Text: "a\x00b", At: time.Unix(second, 0),
	}
}

func (w *world) nextSlackRequest() *store.SlackRequest {
	w.t.Helper()
	r, err := w.NextSlackRequest(w.t.Context())
	check(w.t, err)
	return r
}

func TestASlackRequestSurvivesARestartWhole(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	check(t, w.ReceiveSlackAsk(t.Context(), slackAsk("1.0", 1)))
	r := w.nextSlackRequest()
	r.Stage, r.Refusal, r.Accepted, r.Due = store.SlackFiled, "no", time.Unix(50, 0), time.Unix(60, 0)
	r.Repo, r.Request = run.Repo{ID: 1, Name: "a"}, backlog.ExternalRequest{
		Key: r.Key(), Title: "Title", Body: "Body", Via: "U1", Batch: 2,
	}
	r.Reply, r.Shown, r.Streak = "2.0", "digest", run.Streak{Failures: 1, Waits: 2}
	check(t, w.SaveSlackRequest(t.Context(), r))

	w.restart()
	if diff := cmp.Diff(r, w.nextSlackRequest()); diff != "" {
		t.Error(diff)
	}
	for after, want := range map[int64]int{49: 1, 50: 0} {
		if got, err := w.CountSlackAccepted(t.Context(), time.Unix(after, 0)); got != want {
			t.Errorf("%d were accepted after second %d (%v), want %d", got, after, err, want)
		}
	}

	check(t, w.ReceiveSlackAsk(t.Context(), slackAsk("3.0", 3)))
	if next := w.nextSlackRequest(); next.Message != "3.0" {
		t.Errorf("%s went ahead of a request that is still to be filed", next.Key())
	}
}

func TestOnlyALaterAskReopensARefusedSlackRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	check(t, w.ReceiveSlackAsk(t.Context(), slackAsk("1.0", 1)))
	refused := w.nextSlackRequest()
	refused.Stage, refused.Reply, refused.Due = store.SlackRefused, "2.0", time.Time{}
	check(t, w.SaveSlackRequest(t.Context(), refused))
	check(t, w.ReceiveSlackAsk(t.Context(), slackAsk("1.0", 1)))
	if r := w.nextSlackRequest(); r != nil {
		t.Fatalf("a retry reopened %+v", r)
	}

	check(t, w.ReceiveSlackAsk(t.Context(), slackAsk("1.0", 5)))
	check(t, w.SaveSlackRequest(t.Context(), refused)) // by one who had not heard of the new ask
	reopened := w.nextSlackRequest()
	if reopened == nil || reopened.Stage != store.SlackReceived || reopened.Reply != "2.0" {
		t.Fatalf("the request is %+v", reopened)
	}

	reopened.Stage, reopened.Due = store.SlackFiled, time.Time{}
	check(t, w.SaveSlackRequest(t.Context(), reopened))
	check(t, w.ReceiveSlackAsk(t.Context(), slackAsk("1.0", 9)))
	if r := w.nextSlackRequest(); r != nil {
		t.Errorf("a later ask reopened %+v, which was filed", r)
	}
}
