package github_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

func TestWhichEventsAreSignals(t *testing.T) {
	w := newWorld(t)
	comment := w.issue.Comment("maintainer", "Thanks. Try `/colony build`.")
	edit, err := w.issue.EditComment("maintainer", w.issue.Comments()[0].ID, "/colony build")
	check(t, err)

	for _, c := range []struct {
		name     string
		delivery githubsim.Delivery
		want     string
	}{
		{"a person's label", w.issue.Label("maintainer", "colony"), "labelled"},
		{"a bot's label", w.issue.Label("triage[bot]", "bug"), ""},
		{"a bot's removal of a label", w.issue.Unlabel("triage[bot]", "colony"), "unlabelled"},
		{"a state label", w.issue.Label("maintainer", "Colony/Working"), ""},
		{"the removal of a state label", w.issue.Unlabel("maintainer", "Colony/Working"), ""},
		{"a comment without a command", comment, "said"},
		{"a command that was edited in", edit, ""},
		{"two commands", w.issue.Comment("maintainer", "/colony pause\r\n/colony status\r\n"),
			"commanded pause commanded status"},
		{"Colony's own command", w.issue.Comment(w.hub.Bot(), "/colony build"), ""},
		{"an edit of the issue", w.issue.Edit("reporter", "Round up", "/colony build"), "edited"},
		{"a bot's closing", w.issue.Close("stale[bot]"), "closed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			signals, err := github.Decode(c.delivery.Event, c.delivery.Payload)
			check(t, err)
			var words []string
			for _, signal := range signals {
				words = append(words, string(signal.Kind), string(signal.Command.Verb))
			}
			if got := strings.TrimSpace(strings.Join(words, " ")); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestALabelCarriesWhatItsSenderSaw(t *testing.T) {
	w := newWorld(t)
	w.issue.Comment("reporter", "More detail.")
	payload := w.issue.Label("maintainer", "colony").Payload
	if !bytes.Contains(payload, []byte(`"body":null`)) || !bytes.Contains(payload, []byte("custom_properties")) {
		t.Fatalf("the payload lacks what makes it hard to decode:\n%s", payload)
	}
	signals, err := github.Decode("issues", payload)
	if err != nil || len(signals) != 1 || signals[0].Saw.At.IsZero() {
		t.Fatalf("got %+v, %v", signals, err)
	}
	want := github.Signal{
		Kind: github.Labelled, Repo: w.repo, Number: w.issue.Number, Sender: "maintainer", Label: "colony",
		Saw: github.Snapshot{At: signals[0].Saw.At, Reporter: "reporter", Title: "Round down", Comments: 1},
	}
	if diff := cmp.Diff(want, signals[0]); diff != "" {
		t.Error(diff)
	}
}

func TestACommandOnAPullRequestWhoseAuthorIsGone(t *testing.T) {
	signals, err := github.Decode("issue_comment", []byte(`{
		"action": "created", "installation": {"id": 1}, "sender": {"login": "maintainer", "type": "User"},
		"repository": {"id": 2, "name": "app", "owner": {"login": "acme"}},
		"issue": {"number": 3, "user": null, "body": null, "updated_at": "2026-01-01T00:00:00Z",
			"pull_request": {"merged_at": null}},
		"comment": {"id": 5000000000, "user": null, "body": "/colony status", "created_at": "2026-02-01T00:00:00Z"}
	}`))
	check(t, err)
	want := []github.Signal{{
		Kind: github.Commanded, Repo: run.Repo{ID: 2, Installation: 1, Owner: "acme", Name: "app"},
		Number: 3, OnPull: true, Sender: "maintainer",
		Saw:    github.Snapshot{At: time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)},
		Source: "comment-5000000000", CommentID: 5_000_000_000,
		Command: command.Command{Verb: command.Status},
	}}
	if diff := cmp.Diff(want, signals); diff != "" {
		t.Error(diff)
	}
}
