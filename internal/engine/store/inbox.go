package store

import (
	"context"
	"crypto/rand"
	"time"

	"colony.example/colony/internal/run"
)

// InboxEvent is a signal, a reminder or an external request, kept until intake has handled it.
type InboxEvent struct {
	ID     int64
	Key    string // the same for every redelivery
	RepoID int64
	Number int
	Signal []byte // empty for Colony's own reminders and requests
	Streak run.Streak

	Received time.Time // set by the store
}

// Receive stores events durably, passing over any that it has seen before.
func (s *Store) Receive(ctx context.Context, events []InboxEvent) error {
	return s.transact(ctx, func(tx *txn) { tx.addToInbox(events...) })
}

func (tx *txn) addToInbox(events ...InboxEvent) {
	for _, e := range events {
		tx.exec(`INSERT INTO inbox (key, repository_id, number, signal, received_ms) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT DO NOTHING`, e.Key, e.RepoID, e.Number, blob(e.Signal), nowMillis())
	}
}

// Reply reports whether the event with a key has been handled, and with what answer, if any.
func (s *Store) Reply(ctx context.Context, key string) (reply run.Notice, handled bool, err error) {
	q := s.read(ctx)
	q.scan(fields{&handled, &reply.Body, &reply.Reaction}, `
		SELECT handled_ms IS NOT NULL, coalesce(body, ''), coalesce(reaction, '') FROM inbox
		LEFT JOIN change USING (repository_id, number) LEFT JOIN notice ON change_id = change.id AND notice.key = inbox.key
		WHERE inbox.key = $1`, key)
	return reply, handled, q.Err()
}

// addReminder adds an event of Colony's own, which has intake reconcile an issue or a pull request.
func (tx *txn) addReminder(e InboxEvent) {
	e.Key = "look-" + rand.Text()
	tx.addToInbox(e)
}

// subjectFields are all that a reminder needs.
func subjectFields(e *InboxEvent) fields { return fields{&e.RepoID, &e.Number} }

// DueEvents returns events that are ready to be handled, oldest first. An
// event waits for the earlier ones about the same issue, and for no others.
func (s *Store) DueEvents(ctx context.Context, limit int) ([]InboxEvent, error) {
	q := s.read(ctx)
	return list(q, eventFields, openEvents+`due_ms <= $1 AND NOT EXISTS (
			SELECT 1 FROM inbox earlier WHERE earlier.handled_ms IS NULL
			AND earlier.repository_id = inbox.repository_id AND earlier.number = inbox.number AND earlier.id < inbox.id)
		ORDER BY id LIMIT $2`, nowMillis(), limit), q.Err()
}

// OpenEventsLike returns the unhandled events that are about the same thing as one, oldest first.
func (s *Store) OpenEventsLike(ctx context.Context, e InboxEvent, limit int) ([]InboxEvent, error) {
	q := s.read(ctx)
	return list(q, eventFields, openEvents+`repository_id = $1 AND number = $2 ORDER BY id LIMIT $3`,
		e.RepoID, e.Number, limit), q.Err()
}

const openEvents = `SELECT id, key, repository_id, number, signal, failures, waits, received_ms FROM inbox
	WHERE handled_ms IS NULL AND `

func eventFields(e *InboxEvent) fields {
	return fields{
		&e.ID, &e.Key, &e.RepoID, &e.Number, &e.Signal, &e.Streak.Failures, &e.Streak.Waits, asMillis(&e.Received),
	}
}

// Postpone keeps an event, with its streak, for a later attempt.
func (s *Store) Postpone(ctx context.Context, e InboxEvent, until time.Time) error {
	return s.exec(ctx, `UPDATE inbox SET due_ms = $1, failures = $2, waits = $3 WHERE id = $4`,
		until.UnixMilli(), e.Streak.Failures, e.Streak.Waits, e.ID)
}

// Dismiss marks as handled an event that calls for nothing.
func (s *Store) Dismiss(ctx context.Context, e InboxEvent) error {
	return s.write(ctx, func(tx *txn) { tx.markHandled(e.ID) })
}

// markHandled reports whether the event was still open.
func (tx *txn) markHandled(eventID int64) bool {
	return tx.exec(`UPDATE inbox SET handled_ms = $1 WHERE id = $2 AND handled_ms IS NULL`, nowMillis(), eventID)
}

// Polling reports whether webhooks have stopped getting through, or never have.
func (s *Store) Polling(ctx context.Context) (bool, error) {
	delivered, err := s.LastTime(ctx, Delivered)
	return time.Since(delivered) > 24*time.Hour, err
}
