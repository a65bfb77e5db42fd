package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"time"

	"colony.example/colony/internal/run"
)

// InboxEvent is a signal, a reminder or an errand, kept until intake has handled it.
type InboxEvent struct {
	ID     int64
	Key    string // the same for every redelivery
	RepoID int64
	Number int
	Signal []byte // empty for Colony's own reminders and errands
	Streak run.Streak

	Received time.Time // set by the store
}

// Receive stores letters durably, passing over any that it has seen before.
func (s *Store) Receive(ctx context.Context, letters []InboxEvent) error {
	return s.transact(ctx, func(tx *sql.Tx) error { return post(ctx, tx, letters...) })
}

func post(ctx context.Context, tx *sql.Tx, letters ...InboxEvent) error {
	for _, l := range letters {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO inbox (key, repository_id, number, signal, received_ms) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT DO NOTHING`, l.Key, l.RepoID, l.Number, blob(l.Signal), nowMillis())
		if err != nil {
			return err
		}
	}
	return nil
}

// Reply reports whether the letter with a key has been handled, and with what answer, if any.
func (s *Store) Reply(ctx context.Context, key string) (reply run.Notice, handled bool, err error) {
	err = s.reads.QueryRowContext(ctx, `
		SELECT handled_ms IS NOT NULL, coalesce(body, ''), coalesce(reaction, '') FROM inbox
		LEFT JOIN change USING (repository_id, number) LEFT JOIN notice ON change_id = change.id AND notice.key = inbox.key
		WHERE inbox.key = $1`, key).Scan(&handled, &reply.Body, &reply.Reaction)
	return reply, handled, err
}

// remind posts a letter of Colony's own, which has intake look at how an issue or a pull request stands.
func remind(ctx context.Context, tx *sql.Tx, l InboxEvent) error {
	l.Key = "look-" + rand.Text()
	return post(ctx, tx, l)
}

// DueEvents returns letters that are ready to be handled, oldest first. A
// letter waits for the earlier ones about the same issue, and for no others.
func (s *Store) DueEvents(ctx context.Context, limit int) ([]InboxEvent, error) {
	return list(ctx, s.reads, scanInboxEvent, openLetters+`due_ms <= $1 AND NOT EXISTS (
			SELECT 1 FROM inbox earlier WHERE earlier.handled_ms IS NULL
			AND earlier.repository_id = inbox.repository_id AND earlier.number = inbox.number AND earlier.id < inbox.id)
		ORDER BY id LIMIT $2`, nowMillis(), limit)
}

// Line returns the unhandled letters that are about the same thing as one, oldest first.
func (s *Store) Line(ctx context.Context, l InboxEvent, limit int) ([]InboxEvent, error) {
	return list(ctx, s.reads, scanInboxEvent, openLetters+`repository_id = $1 AND number = $2 ORDER BY id LIMIT $3`, l.RepoID, l.Number, limit)
}

const openLetters = `SELECT id, key, repository_id, number, signal, failures, waits, received_ms FROM inbox WHERE handled_ms IS NULL AND `

func scanInboxEvent(row scanner) (l InboxEvent, err error) {
	err = row.Scan(&l.ID, &l.Key, &l.RepoID, &l.Number, &l.Signal, &l.Streak.Failures, &l.Streak.Waits, asMillis(&l.Received))
	return l, err
}

// Postpone keeps a letter, with its streak, for a later attempt.
func (s *Store) Postpone(ctx context.Context, l InboxEvent, until time.Time) error {
	return s.exec(ctx, `UPDATE inbox SET due_ms = $1, failures = $2, waits = $3 WHERE id = $4`,
		until.UnixMilli(), l.Streak.Failures, l.Streak.Waits, l.ID)
}

// Dismiss marks as handled a letter that calls for nothing.
func (s *Store) Dismiss(ctx context.Context, l InboxEvent) error {
	return s.exec(ctx, `UPDATE inbox SET handled_ms = $1 WHERE id = $2 AND handled_ms IS NULL`, nowMillis(), l.ID)
}

// Polling reports whether webhooks have stopped getting through, or never have.
func (s *Store) Polling(ctx context.Context) (bool, error) {
	delivered, err := s.When(ctx, Delivered)
	return time.Since(delivered) > 24*time.Hour, err
}
