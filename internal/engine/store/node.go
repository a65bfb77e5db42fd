package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"colony.example/colony/internal/run"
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
	id, err := writeFor(ctx, s, func(tx *txn) int64 {
		tx.exec(`DELETE FROM node WHERE place = $1 OR NOT $2`, place, s.db.Shared)
		// A checkup that was under way may have died with the last server, and can now be asked for again.
		tx.exec(`UPDATE repository SET checking_ms = 0 WHERE checking_ms <> 0`)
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
	q := &reader{ctx: ctx, db: s.db.Writes}
	if !q.lookup(fields{&leads},
		`UPDATE node SET beat_ms = `+s.db.Clock()+` WHERE id = $1 RETURNING id = (SELECT min(id) FROM node)`, s.node.Load()) {
		q.fail(ErrLeaseLost)
	}
	return leads, q.Err()
}

// Expire gives up on the servers that have not renewed their leases for so long.
func (s *Store) Expire(ctx context.Context, lease time.Duration) error {
	return s.exec(ctx, `DELETE FROM node WHERE beat_ms < `+s.db.Clock()+` - $1`, lease.Milliseconds())
}

// Leave ends this server's lease, once it has stopped working.
func (s *Store) Leave(ctx context.Context) error {
	return s.exec(ctx, `DELETE FROM node WHERE id = $1`, s.node.Swap(0))
}

// Recover takes over from the servers that are gone: River would leave their
// jobs "running" for hours. A dead job is replaced, never reset, so that the fence tells the two apart.
func (s *Store) Recover(ctx context.Context) error {
	return s.writeAndAdmit(ctx, func(tx *txn) {
		// Nobody will read these responses now, so their estimates stand.
		tx.closeEntries(`node_id NOT IN (SELECT id FROM node)`)
		tx.forOrphans("replacing interrupted publishers", "change", "publish_job_id", tx.replacePublisher)
		tx.forOrphans("restarting interrupted runs", "run", "job_id", tx.restartPhase)
	})
}

// forOrphans visits each row of a table whose job was being worked by a server that is gone.
func (tx *txn) forOrphans(activity, table, jobColumn string, visit func(id int64, began *time.Time)) {
	if tx.err != nil {
		return
	}
	living := column[int64](tx, `SELECT id FROM node`)
	into := func(p *pair[int64, int64]) fields { return fields{&p.key, &p.value} }
	const query = `SELECT id, %[2]s FROM %[1]s WHERE %[2]s IN (SELECT id FROM river_job WHERE state = 'running')`
	for _, owner := range list(tx, into, fmt.Sprintf(query, table, jobColumn)) {
		node, began, err := tx.queue.Attempt(tx.ctx, tx.tx, owner.value)
		if tx.fail(err); !slices.ContainsFunc(living, func(id int64) bool { return nodeName(id) == node }) {
			visit(owner.key, began)
		}
	}
	if tx.err != nil {
		tx.err = fmt.Errorf("%s: %w", activity, tx.err)
	}
}

// restartPhase counts the dead attempt as having worked up to the last that was heard of its agents.
func (tx *txn) restartPhase(runID int64, began *time.Time) {
	var changeID int64
	var lastHeard time.Time
	tx.scan(fields{&changeID, asMillis(&lastHeard)},
		`SELECT change_id, (SELECT coalesce(max(at_ms), 0) FROM ledger WHERE run_id = $1) FROM run WHERE id = $1`, runID)
	tx.cancelPhase(runID)
	var took time.Duration
	if began != nil {
		took = max(lastHeard.Sub(*began), 0)
	}
	tx.transition(changeID, func(c Current) Next { return Next{Moves: []run.Move{c.Run.Crash()}, Took: took} })
}

func (tx *txn) replacePublisher(changeID int64, _ *time.Time) {
	tx.cancelPublisher(changeID)
	tx.ensurePublisher(changeID)
}
