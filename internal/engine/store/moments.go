package store

import (
	"context"
	"time"
)

// A Moment names something whose latest time is kept.
type Moment string

// The moments.
const (
	Delivered   Moment = "delivered"   // a webhook got through
	Redelivered Moment = "redelivered" // GitHub was asked to repeat those that had not
	SlackRead   Moment = "slack-read"  // its channels were read for requests whose events were missed
	checked     Moment = "checked"
)

// SetLastTime records when a moment was.
func (s *Store) SetLastTime(ctx context.Context, m Moment, at time.Time) error {
	return s.exec(ctx, `INSERT INTO moment (name, at_ms) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at_ms = $2`,
		m, asMillis(&at))
}

// LastTime returns the time of a moment, which is zero if it has never been.
func (s *Store) LastTime(ctx context.Context, m Moment) (at time.Time, err error) {
	q := s.read(ctx)
	q.scan(fields{asMillis(&at)}, `SELECT coalesce(max(at_ms), 0) FROM moment WHERE name = $1`, m)
	return at, q.Err()
}
