package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"colony.example/colony/internal/run"
)

// These are what a transition writes besides its own runs.

func saveBesideRuns(ctx context.Context, tx *sql.Tx, current Current, next Next) error {
	change := current.Change
	for _, artifact := range next.Artifacts {
		if err := saveArtifact(ctx, tx, current.Run.ID, artifact); err != nil {
			return err
		}
	}
	for _, n := range next.Notices {
		_, err := tx.ExecContext(ctx, `INSERT INTO notice (change_id, key, body, react_to, inline, reaction, sent_ms) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT DO NOTHING`, change.ID, n.Key, blob(n.Body), n.ReactTo, n.Inline, n.Reaction, sql.NullInt64{Int64: nowMillis(), Valid: n.Private})
		if err == nil && n.Reaction == run.Declined { // whoever sent an errand is not on GitHub to read it
			_, err = tx.ExecContext(ctx, `UPDATE errand SET failure = $1 WHERE key = $2`, blob(n.Body), n.Key)
		}
		if err != nil {
			return err
		}
	}
	for _, memory := range next.Memories {
		if err := remember(ctx, tx, change.Repo.ID, memory); err != nil {
			return err
		}
	}
	if next.Forget != 0 {
		if _, err := tx.ExecContext(ctx, `UPDATE memory SET forgotten = TRUE WHERE repository_id = $1 AND id = $2`, change.Repo.ID, next.Forget); err != nil {
			return err
		}
	}
	if next.MaxOpenPRs != 0 {
		if _, err := tx.ExecContext(ctx, `UPDATE repository SET max_open_prs = $1 WHERE id = $2`, next.MaxOpenPRs, change.Repo.ID); err != nil {
			return err
		}
	}
	if next.Labelling != nil {
		if _, err := tx.ExecContext(ctx, `UPDATE change SET labelling = $1 WHERE id = $2`, asJSON(next.Labelling), change.ID); err != nil {
			return err
		}
	}
	if next.Errand != nil {
		if err := addErrand(ctx, tx, change.Repo.ID, *next.Errand); err != nil {
			return err
		}
	}
	if next.Pull == nil {
		return nil
	}
	pull := *next.Pull
	if pull.Number != change.Number && pull.Origin == 0 { // its build is the run that this transition has added
		id, err := scanOne[int64](tx.QueryRowContext(ctx, `SELECT max(id) FROM run WHERE change_id = $1`, change.ID))
		if err != nil {
			return err
		}
		pull.Origin, pull.Account = id, cmp.Or(pull.Account, id)
	}
	if pull.Number != change.Number { // a build's, which a person may have held while it was being delivered
		if earlier, err := loadPull(ctx, tx, change.Repo.ID, pull.Number); err != nil {
			return err
		} else if earlier != nil && earlier.Hold != "" {
			pull.Hold = earlier.Hold
		}
	}
	return savePull(ctx, tx, change.Repo.ID, pull, next.LookAt)
}

func (s *Store) saveRelations(ctx context.Context, tx *sql.Tx, current Current, next Next) error {
	change := current.Change
	for _, links := range next.Links {
		if err := link(ctx, tx, change.ID, links); err != nil {
			return err
		}
	}
	for _, child := range next.Children {
		if err := s.adopt(ctx, tx, change, child); err != nil {
			return err
		}
	}
	for _, move := range next.Moves {
		if move.Reach != nil && len(next.Children) > 0 { // the epic was stopped while they were being filed
			if err := s.reach(ctx, tx, change, move); err != nil {
				return err
			}
		}
	}
	if next.Excuse {
		_, err := tx.ExecContext(ctx, `UPDATE dependency SET resolution = 'excused' WHERE change_id = $1 AND resolution = 'dropped'`, change.ID)
		if err := errors.Join(err, recheckBlockers(ctx, tx, change.ID)); err != nil {
			return err
		}
	}
	if before, after := current.Pull, next.Pull; before != nil && after != nil && after.Origin != 0 && after.Outcome != before.Outcome {
		issueID, err := scanOne[int64](tx.QueryRowContext(ctx, `SELECT change_id FROM run WHERE id = $1`, after.Origin))
		if err == nil {
			err = recheck(ctx, tx, issueID)
		}
		if err != nil {
			return err
		}
	}
	if next.Resolution != "" {
		return s.resolve(ctx, tx, change.ID, next.Resolution)
	}
	return nil
}

// spread is what one move means for other changes.
func (s *Store) spread(ctx context.Context, tx *sql.Tx, change run.Change, before run.Run, move run.Move) error {
	after := move.Run
	if move.Reach != nil {
		if err := s.reach(ctx, tx, change, move); err != nil {
			return err
		}
	}
	if !after.Flow.UsesBacklog() {
		return nil
	}
	if after.ID == 0 || before.State.Ended() { // a new attempt at a blocker that was dropped
		if err := recheck(ctx, tx, change.ID); err != nil {
			return err
		}
	}
	if after.State == run.Cancelled { // unless another run is to follow, the change waits for nothing now
		_, err := tx.ExecContext(ctx, `
			DELETE FROM dependency WHERE change_id = $1 AND resolution <> 'landed'
			AND NOT EXISTS (SELECT 1 FROM run WHERE change_id = $1 AND state = 'queued' AND flow IN ($2, $3))`, change.ID, run.BuildFlow, run.EpicFlow)
		if err != nil {
			return err
		}
	}
	if after.ID == 0 || after.State != before.State {
		return s.showProgress(ctx, tx, change.ID)
	}
	return nil
}
