package store

import (
	"context"
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// epicOf returns the epic whose budget an account is, or nil.
func (q *reader) epicOf(account int64) *run.Run {
	return find(q, runFields, runQuery+`id = $1 AND flow = $2`, account, run.EpicFlow)
}

func (q *reader) owningEpic(c Current) *run.Run {
	switch {
	case c.Pull != nil && c.Active() != nil:
		return q.epicOf(c.Run.Request.Account)
	case c.Pull != nil:
		return q.epicOf(c.Pull.Account)
	}
	epics := q.findRuns(`flow = 'split' AND state NOT IN ('queued', 'done', 'cancelled')
		AND change_id IN (SELECT change_id FROM dependency WHERE blocker_id = $1 AND source = 'epic')`, c.Change.ID)
	if len(epics) == 0 {
		return nil
	}
	return &epics[0].Run
}

// adopt puts a sub-issue's build in the backlog, and has the epic wait for it.
func (tx *txn) adopt(epic run.Change, child run.Child) {
	childID := tx.ensureChange(run.Ref{Repo: epic.Repo, Number: child.Request.Number})
	siblings := backlog.Links{Source: backlog.OnGitHub} // where they are filed too, and a person may undo them
	for _, number := range child.Blockers {
		siblings.Blockers = append(siblings.Blockers, run.Ref{Repo: epic.Repo, Number: number})
	}
	tx.addDependency(epic.ID, childID, backlog.AsPart, true)
	tx.transition(childID, func(c Current) Next {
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

// applyToChildren passes an epic's move on to its runs, and has their pull requests reconciled.
func (tx *txn) applyToChildren(epic run.Change, move run.Move) {
	tx.moveRuns(move.Reach, `account_id = $1 AND state NOT IN ('done', 'cancelled')`, move.Run.ID)
	tx.exec(`UPDATE pull SET look_ms = $1 WHERE repository_id = $2 AND followed AND own`, nowMillis(), epic.Repo.ID)
}

// republishEpic has the epic that a change is part of published again.
func (tx *txn) republishEpic(changeID int64) {
	tx.forEach(tx.ensurePublisher, `
		UPDATE change SET version = version + 1
		WHERE id IN (SELECT change_id FROM dependency WHERE blocker_id = $1 AND source = $2) RETURNING id`,
		changeID, backlog.AsPart)
}

// Progress says how each of an epic's parts stands.
func (s *Store) Progress(ctx context.Context, epic run.Change, r run.Run) ([]backlog.PartProgress, error) {
	q := s.read(ctx)
	return q.progress(epic, r), q.Err()
}

func (q *reader) progress(epic run.Change, r run.Run) []backlog.PartProgress {
	if len(r.Parts()) == 0 {
		return nil
	}
	all, parts := q.blockers(epic.ID), make([]backlog.PartProgress, len(r.Parts()))
	for i, part := range r.Parts() {
		if parts[i].Part = part; part.Number == 0 {
			continue
		}
		isPart := func(b backlog.Blocker) bool { return b.Repo.ID == epic.Repo.ID && b.Number == part.Number }
		if at := slices.IndexFunc(all, isPart); at >= 0 {
			parts[i].Resolution = all[at].Resolution
		}
		parts[i].Run = q.latestRunOn(epic.Repo.ID, part.Number)
	}
	return parts
}
