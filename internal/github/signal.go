package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/palantir/go-githubapp/githubapp"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

// Kind says what a signal reports.
type Kind string

// The kinds of signal.
const (
	Labelled         Kind = "labelled"
	Unlabelled       Kind = "unlabelled"
	Closed           Kind = "closed" // an issue: or deleted, or moved away
	Reopened         Kind = "reopened"
	BlockersChanged  Kind = "relinked" // its blocked-by links changed
	Commanded        Kind = "commanded"
	Said             Kind = "said"   // in plain words
	Edited           Kind = "edited" // an issue's title or body
	ChangesRequested Kind = "changes-requested"
	PullPushed       Kind = "pull-pushed"
	PullChanged      Kind = "pull-changed" // in any other way that bears on merging it
	MergeGrouped     Kind = "grouped"      // the merge queue wants the pull request's checks again, on Commit
	UnrecordedPull   Kind = "unrecorded"   // an issue has a pull request of Colony's, which the database may lack
	RefUpdated       Kind = "stirred"      // CI finished, or a branch moved; it has no Number
	ReposChanged     Kind = "reinstalled"  // the App's repositories, or their names, have changed; it has no Repo
)

// Signal is the little that Colony needs of a delivery. It may be stale by the
// time it is read, except for what it says that the sender saw.
type Signal struct {
	Kind   Kind     `json:"kind"`
	Repo   run.Repo `json:"repo"`
	Number int      `json:"number"`
	OnPull bool     `json:"on_pull"`
	Sender string   `json:"sender"`
	Saw    Snapshot `json:"saw,omitzero"`
	// Source names the comment or review that the signal came from, if any, so that it is handled only once.
	Source string `json:"source,omitempty"`
	// Swept is set when a sweep has found the signal. Saw then has today's text, which its sender may not have seen.
	Swept bool `json:"swept,omitempty"`
	// Shown is set on a command from the dashboard, which is only for the run as the page had it, and is answered there.
	Shown *Shown `json:"shown,omitempty"`

	Label     string          `json:"label,omitempty"`
	CommentID int64           `json:"comment_id,omitempty"`
	NodeID    string          `json:"node_id,omitempty"` // of a comment or review that a sweep has found
	Inline    bool            `json:"inline,omitempty"`  // the comment is on a line
	Command   command.Command `json:"command,omitzero"`
	Text      string          `json:"text,omitempty"` // of a review, or of a comment in plain words
	Thread    int64           `json:"thread,omitempty"`
	// Passive is set on words that are only for a run under way: an edit, or what came with a command.
	Passive bool `json:"passive,omitempty"`
	// Remark is set when Colony passes on one that it has accepted, and Batch when that is under a batch's limits.
	Remark *run.Remark `json:"remark,omitempty"`
	Batch  int64       `json:"batch,omitempty"`

	Pull            int      `json:"pull,omitempty"`
	Commit          string   `json:"commit,omitempty"`
	Branch          string   `json:"branch,omitempty"`
	Default         bool     `json:"default,omitempty"` // that is the default branch
	RevertedCommits []string `json:"reverted_commits,omitempty"`
	RevertedPulls   []int    `json:"reverted_pulls,omitempty"`
}

// Shown identifies a run between two of its stops.
type Shown struct {
	Run   int64 `json:"run"`
	Stops int   `json:"stops"`
}

// Snapshot is an issue or a pull request as it stood when a person acted on it.
type Snapshot struct {
	At       time.Time `json:"at"`
	Reporter string    `json:"reporter"`
	Title    string    `json:"title"`
	Body     string    `json:"body"`
	Comments int       `json:"comments"`
}

// Seen leaves out the text.
func (s Snapshot) Seen() run.Seen {
	return run.Seen{At: s.At, Reporter: s.Reporter, Comments: s.Comments}
}

// Events lists the webhook events that the App subscribes to.
func Events() []string {
	return []string{
		"issues", "issue_comment", "pull_request", "pull_request_review", "pull_request_review_comment",
		"pull_request_review_thread", "check_run", "workflow_run", "status", "push", "repository",
	}
}

// dependencyEvent tells at once of a changed blocked-by link. Enterprise Server has it only from 3.19, and
// one unknown event makes GitHub reject a whole manifest, so it is not in app.yml. The sweeps stand in for it.
const dependencyEvent = "issue_dependencies"

// handledEvents adds those that every App is sent, and those that its owner may have added.
func handledEvents() []string {
	return append(Events(), "installation", "installation_repositories", dependencyEvent, "merge_group")
}

// Delivery is a webhook whose signature is right.
type Delivery struct {
	ID      string // kept on redelivery
	Signals []Signal
}

// Key identifies one of the delivery's signals, however often and by whichever way that arrives.
func (d Delivery) Key(i int) string {
	return fmt.Sprintf("%s-%d", cmp.Or(d.Signals[i].Source, "delivery-"+d.ID), i)
}

// ErrBadDelivery marks a request that is the sender's fault.
var ErrBadDelivery = errors.New("bad delivery")

// Dispatcher checks signatures, decodes deliveries, and passes those that hold
// signals to accept. It answers only after accept has returned. It leaves
// answering to refuse when anything fails.
func Dispatcher(
	secret string, accept func(context.Context, Delivery) error, refuse func(http.ResponseWriter, error),
) http.Handler {
	return githubapp.NewEventDispatcher([]githubapp.EventHandler{eventHandler(accept)}, secret,
		githubapp.WithResponseCallback(func(w http.ResponseWriter, _ *http.Request, _ string, _ bool) {
			w.WriteHeader(http.StatusAccepted)
		}),
		githubapp.WithErrorCallback(func(w http.ResponseWriter, _ *http.Request, err error) {
			if invalid, ok := errors.AsType[githubapp.ValidationError](err); ok {
				err = errors.Join(ErrBadDelivery, invalid.Cause)
			}
			refuse(w, err)
		}))
}

type eventHandler func(context.Context, Delivery) error

func (eventHandler) Handles() []string { return handledEvents() }

func (accept eventHandler) Handle(ctx context.Context, event, id string, body []byte) error {
	signals, err := Decode(event, body)
	if err != nil {
		return errors.Join(ErrBadDelivery, err)
	}
	if len(signals) == 0 {
		return nil
	}
	return accept(ctx, Delivery{ID: id, Signals: signals})
}
