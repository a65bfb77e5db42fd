package store

import (
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// syncBacklog brings a change's place in the backlog into line with its run and its blockers.
func (tx *txn) syncBacklog(change run.Change) {
	tx.exec(`DELETE FROM backlog WHERE change_id = $1`, change.ID)
	r := tx.latestRun(change.ID)
	if r == nil || !r.Work.InBacklog {
		return
	}
	all := tx.blockers(change.ID)
	ready := len(having(backlog.Unresolved, all)) == 0 && !r.Request.OnHold
	switch move, moved := r.Reconsider(having(backlog.Dropped, published(all)), change.Repo); {
	case moved:
		tx.move(change.ID, move)
	case r.State != run.Backlogged || !ready:
	case r.Flow == run.EpicFlow: // it opens no pull request, so it need not wait for a turn
		tx.move(change.ID, r.Admit())
	default:
		tx.exec(`INSERT INTO backlog (change_id, run_id, repository_id, priority) VALUES ($1, $2, $3, $4)`,
			change.ID, r.ID, change.Repo.ID, r.Request.Priority)
	}
}

// paced is true of a repository whose reviewers have enough to do. A build under way counts as the
// pull request that it will be. Adding 0 keeps the planner from walking all of the repository's runs.
const paced = `max_open_prs <=
	(SELECT count(*) FROM pull WHERE pull.repository_id = repository.id AND followed AND own) +
	(SELECT count(*) FROM run WHERE job_id IS NOT NULL AND flow = 'build' AND phase <> 'learn'
	 AND run.repository_id + 0 = repository.id)`

// admitBuilds starts ready builds while there is room.
// Repositories take turns; within one, priority and then age decide.
func (tx *txn) admitBuilds() {
	tx.endBatches()
	var repoID, runID int64
	for tx.lookup(fields{&repoID, &runID}, `
			SELECT id, (SELECT run_id FROM backlog WHERE repository_id = repository.id ORDER BY priority, run_id LIMIT 1) AS head
			FROM repository
			WHERE EXISTS (SELECT 1 FROM backlog WHERE repository_id = repository.id) AND NOT (`+paced+`)
			  AND (SELECT count(*) FROM run WHERE job_id IS NOT NULL AND flow = 'build' AND state = 'running')
			    < (SELECT sum(workers) FROM node)
			ORDER BY turn, head LIMIT 1`) {
		if tx.loadRun(runID).Request.Checkout().Stacked && one[bool](tx,
			`SELECT EXISTS (SELECT 1 FROM run WHERE job_id IS NOT NULL AND flow = 'build' AND phase <> 'learn')`) {
			return // a checkout has no other repository to take the turn
		}
		tx.exec(`UPDATE repository SET turn = (SELECT max(turn) + 1 FROM repository) WHERE id = $1`, repoID)
		tx.moveRuns(tx.admit, `id = $1`, runID)
	}
}

// admit also moves a stacked build that has begun onto those that were delivered while it was stopped.
func (tx *txn) admit(r run.Run) (run.Move, error) {
	move := r.Admit()
	if here := r.Request.Checkout(); here.Stacked && r.Prepared() {
		since := tx.findRuns(`id IN (SELECT run_id FROM event WHERE event = 'deliver finished'
			AND id > (SELECT max(id) FROM event WHERE run_id = $1 AND event = 'prepare finished'))`, r.ID)
		if slices.ContainsFunc(since, func(f foundRun) bool { return r.Follows(f.Run) && f.Run.Work.Delivered }) {
			move = move.Onto(here.Home)
		}
	}
	return move, nil
}

func (q *reader) waitOf(change run.Change) (w backlog.Wait) {
	all := q.blockers(change.ID)
	w.Blockers, w.Published = having(backlog.Unresolved, all), having(backlog.Unresolved, published(all))
	q.scan(fields{&w.MaxOpenPRs, &w.Paced}, `SELECT max_open_prs, `+paced+` FROM repository WHERE id = $1`, change.Repo.ID)
	return w
}
