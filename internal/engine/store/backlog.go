package store

import (
	"context"
	"database/sql"
	"errors"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// lineUp brings a change's place in the backlog into line with its run and its blockers.
func (s *Store) lineUp(ctx context.Context, tx *sql.Tx, change run.Change) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM backlog WHERE change_id = $1`, change.ID); err != nil {
		return err
	}
	r, err := latestRun(ctx, tx, change.ID)
	if err != nil || r == nil || !r.Work.InBacklog {
		return err
	}
	all, err := blockers(ctx, tx, change.ID)
	if err != nil {
		return err
	}
	if move, moved := r.Reconsider(having(backlog.Dropped, published(all)), change.Repo); moved {
		return s.commit(ctx, tx, change.ID, making(move))
	}
	switch ready := len(having(backlog.Unresolved, all)) == 0 && !r.Request.OnHold; {
	case r.State != run.Backlogged || !ready:
		return nil
	case r.Flow == run.EpicFlow: // it opens no pull request, so it need not wait for a turn
		return s.commit(ctx, tx, change.ID, making(r.Admit()))
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO backlog (change_id, run_id, repository_id, priority) VALUES ($1, $2, $3, $4)`,
		change.ID, r.ID, change.Repo.ID, r.Request.Priority)
	return err
}

// paced is true of a repository whose reviewers have enough to do. A build under way counts as the
// pull request that it will be. Adding 0 keeps the planner from walking all of the repository's runs.
const paced = `max_open_prs <=
	(SELECT count(*) FROM pull WHERE pull.repository_id = repository.id AND followed AND own) +
	(SELECT count(*) FROM run WHERE job_id IS NOT NULL AND flow = 'build' AND phase <> 'learn'
	 AND run.repository_id + 0 = repository.id)`

// admitBuilds starts ready builds while there is room. Repositories take turns; within one, priority and then age decide.
func (s *Store) admitBuilds(ctx context.Context, tx *sql.Tx) error {
	if err := s.endBatches(ctx, tx); err != nil {
		return err
	}
	for {
		var repoID, runID int64
		err := tx.QueryRowContext(ctx, `
			SELECT id, (SELECT run_id FROM backlog WHERE repository_id = repository.id ORDER BY priority, run_id LIMIT 1) AS head
			FROM repository
			WHERE EXISTS (SELECT 1 FROM backlog WHERE repository_id = repository.id) AND NOT (`+paced+`)
			  AND (SELECT count(*) FROM run WHERE job_id IS NOT NULL AND flow = 'build' AND state = 'running') < (SELECT sum(workers) FROM node)
			ORDER BY turn, head LIMIT 1`).Scan(&repoID, &runID)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE repository SET turn = (SELECT max(turn) + 1 FROM repository) WHERE id = $1`, repoID); err != nil {
			return err
		}
		if err := s.moveRuns(ctx, tx, surely(run.Run.Admit), `id = $1`, runID); err != nil {
			return err
		}
	}
}

func waitOf(ctx context.Context, q querier, change run.Change) (w backlog.Wait, err error) {
	all, err := blockers(ctx, q, change.ID)
	if err != nil {
		return w, err
	}
	w.Blockers, w.Published = having(backlog.Unresolved, all), having(backlog.Unresolved, published(all))
	err = q.QueryRowContext(ctx, `SELECT max_open_prs, `+paced+` FROM repository WHERE id = $1`, change.Repo.ID).Scan(&w.MaxOpenPRs, &w.Paced)
	return w, err
}

// Entry is one run in a listing.
type Entry struct {
	Change run.Change
	Run    run.Run
	Wait   backlog.Wait
}

// Unfinished lists the runs that have not ended, in one repository or, for zero, in all.
func (s *Store) Unfinished(ctx context.Context, repoID int64) ([]Entry, error) {
	return s.entries(ctx, unfinished+` AND `+inRepo, repoID)
}

// unfinished is a condition on a run that an index can answer.
const unfinished = `state IN ('queued', 'backlogged', 'running', 'waiting', 'paused', 'blocked')`

// inRepo is a condition on a run or an errand, for which $1 is a repository's ID or zero.
const inRepo = `CAST($1 AS BIGINT) IN (0, repository_id)`

func (s *Store) entries(ctx context.Context, condition string, id int64) ([]Entry, error) {
	runs, err := findRuns(ctx, s.reads, condition, id)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(runs))
	for i, found := range runs {
		e := &entries[i]
		e.Run = found.Run
		if e.Change, err = loadChange(ctx, s.reads, found.changeID); err == nil && e.Run.State == run.Backlogged {
			e.Wait, err = waitOf(ctx, s.reads, e.Change)
		}
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}
