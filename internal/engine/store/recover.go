package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"colony.example/colony/internal/run"
)

// Recover takes over from the servers that are gone: River would leave their
// jobs "running" for hours. A dead job is replaced, never reset, so that the fence tells the two apart.
func (s *Store) Recover(ctx context.Context) error {
	return s.writeAndAdmit(ctx, func(tx *txn) error {
		// Nobody will read these responses now, so their estimates stand.
		tx.closeEntries(`node_id NOT IN (SELECT id FROM node)`)
		if err := tx.forOrphans("change", "publish_job_id", tx.replacePublisher); err != nil {
			return fmt.Errorf("replacing interrupted publishers: %w", err)
		}
		if err := tx.forOrphans("run", "job_id", tx.restartPhase); err != nil {
			return fmt.Errorf("restarting interrupted runs: %w", err)
		}
		return nil
	})
}

// forOrphans visits each row of a table whose job was being worked by a server that is gone.
func (tx *txn) forOrphans(table, jobColumn string, visit func(id int64, began *time.Time) error) error {
	living, err := column[int64](tx, `SELECT id FROM node`)
	if err != nil {
		return err
	}
	owners, err := list(tx, pairFields[int64, int64], fmt.Sprintf(
		`SELECT id, %[2]s FROM %[1]s WHERE %[2]s IN (SELECT id FROM river_job WHERE state = 'running')`,
		table, jobColumn))
	return cmp.Or(err, each(owners, func(owner pair[int64, int64]) error {
		node, began, err := tx.queue.Attempt(tx.ctx, tx.tx, owner.value)
		if err != nil || slices.ContainsFunc(living, func(id int64) bool { return nodeName(id) == node }) {
			return err
		}
		return visit(owner.key, began)
	}))
}

// restartPhase counts the dead attempt as having worked up to the last that was heard of its agents.
func (tx *txn) restartPhase(runID int64, began *time.Time) error {
	var changeID int64
	var lastHeard time.Time
	err := scan(tx, fields{&changeID, asMillis(&lastHeard)},
		`SELECT change_id, (SELECT coalesce(max(at_ms), 0) FROM ledger WHERE run_id = $1) FROM run WHERE id = $1`, runID)
	if err = cmp.Or(err, tx.cancelPhase(runID)); err != nil {
		return err
	}
	var took time.Duration
	if began != nil {
		took = max(lastHeard.Sub(*began), 0)
	}
	return tx.transition(changeID, func(c Current) Next { return Next{Moves: []run.Move{c.Run.Crash()}, Took: took} })
}

func (tx *txn) replacePublisher(changeID int64, _ *time.Time) error {
	if err := tx.cancelPublisher(changeID); err != nil {
		return err
	}
	return tx.ensurePublisher(changeID)
}
