package store

import (
	"context"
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
	id, err := writeFor(ctx, s, func(tx *txn) (int64, error) {
		tx.exec(`DELETE FROM node WHERE place = $1 OR NOT $2`, place, s.db.Shared)
		// A checkup that was under way may have died with the last server, and can now be asked for again.
		tx.exec(`UPDATE repository SET checkup = 'null' WHERE checkup LIKE '%"checks":null%'`)
		return one[int64](tx,
			`INSERT INTO node (place, workers, beat_ms) VALUES ($1, $2, `+s.db.Clock()+`) RETURNING id`, place, workers)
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
	leads, err = one[bool](reader{ctx: ctx, db: s.db.Writes},
		`UPDATE node SET beat_ms = `+s.db.Clock()+` WHERE id = $1 RETURNING id = (SELECT min(id) FROM node)`, s.node.Load())
	return leads, noRowMeans(ErrLeaseLost, err)
}

// Expire gives up on the servers that have not renewed their leases for so long.
func (s *Store) Expire(ctx context.Context, lease time.Duration) error {
	return s.exec(ctx, `DELETE FROM node WHERE beat_ms < `+s.db.Clock()+` - $1`, lease.Milliseconds())
}

// Leave ends this server's lease, once it has stopped working.
func (s *Store) Leave(ctx context.Context) error {
	return s.exec(ctx, `DELETE FROM node WHERE id = $1`, s.node.Swap(0))
}
