package github

import (
	"bytes"
	"cmp"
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

// ignored lists the actions that are most of what GitHub sends, besides Colony's own edits of its status comment.
var ignored = map[string][]string{
	"issues":                      {"opened", "assigned", "unassigned", "milestoned"},
	"issue_comment":               {"deleted"},
	"pull_request":                {"assigned", "review_requested"},
	"pull_request_review_comment": {"deleted"},
	"check_run":                   {"created"},
	"workflow_run":                {"in_progress"},
}

// isIgnored reads only the action, which GitHub puts first. A body in any other form is decoded in full.
func isIgnored(event string, body []byte) bool {
	rest, leads := bytes.CutPrefix(body, []byte(`{"action":"`))
	action, _, _ := bytes.Cut(rest, []byte(`"`))
	ownEdit := event == "issue_comment" && string(action) == "edited" && bytes.Contains(rest, []byte("colony:status --"))
	return leads && (ownEdit || slices.Contains(ignored[event], string(action)))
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
	case "issues.edited":
		return s.as(Edited, true)
	case "pull_request.opened":
		s.Saw = Snapshot{}
		return s.as(PullChanged, true)
	case "issue_comment.created", "pull_request_review_comment.created":
		return p.aboutComment(s).spoke(p.Comment.Body)
	case "issue_comment.edited", "pull_request_review_comment.edited":
		s = p.aboutComment(s)
		s.Source = fmt.Sprintf("%s-edit-%d", s.Source, p.Comment.Updated.Unix())
		s.Sender, s.Saw.At, s.Passive = p.Comment.User.Login, p.Comment.Updated, true
		s.Text = command.Besides(p.Comment.Body)
		return s.as(Said, s.Text != "" && !p.Comment.User.IsBot())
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

// CommentKey names a comment, as a signal's source and in a discussion.
func CommentKey(id int64, inline bool) string {
	if inline {
		return fmt.Sprint("line-comment-", id)
	}
	return fmt.Sprint("comment-", id)
}

// ReviewKey does the same for a review.
func ReviewKey(id int64) string { return fmt.Sprint("review-", id) }

func (p payload) aboutComment(s Signal) Signal {
	s.Saw.At, s.CommentID, s.Inline = p.Comment.Created, p.Comment.ID, p.PullRequest != nil
	if s.Source = CommentKey(s.CommentID, s.Inline); s.Inline {
		s.Thread = cmp.Or(p.Comment.InReplyTo, p.Comment.ID)
	}
	return s
}

// spoke is a text's commands, or else its plain words. Beside a command that lets a run go on, those are for that run.
func (s Signal) spoke(text string) []Signal {
	commands := command.Parse(text)
	signals := s.commands(commands)
	s.Text, s.Passive = command.Besides(text), len(commands) > 0
	for _, c := range commands {
		if !slices.Contains([]command.Verb{command.Retry, command.Resume, command.Approve, command.Budget}, c.Verb) {
			return signals
		}
	}
	if !s.Passive {
		s.Text = text
	}
	return append(signals, s.as(Said, strings.TrimSpace(s.Text) != "")...)
}

// reviewSignals makes one request of a review, even if it both requests changes and says "/colony revise".
func (p payload) reviewSignals(s Signal) []Signal {
	s.Source, s.Saw.At = ReviewKey(p.Review.ID), p.Review.SubmittedAt
	commands := command.Parse(p.Review.Body)
	revises := slices.ContainsFunc(commands, func(c command.Command) bool { return c.Verb == command.Revise })
	if p.Review.State == "changes_requested" && !revises {
		s.Text = p.Review.Body
		return append(s.commands(commands), s.as(ChangesRequested, true)...)
	}
	signals := s.spoke(p.Review.Body)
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
