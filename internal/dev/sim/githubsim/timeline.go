package githubsim

import (
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// An issueEvent is an entry of the timeline that is neither a comment nor a review.
type issueEvent struct {
	id      int64
	actor   string
	kind    string
	created time.Time
	label   labelJSON
	rename  renameJSON
	reason  string
}

// record keeps what a poller can later learn of an action. An edit of the body
// leaves no event, as on GitHub.
func (i *Issue) record(actor, action string, d detail) {
	if d.Changes.Body != nil {
		i.lastEdited, i.editor = new(i.repo.server.now()), actor
	}
	e := issueEvent{actor: actor, kind: action, created: i.repo.server.now(), label: d.Label}
	switch {
	case action == "labeled" || action == "unlabeled":
	case action == "closed" || action == "reopened":
		e.reason = i.stateReason()
	case d.Changes.Title != nil:
		e.kind, e.rename = "renamed", renameJSON{From: d.Changes.Title.From, To: i.title}
	default:
		return
	}
	e.id = i.repo.server.nextID()
	i.events = append(i.events, e)
}

// timeline is oldest first, which is the order of IDs.
func (i *Issue) timeline() []json.RawMessage {
	entries := map[int64]json.RawMessage{}
	for _, e := range i.events {
		entries[e.id] = mustMarshal(i.repo.issueEventJSON(e))
	}
	for _, c := range i.comments() {
		comment := c.json()
		entries[c.id] = mustMarshal(commentedJSON{comment, "commented", comment.User})
	}
	if i.pull != nil {
		for _, r := range filter(i.pull.reviews, func(r *review) bool { return !r.pending() && !r.carriesReply }) {
			entries[r.id] = mustMarshal(reviewedJSON{r.eventJSON(), "reviewed", r.created})
		}
	}
	return each(slices.Sorted(maps.Keys(entries)), func(id int64) json.RawMessage { return entries[id] })
}
