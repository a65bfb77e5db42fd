package github

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json" // most of a payload is skipped, which this does four times as fast

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// Decode returns a delivery's signals: none for most, and one for each command in a comment.
func Decode(event string, body []byte) ([]Signal, error) {
	if event == "repository" || strings.HasPrefix(event, "installation") { // what exactly has changed is read afresh
		return []Signal{{Kind: ReposChanged}}, nil
	}
	if isIgnored(event, body) {
		return nil, nil
	}
	var p payload
	if err := json.Unmarshal(body, &p); err != nil {
		return nil, fmt.Errorf("decoding the %s event: %w", event, err)
	}
	signals := p.signals(event + "." + p.Action)
	for _, s := range signals {
		if s.Repo.Installation == 0 || s.Repo.ID == 0 || (s.Number == 0 && s.Kind != RefUpdated) {
			return nil, errors.New("the event names no installation, repository or issue: is this a GitHub App's webhook?")
		}
	}
	return signals, nil
}

// ignored lists the actions that are most of what GitHub sends, Colony's own edits of its status comment included.
var ignored = map[string][]string{
	"issues":                      {"opened", "edited", "assigned", "unassigned", "milestoned"},
	"issue_comment":               {"edited", "deleted"},
	"pull_request":                {"opened", "assigned", "review_requested"},
	"pull_request_review_comment": {"edited", "deleted"},
	"check_run":                   {"created"},
	"workflow_run":                {"in_progress"},
}

// isIgnored reads only the action, which GitHub puts first. A body in any other form is decoded in full.
func isIgnored(event string, body []byte) bool {
	rest, leads := bytes.CutPrefix(body, []byte(`{"action":"`))
	action, _, _ := bytes.Cut(rest, []byte(`"`))
	return leads && slices.Contains(ignored[event], string(action))
}

func (p payload) signals(name string) []Signal {
	subject := p.Issue
	if p.PullRequest != nil {
		subject = *p.PullRequest
	}
	s := Signal{
		Repo: p.Repository.in(p.Installation.ID), Number: subject.Number,
		OnPull: p.PullRequest != nil || subject.IsPull(), Sender: p.Sender.Login, Label: p.Label.Name,
	}
	ownLabel := slices.Contains(run.StateLabels(), strings.ToLower(s.Label))

	// These count from any sender.
	switch name {
	case "issues.closed", "issues.deleted", "issues.transferred":
		return s.as(Closed, true)
	case "issues.reopened":
		return s.as(Reopened, true)
	case "issue_dependencies.blocked_by_added", "issue_dependencies.blocked_by_removed":
		s.Number = p.BlockedIssue.Number
		return s.as(BlockersChanged, true)
	case "issues.unlabeled":
		s.Saw.At = subject.UpdatedAt
		return s.as(Unlabelled, !ownLabel)
	case "pull_request.labeled", "pull_request.unlabeled": // it may hold a merge
		return s.as(PullChanged, !ownLabel)
	case "merge_group.checks_requested":
		return s.grouped(strings.TrimPrefix(p.MergeGroup.HeadRef, "refs/heads/"), p.MergeGroup.HeadSHA)
	case "pull_request.synchronize":
		return s.as(PullPushed, true)
	case "pull_request.closed", "pull_request.reopened", "pull_request.ready_for_review", "pull_request.edited",
		"pull_request.dequeued", "pull_request_review.dismissed",
		"pull_request_review_thread.resolved", "pull_request_review_thread.unresolved":
		return s.as(PullChanged, true)
	case "check_run.completed", "workflow_run.completed", "workflow_run.requested", "status.":
		s.Commit = p.CheckRun.HeadSHA + p.WorkflowRun.HeadSHA + p.SHA
		return s.as(RefUpdated, p.CheckRun.Name != pr.CheckName && p.State != "pending")
	case "push.":
		branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
		if group := s.grouped(branch, p.After); group != nil && !p.Deleted {
			return group
		}
		s.Branch, s.Default = branch, branch == p.Repository.DefaultBranch
		for _, commit := range p.Commits {
			s.noteReverts(commit.Message)
		}
		return s.as(RefUpdated, isBranch)
	}

	// No bot may start work, least of all Colony.
	if p.Sender.IsBot() {
		return s.as(PullChanged, name == "pull_request_review.submitted" && p.Review.State == "approved")
	}
	s.Saw = Snapshot{
		At: subject.UpdatedAt, Reporter: subject.User.Login,
		Title: subject.Title, Body: subject.Body, Comments: subject.Comments,
	}
	switch name {
	case "issues.labeled":
		return s.as(Labelled, !ownLabel)
	case "issue_comment.created", "pull_request_review_comment.created":
		s.Saw.At, s.CommentID, s.Inline = p.Comment.Created, p.Comment.ID, p.PullRequest != nil
		if s.Source = fmt.Sprint("comment-", s.CommentID); s.Inline {
			s.Source = "line-" + s.Source
		}
		return s.commands(command.Parse(p.Comment.Body))
	case "pull_request_review.submitted":
		return p.reviewSignals(s)
	case "check_run.requested_action":
		s.Number, s.OnPull = checkedPull(p.CheckRun.ExternalID), true
		if p.RequestedAction.Identifier == string(command.FixCI) {
			return s.commands([]command.Command{{Verb: command.FixCI}})
		}
	}
	return nil
}

func (s Signal) as(kind Kind, matters bool) []Signal {
	if s.Kind = kind; !matters {
		return nil
	}
	return []Signal{s}
}

func (s Signal) commands(commands []command.Command) (signals []Signal) {
	for _, s.Command = range commands {
		signals = append(signals, s.as(Commanded, true)...)
	}
	return signals
}

// reviewSignals makes one request of a review, even if it both requests changes and says "/colony revise".
func (p payload) reviewSignals(s Signal) []Signal {
	s.Source, s.Saw.At = fmt.Sprint("review-", p.Review.ID), p.Review.SubmittedAt
	commands := command.Parse(p.Review.Body)
	signals := s.commands(commands)
	revises := slices.ContainsFunc(commands, func(c command.Command) bool { return c.Verb == command.Revise })
	if p.Review.State == "changes_requested" && !revises {
		s.Text = p.Review.Body
		return append(signals, s.as(ChangesRequested, true)...)
	}
	s.Saw = Snapshot{}
	return append(signals, s.as(PullChanged, p.Review.State == "approved")...)
}

type account struct{ Login, Type string }

// IsBot reports whether the account is an App's.
func (a account) IsBot() bool { return a.Type == "Bot" || pr.IsBot(a.Login) }

// payload has the fields that Colony reads, of all events together. It is
// decoded by hand because the SDK's types fail on some organisations' repositories.
type payload struct {
	Action       string
	Sender       account
	Installation struct{ ID int64 }
	Repository   repository

	Issue        Issue
	BlockedIssue Issue  `json:"blocked_issue"`
	PullRequest  *Issue `json:"pull_request"`
	Label        Label
	Comment      Comment
	Review       Review

	CheckRun struct {
		Name       string
		HeadSHA    string `json:"head_sha"`
		ExternalID string `json:"external_id"`
	} `json:"check_run"`
	RequestedAction struct{ Identifier string } `json:"requested_action"`
	WorkflowRun     struct {
		HeadSHA string `json:"head_sha"`
	} `json:"workflow_run"`
	SHA, State string

	MergeGroup struct {
		HeadSHA string `json:"head_sha"`
		HeadRef string `json:"head_ref"`
	} `json:"merge_group"`

	After   string
	Deleted bool
	Ref     string
	Commits []struct{ Message string }
}
