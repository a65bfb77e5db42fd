package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"colony.example/colony/internal/run"
)

// Recover takes over from the servers that are gone: River would leave their
// jobs "running" for hours. A dead job is replaced, never reset, so that the fence tells the two apart.
func (s *Store) Recover(ctx context.Context) error {
	return s.writeAndAdmit(ctx, func(tx *sql.Tx) error {
		// Nobody will read these responses now, so their estimates stand.
		if err := closeEntries(ctx, tx, `node_id NOT IN (SELECT id FROM node)`); err != nil {
			return fmt.Errorf("closing the ledger's open entries: %w", err)
		}
		if err := s.forOrphans(ctx, tx, "change", "publish_job_id", s.replacePublisher); err != nil {
			return fmt.Errorf("replacing interrupted publishers: %w", err)
		}
		if err := s.forOrphans(ctx, tx, "run", "job_id", s.restartPhase); err != nil {
			return fmt.Errorf("restarting interrupted runs: %w", err)
		}
		return nil
	})
}

// forOrphans visits each row of a table whose job was being worked by a server that is gone.
func (s *Store) forOrphans(ctx context.Context, tx *sql.Tx, table, jobColumn string, visit func(context.Context, *sql.Tx, int64) error) error {
	scanName := func(row scanner) (string, error) {
		id, err := scanOne[int64](row)
		return nodeName(id), err
	}
	living, err := list(ctx, tx, scanName, `SELECT id FROM node`)
	if err != nil {
		return err
	}
	owners, err := list(ctx, tx, scanPair, fmt.Sprintf(
		`SELECT id, %[2]s FROM %[1]s WHERE %[2]s IN (SELECT id FROM river_job WHERE state = 'running')`, table, jobColumn))
	if err != nil {
		return err
	}
	for _, owner := range owners {
		job, err := s.jobs.JobGetTx(ctx, tx, owner[1])
		if err == nil && !slices.Contains(living, job.AttemptedBy[len(job.AttemptedBy)-1]) {
			err = visit(ctx, tx, owner[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func scanPair(row scanner) (pair [2]int64, err error) {
	err = row.Scan(&pair[0], &pair[1])
	return pair, err
}

func (s *Store) restartPhase(ctx context.Context, tx *sql.Tx, runID int64) error {
	took, err := s.timeBeforeCrash(ctx, tx, runID)
	if err != nil {
		return err
	}
	changeID, err := scanOne[int64](tx.QueryRowContext(ctx, `SELECT change_id FROM run WHERE id = $1`, runID))
	if err = errors.Join(err, s.evict(ctx, tx, runID)); err != nil {
		return err
	}
	return s.commit(ctx, tx, changeID, func(c Current) Next { return Next{Moves: []run.Move{c.Run.Crash()}, Took: took} })
}

func (s *Store) replacePublisher(ctx context.Context, tx *sql.Tx, changeID int64) error {
	if err := s.dismissPublisher(ctx, tx, changeID); err != nil {
		return err
	}
	return s.ensurePublisher(ctx, tx, changeID)
}

// dismissPublisher also forgets what it has shown. It may have written more than it recorded, so its successor looks afresh.
func (s *Store) dismissPublisher(ctx context.Context, tx *sql.Tx, changeID int64) error {
	jobID, err := scanOne[int64](tx.QueryRowContext(ctx, `SELECT publish_job_id FROM change WHERE id = $1`, changeID))
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE change SET publish_job_id = NULL, shown = '{}' WHERE id = $1`, changeID); err != nil {
		return err
	}
	return s.cancelJob(ctx, tx, jobID)
}

// RecheckBlockers has intake ask after everything that is still waited for, in case the news of its end was missed.
func (s *Store) RecheckBlockers(ctx context.Context) error {
	return s.write(ctx, func(tx *sql.Tx) error { return recheckBlockers(ctx, tx, 0) })
}
