package store

import (
	"context"
	"time"
)

// StartSession records a sign-in to the dashboard, and forgets those that have expired.
func (s *Store) StartSession(ctx context.Context, id string, expires time.Time) error {
	return s.write(ctx, func(tx *txn) {
		tx.exec(`DELETE FROM session WHERE expires_ms < $1`, nowMillis())
		tx.exec(`INSERT INTO session (id, expires_ms) VALUES ($1, $2)`, id, asMillis(&expires))
	})
}

// HasSession reports whether a sign-in was started, and has not been ended.
func (s *Store) HasSession(ctx context.Context, id string) (bool, error) {
	q := s.read(ctx)
	return one[bool](q, `SELECT EXISTS (SELECT 1 FROM session WHERE id = $1)`, id), q.Err()
}

// EndSession ends a sign-in, on every server.
func (s *Store) EndSession(ctx context.Context, id string) error {
	return s.exec(ctx, `DELETE FROM session WHERE id = $1`, id)
}
