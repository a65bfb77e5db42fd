package githubsim

import (
	"maps"
	"slices"
)

// Every change of state runs under the lock, where it emits events. They are
// sent once the lock is free, since their receiver may call back.

// eventPermissions has the permission that subscribing to each event takes.
var eventPermissions = map[string]string{
	"check_run": "checks", "check_suite": "checks", "status": "statuses", "workflow_run": "actions",
	"issues": "issues", "issue_comment": "issues", "issue_dependencies": "issues", "sub_issues": "issues",
	"pull_request": "pull_requests", "pull_request_review": "pull_requests",
	"pull_request_review_comment": "pull_requests", "pull_request_review_thread": "pull_requests",
	"push": "contents", "merge_group": "merge_queues", "repository": "metadata",
}

var allEvents = slices.Sorted(maps.Keys(eventPermissions))

// An event is a webhook's payload: a struct that embeds an envelope.
type event interface{ common() envelope }

// envelope holds what all events have.
type envelope struct {
	Action       string   `json:"action,omitempty"`
	Repository   repoJSON `json:"repository"`
	Sender       userJSON `json:"sender"`
	Installation identity `json:"installation"`
}

func (e envelope) common() envelope { return e }

func (r *Repo) envelope(sender, action string) envelope {
	return envelope{
		Action:       action,
		Repository:   r.json(),
		Sender:       r.server.userJSON(sender),
		Installation: identify("I", r.InstallationID),
	}
}

func (s *Server) emit(name string, e event) {
	if s.subscribed(name) && s.installation(e.common().Installation.ID).hears(name) {
		s.enqueue(name, e.common().Action, mustMarshal(e))
	}
}

// enqueue is emit for an event that needs no subscription.
func (s *Server) enqueue(name, action string, payload []byte) {
	s.webhooks.outbox = append(s.webhooks.outbox, Delivery{GUID: newGUID(), Event: name, Action: action, Payload: payload})
}

// subscribed includes the check events, which come with the right to write checks.
func (s *Server) subscribed(event string) bool {
	return slices.Contains(s.events, event) || event == "check_run" && s.permissions.allow("checks", write)
}

// apply makes a change and returns its webhooks, and whether they are held.
func (s *Server) apply(change func()) (caused []Delivery, held bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	w := &s.webhooks
	caused, w.outbox = w.outbox, nil
	if w.holding {
		w.held = append(w.held, caused...)
	}
	return caused, w.holding
}

// asPerson makes a change, sends its webhooks in turn and returns the first.
func (s *Server) asPerson(change func()) Delivery {
	caused, held := s.apply(change)
	if len(caused) == 0 {
		return Delivery{}
	}
	if !held {
		caused = each(caused, s.deliver)
	}
	return caused[0]
}

// tryAsPerson is asPerson for a change that can fail.
func (s *Server) tryAsPerson(change func() error) (Delivery, error) {
	var err error
	d := s.asPerson(func() { err = change() })
	return d, err
}

// asApp makes a change and sends its webhooks in the background, in no order.
func (s *Server) asApp(change func() error) error {
	var err error
	caused, held := s.apply(func() { err = change() })
	if held {
		return err
	}
	for _, d := range caused {
		s.inBackground(func() { s.deliver(d) })
	}
	return err
}

func (s *Server) inBackground(send func()) {
	s.delivering.begin()
	go func() {
		defer s.delivering.end()
		send()
	}()
}
