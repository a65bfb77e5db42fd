package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"
	"time"
)

// DefaultLease is how long a server may be silent before the others take over its work.
const DefaultLease = 20 * time.Second

// ErrLeaseLost means that the other servers have given this one up for dead, and taken over its work.
var ErrLeaseLost = errors.New("this server's lease has run out")

// Join makes this process one that works jobs, and returns its name for River.
// The caller holds the data folder that place names, so whoever was there before
// is dead, as is everyone else if the database is not shared. Recover takes over from them.
func (s *Store) Join(ctx context.Context, place string, workers int) (name string, err error) {
	s.node.Store(0)
	var id int64
	err = s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM node WHERE place = $1 OR NOT $2`, place, s.shared); err != nil {
			return err
		}
		id, err = scanOne[int64](tx.QueryRowContext(ctx,
			`INSERT INTO node (place, workers, beat_ms) VALUES ($1, $2, `+s.clock()+`) RETURNING id`, place, workers))
		if err == nil { // a checkup that was under way may have died with the last server, and can now be asked for again
			_, err = tx.ExecContext(ctx, `UPDATE repository SET checkup = 'null' WHERE checkup LIKE '%"checks":null%'`)
		}
		return err
	})
	if err == nil {
		s.node.Store(id)
	}
	return nodeName(id), err
}

func nodeName(id int64) string { return "node-" + strconv.FormatInt(id, 10) }

// Renew extends this server's lease, and reports whether it leads. The one that
// has been there longest does, so the lead passes on only when its holder is gone.
func (s *Store) Renew(ctx context.Context) (leads bool, err error) {
	leads, err = scanOne[bool](s.writes.QueryRowContext(ctx,
		`UPDATE node SET beat_ms = `+s.clock()+` WHERE id = $1 RETURNING id = (SELECT min(id) FROM node)`, s.node.Load()))
	if errors.Is(err, sql.ErrNoRows) {
		return false, ErrLeaseLost
	}
	return leads, err
}

// Expire gives up on the servers that have not renewed their leases for so long.
func (s *Store) Expire(ctx context.Context, lease time.Duration) error {
	return s.exec(ctx, `DELETE FROM node WHERE beat_ms < `+s.clock()+` - $1`, lease.Milliseconds())
}

// Leave ends this server's lease, once it has stopped working.
func (s *Store) Leave(ctx context.Context) error {
	return s.exec(ctx, `DELETE FROM node WHERE id = $1`, s.node.Swap(0))
}

// A Moment names something whose latest time is kept.
type Moment string

// The moments.
const (
	Delivered   Moment = "delivered"   // a webhook got through
	Redelivered Moment = "redelivered" // GitHub was asked to repeat those that had not
	SlackRead   Moment = "slack-read"  // its channels were read for requests whose events were missed
	checked     Moment = "checked"
)

// Note records that a moment is now.
func (s *Store) Note(ctx context.Context, m Moment) error { return s.NoteAt(ctx, m, time.Now()) }

// NoteAt records when a moment was.
func (s *Store) NoteAt(ctx context.Context, m Moment, at time.Time) error {
	return s.exec(ctx, `INSERT INTO moment (name, at_ms) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET at_ms = $2`, m, asMillis(&at))
}

// When returns the time of a moment, which is zero if it has never been.
func (s *Store) When(ctx context.Context, m Moment) (at time.Time, err error) {
	err = s.reads.QueryRowContext(ctx, `SELECT coalesce(max(at_ms), 0) FROM moment WHERE name = $1`, m).Scan(asMillis(&at))
	return at, err
}
