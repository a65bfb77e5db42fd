package githubsim

import (
	"cmp"
	"slices"
	"time"
)

// Review is a snapshot of a pull request review.
type Review struct {
	Author   string
	Body     string
	Event    string // APPROVE, REQUEST_CHANGES or COMMENT; empty while pending
	CommitID string
	Comments []ReviewComment
}

// ReviewComment is an inline comment of a review.
type ReviewComment struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Body      string `json:"body"`
	StartLine int    `json:"start_line"` // zero unless it covers a range
	Side      string `json:"side"`       // LEFT for the old file; RIGHT or empty for the new
}

type review struct {
	Review
	pull         *pull
	id           int64
	created      time.Time
	carriesReply bool // made for a reply in a thread, and otherwise empty
}

const (
	eventApprove        = "APPROVE"
	eventRequestChanges = "REQUEST_CHANGES"
	eventComment        = "COMMENT"
)

// reviewStates maps the event that submits a review to the state it is left in.
var reviewStates = map[string]string{
	"":                  "PENDING",
	eventApprove:        "APPROVED",
	eventRequestChanges: "CHANGES_REQUESTED",
	eventComment:        "COMMENTED",
}

// Review submits a review of the current head. Its event is APPROVE,
// REQUEST_CHANGES or COMMENT, and each of its comments opens a thread.
func (r *Repo) Review(login string, number int, event, body string, comments ...ReviewComment) (Delivery, error) {
	return r.changePull(number, func(p *pull) error {
		submitted := Review{Author: login, Body: body, Event: event, CommitID: p.head.sha, Comments: slices.Clone(comments)}
		if err := cmp.Or(p.checkReview(submitted), p.checkInlineComments(submitted)); err != nil {
			return err
		}
		p.addReview(submitted)
		return nil
	})
}

// verdictOf returns a reviewer's latest review that is more than a comment, or nil.
func (p *pull) verdictOf(reviewer string) *review {
	for _, r := range slices.Backward(p.reviews) {
		if r.Author == reviewer && (r.Event == eventApprove || r.Event == eventRequestChanges) {
			return r
		}
	}
	return nil
}

func (r *review) pending() bool { return r.Event == "" }

func (r *review) snapshot() Review {
	snapshot := r.Review
	snapshot.Comments = slices.Clone(r.Comments)
	return snapshot
}

type pullRequestReviewEvent struct {
	envelope
	Review      reviewEventJSON `json:"review"`
	PullRequest pullJSON        `json:"pull_request"`
}

func (p *pull) addReview(submitted Review) *review {
	r := &review{Review: submitted, pull: p, id: p.repo.server.nextID(), created: p.repo.server.now()}
	p.reviews = append(p.reviews, r)
	if !r.pending() {
		r.announce(r.Author, "submitted")
		for _, c := range r.Comments {
			p.openThread(r, c)
		}
	}
	return r
}

func (r *review) announce(sender, action string) {
	r.pull.updated = r.pull.repo.server.now()
	repo := r.pull.repo
	repo.server.emit("pull_request_review",
		pullRequestReviewEvent{repo.envelope(sender, action), r.eventJSON(), r.pull.json()})
}
