package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// epicOf returns the epic whose budget an account is, or nil.
func epicOf(ctx context.Context, q querier, account int64) (*run.Run, error) {
	epic, err := scanRun(q.QueryRowContext(ctx, `SELECT `+runColumns+` FROM run WHERE id = $1 AND flow = $2`, account, run.EpicFlow))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return &epic, err
}

func epicOver(ctx context.Context, q querier, c Current) (*run.Run, error) {
	switch {
	case c.Pull != nil && c.Active() != nil:
		return epicOf(ctx, q, c.Run.Request.Account)
	case c.Pull != nil:
		return epicOf(ctx, q, c.Pull.Account)
	}
	epics, err := findRuns(ctx, q, `flow = 'split' AND state NOT IN ('queued', 'done', 'cancelled')
		AND change_id IN (SELECT change_id FROM dependency WHERE blocker_id = $1 AND source = 'epic')`, c.Change.ID)
	if len(epics) == 0 {
		return nil, err
	}
	return &epics[0].Run, err
}

// adopt puts a sub-issue's build in the backlog, and has the epic wait for it.
func (s *Store) adopt(ctx context.Context, tx *sql.Tx, epic run.Change, child run.Child) error {
	childID, err := ensureChange(ctx, tx, run.Ref{Repo: epic.Repo, Number: child.Request.Number})
	if err != nil {
		return err
	}
	siblings := backlog.Links{Source: backlog.OnGitHub} // where they are filed too, and a person may undo them
	for _, number := range child.Blockers {
		siblings.Blockers = append(siblings.Blockers, run.Ref{Repo: epic.Repo, Number: number})
	}
	if err := addDependency(ctx, tx, epic.ID, childID, backlog.AsPart, true); err != nil {
		return err
	}
	return s.commit(ctx, tx, childID, func(c Current) Next {
		move := run.Enqueue(run.BuildFlow, child.Request)
		switch active := c.Active(); { // a person may have got to the issue first
		case active != nil && active.Flow == run.BuildFlow:
			move = active.Join(child.Request.Account)
		case active != nil:
			move = move.Behind()
		}
		return Next{Moves: []run.Move{move}, Links: []backlog.Links{siblings}}
	})
}

// reach passes an epic's move on to its runs, and has their pull requests looked at in the light of it.
func (s *Store) reach(ctx context.Context, tx *sql.Tx, epic run.Change, move run.Move) error {
	if err := s.moveRuns(ctx, tx, move.Reach, `account_id = $1 AND state NOT IN ('done', 'cancelled')`, move.Run.ID); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `UPDATE pull SET look_ms = $1 WHERE repository_id = $2 AND followed AND own`, nowMillis(), epic.Repo.ID)
	return err
}

// showProgress has the epic that a change is part of published again.
func (s *Store) showProgress(ctx context.Context, tx *sql.Tx, changeID int64) error {
	epics, err := list(ctx, tx, scanOne[int64], `
		UPDATE change SET version = version + 1
		WHERE id IN (SELECT change_id FROM dependency WHERE blocker_id = $1 AND source = $2) RETURNING id`, changeID, backlog.AsPart)
	for _, epicID := range epics {
		err = errors.Join(err, s.ensurePublisher(ctx, tx, epicID))
	}
	return err
}

// Progress says how each of an epic's parts stands.
func (s *Store) Progress(ctx context.Context, epic run.Change, r run.Run) ([]backlog.PartProgress, error) {
	if len(r.Parts()) == 0 {
		return nil, nil
	}
	all, err := blockers(ctx, s.reads, epic.ID)
	if err != nil {
		return nil, err
	}
	parts := make([]backlog.PartProgress, len(r.Parts()))
	for i, part := range r.Parts() {
		if parts[i].Part = part; part.Number == 0 {
			continue
		}
		if at := slices.IndexFunc(all, func(b backlog.Blocker) bool { return b.Repo.ID == epic.Repo.ID && b.Number == part.Number }); at >= 0 {
			parts[i].Resolution = all[at].Resolution
		}
		if parts[i].Run, err = s.LatestRun(ctx, epic.Repo.ID, part.Number); err != nil {
			return nil, err
		}
	}
	return parts, nil
}
