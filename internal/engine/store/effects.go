package store

import (
	"cmp"
	"database/sql"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// These are what a transition writes besides its own runs.

func (tx *txn) saveRecords(current Current, next Next) error {
	change := current.Change
	for _, artifact := range next.Artifacts {
		tx.saveArtifact(current.Run.ID, artifact)
	}
	for _, n := range next.Notices {
		sent := sql.NullInt64{Int64: nowMillis(), Valid: n.Private}
		tx.exec(`INSERT INTO notice (change_id, key, body, react_to, inline, reaction, sent_ms)
			VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
			change.ID, n.Key, blob(n.Body), n.ReactTo, n.Inline, n.Reaction, sent)
		if n.Reaction == run.Declined { // whoever sent an external request is not on GitHub to read it
			tx.failRequest(n.Key, n.Body)
		}
	}
	for _, memory := range next.Memories {
		if err := tx.remember(change.Repo.ID, memory); err != nil {
			return err
		}
	}
	if next.Forget != 0 {
		tx.exec(`UPDATE memory SET forgotten = TRUE WHERE repository_id = $1 AND id = $2`, change.Repo.ID, next.Forget)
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
		return nil
	}
	pull := *next.Pull
	if pull.Number != change.Number {
		if err := tx.completeOpened(change, &pull); err != nil {
			return err
		}
	}
	tx.savePull(change.Repo.ID, pull, next.ReconcileAt)
	return nil
}

// completeOpened fills in what an issue's build cannot know about the pull request that it has opened.
func (tx *txn) completeOpened(issue run.Change, pull *pr.State) error {
	if pull.Origin == 0 { // its build is the run that this transition has added
		if err := scan(tx, fields{&pull.Origin}, `SELECT max(id) FROM run WHERE change_id = $1`, issue.ID); err != nil {
			return err
		}
		pull.Account = cmp.Or(pull.Account, pull.Origin)
	}
	earlier, err := tx.loadPull(issue.Repo.ID, pull.Number)
	if earlier != nil { // a person may have held it while it was being delivered
		pull.Hold = cmp.Or(earlier.Hold, pull.Hold)
	}
	return err
}

func (tx *txn) saveRelations(current Current, next Next) error {
	change := current.Change
	for _, links := range next.Links {
		if err := tx.link(change.ID, links); err != nil {
			return err
		}
	}
	for _, child := range next.Children {
		if err := tx.adopt(change, child); err != nil {
			return err
		}
	}
	for _, move := range next.Moves {
		if move.Reach != nil && len(next.Children) > 0 { // the epic was stopped while they were being filed
			if err := tx.applyToChildren(change, move); err != nil {
				return err
			}
		}
	}
	if next.Excuse {
		tx.exec(`UPDATE dependency SET resolution = 'excused' WHERE change_id = $1 AND resolution = 'dropped'`, change.ID)
		if err := tx.recheckBlockers(change.ID); err != nil {
			return err
		}
	}
	before, after := current.Pull, next.Pull
	if before != nil && after != nil && after.Origin != 0 && after.Outcome != before.Outcome {
		if err := tx.forEach(tx.recheck, `SELECT change_id FROM run WHERE id = $1`, after.Origin); err != nil {
			return err
		}
	}
	if next.Resolution != "" {
		return tx.resolve(change.ID, next.Resolution)
	}
	return nil
}

// propagate does what one move means for other changes.
func (tx *txn) propagate(change run.Change, before run.Run, move run.Move) error {
	after := move.Run
	if move.Reach != nil {
		if err := tx.applyToChildren(change, move); err != nil {
			return err
		}
	}
	if !after.Flow.UsesBacklog() {
		return nil
	}
	if after.ID == 0 || before.State.Ended() { // a new attempt at a blocker that was dropped
		if err := tx.recheck(change.ID); err != nil {
			return err
		}
	}
	if after.State == run.Cancelled { // unless another run is to follow, the change waits for nothing now
		tx.exec(`
			DELETE FROM dependency WHERE change_id = $1 AND resolution <> 'landed'
			AND NOT EXISTS (SELECT 1 FROM run WHERE change_id = $1 AND state = 'queued' AND flow IN ($2, $3))`,
			change.ID, run.BuildFlow, run.EpicFlow)
	}
	if after.ID == 0 || after.State != before.State {
		return tx.republishEpic(change.ID)
	}
	return nil
}
