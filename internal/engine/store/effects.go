package store

import (
	"cmp"
	"database/sql"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// These are what a transition writes besides its own runs.

func (tx *txn) saveRecords(current Current, next Next) {
	change := current.Change
	for _, artifact := range next.Artifacts {
		tx.saveArtifact(current.Run.ID, artifact)
	}
	for _, n := range next.Notices {
		sent := sql.NullInt64{Int64: nowMillis(), Valid: n.Private}
		tx.exec(`INSERT INTO notice (change_id, key, body, react_to, inline, reaction, sent_ms, number, thread)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`,
			change.ID, n.Key, blob(n.Body), n.ReactTo, n.Inline, n.Reaction, sent, n.Number, n.Thread)
		if n.Reaction == run.Declined { // whoever sent an external request is not on GitHub to read it
			tx.failRequest(n.Key, n.Body)
		}
	}
	tx.addToInbox(next.Events...)
	for _, memory := range next.Memories {
		tx.remember(change.Repo.ID, memory)
	}
	if next.Forget != 0 {
		tx.forget(change.Repo.ID, next.Forget)
	}
	if next.MaxOpenPRs != 0 {
		tx.exec(`UPDATE repository SET max_open_prs = $1 WHERE id = $2`, next.MaxOpenPRs, change.Repo.ID)
	}
	if next.Labelling != nil {
		tx.exec(`UPDATE change SET labelling = $1 WHERE id = $2`, asJSON(next.Labelling), change.ID)
	}
	if next.External != nil {
		tx.addRequest(change.Repo.ID, *next.External)
	}
	if next.Pull == nil {
		return
	}
	pull := *next.Pull
	if pull.Number != change.Number {
		tx.completeOpened(change, &pull)
	}
	tx.savePull(change.Repo.ID, pull, next.ReconcileAt)
}

// completeOpened fills in what an issue's build cannot know about the pull request that it has opened.
func (tx *txn) completeOpened(issue run.Change, pull *pr.State) {
	if pull.Origin == 0 { // its build is the run that this transition has added
		pull.Origin = one[int64](tx, `SELECT max(id) FROM run WHERE change_id = $1`, issue.ID)
		pull.Account = cmp.Or(pull.Account, pull.Origin)
	}
	// A person may have held it while it was being delivered.
	if earlier := tx.loadPull(issue.Repo.ID, pull.Number); earlier != nil {
		pull.Hold = cmp.Or(earlier.Hold, pull.Hold)
	}
}

func (tx *txn) saveRelations(current Current, next Next) {
	change := current.Change
	for _, links := range next.Links {
		tx.link(change.ID, links)
	}
	for _, child := range next.Children {
		tx.adopt(change, child)
	}
	for _, move := range next.Moves {
		if move.Reach != nil && len(next.Children) > 0 { // the epic was stopped while they were being filed
			tx.applyToChildren(change, move)
		}
	}
	if next.Excuse {
		tx.exec(`UPDATE dependency SET resolution = 'excused' WHERE change_id = $1 AND resolution = 'dropped'`, change.ID)
		tx.recheckBlockers(change.ID)
	}
	before, after := current.Pull, next.Pull
	if before != nil && after != nil && after.Origin != 0 && after.Outcome != before.Outcome {
		tx.forEach(func(issue int64) {
			tx.recheck(issue)
			tx.move(issue) // for its status comment
		}, `SELECT change_id FROM run WHERE id = $1`, after.Origin)
	}
	if next.Resolution != "" {
		tx.resolve(change.ID, next.Resolution)
	}
}

// propagate does what one move means for other changes.
func (tx *txn) propagate(change run.Change, before run.Run, move run.Move) {
	after := move.Run
	if move.Reach != nil {
		tx.applyToChildren(change, move)
	}
	if !after.Flow.UsesBacklog() {
		return
	}
	if after.ID == 0 || before.State.Ended() { // a new attempt at a blocker that was dropped
		tx.recheck(change.ID)
	}
	if after.State == run.Cancelled { // unless another run is to follow, the change waits for nothing now
		tx.exec(`
			DELETE FROM dependency WHERE change_id = $1 AND resolution <> 'landed'
			AND NOT EXISTS (SELECT 1 FROM run WHERE change_id = $1 AND state = 'queued' AND flow IN ($2, $3))`,
			change.ID, run.BuildFlow, run.EpicFlow)
	}
	if after.ID == 0 || after.State != before.State {
		tx.republishEpic(change.ID)
	}
}
