package github_test

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

func TestGitHubsExampleWebhooksAreReadRight(t *testing.T) {
	t.Parallel()
	signalled, count := map[string]bool{}, 0
	for _, example := range conformance.Examples(t) {
		if !slices.Contains(github.HandledEvents(), example.Event) {
			continue
		}
		payload := example.Payload
		if !gjson.GetBytes(payload, "installation").Exists() { // it is from a repository's own webhook
			payload = append(bytes.TrimSuffix(payload, []byte("}")), `,"installation":{"id":7}}`...)
		}
		got, err := github.Decode(example.Event, payload)
		if diff := cmp.Diff(meaningOf(example.Event, gjson.ParseBytes(payload)), got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got)\n%s", example.Source, err, diff)
		}
		signalled[example.Event], count = signalled[example.Event] || got != nil, count+1
	}
	for _, event := range github.Events() {
		if !signalled[event] {
			t.Errorf("no example of %s gave a signal", event)
		}
	}
	t.Logf("%d examples", count)
}

// meaningOf reads an example apart from the decoder. They are all by people, and none has a command.
func meaningOf(event string, p gjson.Result) []github.Signal {
	if event == "repository" || strings.HasPrefix(event, "installation") {
		return []github.Signal{{Kind: github.ReposChanged}}
	}
	subject, comment := p.Get("issue"), p.Get("comment")
	if !subject.Exists() {
		subject = p.Get("pull_request")
	}
	owner, name, _ := strings.Cut(p.Get("repository.full_name").Str, "/")
	s := github.Signal{
		Repo: run.Repo{
			ID: p.Get("repository.id").Int(), Installation: p.Get("installation.id").Int(), Owner: owner, Name: name,
		},
		Number: int(subject.Get("number").Int()), Sender: p.Get("sender.login").Str, Label: p.Get("label.name").Str,
		OnPull: strings.HasPrefix(event, "pull_request") || subject.Get("pull_request").Exists(),
	}
	saw := github.Snapshot{
		At: subject.Get("updated_at").Time(), Reporter: subject.Get("user.login").Str,
		Title: subject.Get("title").Str, Body: subject.Get("body").Str, Comments: int(subject.Get("comments").Int()),
	}
	if comment.Exists() {
		s.Kind, s.Saw, s.Text, s.CommentID = github.Said, saw, comment.Get("body").Str, comment.Get("id").Int()
		s.Source, s.Saw.At = fmt.Sprint("comment-", s.CommentID), comment.Get("created_at").Time()
		if comment.Get("path").Exists() {
			s.Source, s.Inline, s.Thread = "line-"+s.Source, true, s.CommentID
		}
	}

	switch event + " " + p.Get("action").Str {
	case "issues labeled":
		s.Kind, s.Saw = github.Labelled, saw
	case "issues unlabeled":
		s.Kind, s.Saw.At = github.Unlabelled, saw.At
	case "issues edited":
		s.Kind, s.Saw = github.Edited, saw
	case "issues deleted", "issues transferred":
		s.Kind = github.Closed
	case "issues reopened":
		s.Kind = github.Reopened
	case "issue_comment created", "pull_request_review_comment created":
	case "issue_comment edited", "pull_request_review_comment edited":
		s.Passive, s.Sender, s.Saw.At = true, comment.Get("user.login").Str, comment.Get("updated_at").Time()
		s.Source += fmt.Sprint("-edit-", s.Saw.At.Unix())
	case "pull_request synchronize":
		s.Kind = github.PullPushed
	case "pull_request opened", "pull_request closed", "pull_request reopened", "pull_request ready_for_review",
		"pull_request labeled", "pull_request unlabeled", "pull_request_review dismissed",
		"pull_request_review_thread resolved", "pull_request_review_thread unresolved":
		s.Kind = github.PullChanged
	case "pull_request_review submitted":
		s.Kind, s.Saw, s.Text = github.Said, saw, p.Get("review.body").Str
		s.Source, s.Saw.At = "review-"+p.Get("review.id").Raw, p.Get("review.submitted_at").Time()
		if s.Text == "" {
			return nil
		}
	case "check_run completed", "workflow_run completed", "workflow_run requested":
		s.Kind, s.Commit = github.RefUpdated, p.Get(event+".head_sha").Str
	case "status ":
		s.Kind, s.Commit = github.RefUpdated, p.Get("commit.sha").Str
	case "merge_group checks_requested":
		group := p.Get("merge_group")
		s.Kind, s.OnPull, s.Commit = github.MergeGrouped, true, group.Get("head_sha").Str
		s.Source, s.Branch = "merge-group-"+s.Commit, strings.TrimPrefix(group.Get("head_ref").Str, "refs/heads/")
		_, _ = fmt.Sscanf(path.Base(s.Branch), "pr-%d-", &s.Number)
	case "push ":
		branch, isBranch := strings.CutPrefix(p.Get("ref").Str, "refs/heads/")
		if !isBranch {
			return nil
		}
		s.Kind, s.Branch, s.Default = github.RefUpdated, branch, branch == p.Get("repository.default_branch").Str
	default:
		return nil
	}
	return []github.Signal{s}
}
