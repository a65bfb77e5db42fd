package store

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// StartLoop stores a proposal loop for AdvanceLoops to drive. A repository has one at a time.
func (s *Store) StartLoop(ctx context.Context, repo run.Repo, b backlog.Batch) (int64, error) {
	b.Kind, b.RepoID = backlog.Loop, repo.ID
	return writeFor(ctx, s, func(tx *txn) (int64, error) {
		open, err := tx.openBatches()
		if err != nil {
			return 0, err
		}
		if slices.ContainsFunc(open, func(other openBatch) bool { return other.Kind == b.Kind && other.RepoID == repo.ID }) {
			return 0, run.Refusal(repo.String() + " has a loop that has not ended; --resume-loop follows it")
		}
		tx.saveRepo(repo)
		return tx.saveBatch(rand.Text(), b)
	})
}

// LatestLoop returns a repository's latest loop, or a refusal if that has come to its end.
func (s *Store) LatestLoop(ctx context.Context, repo run.Repo) (int64, error) {
	id, err := one[int64](s.read(ctx), `
		SELECT id FROM batch WHERE id = (SELECT max(id) FROM batch WHERE kind = $1 AND repository_id = $2)
		AND ended IN ('', $3)`, backlog.Loop, repo.ID, backlog.Interrupted)
	return id, noRowMeans(run.Refusal(repo.String()+" has no unfinished loop to resume"), err)
}

// ResumeLoop reopens that loop, with its totals and its deadline as they were.
func (s *Store) ResumeLoop(ctx context.Context, repo run.Repo) (int64, error) {
	id, err := s.LatestLoop(ctx, repo)
	if err != nil {
		return 0, err
	}
	return id, s.exec(ctx, `UPDATE batch SET ended = '' WHERE id = $1 AND ended = $2`, id, backlog.Interrupted)
}

// AdvanceLoops ends the batches that have reached a limit, and gives each loop whose round is over its next.
func (s *Store) AdvanceLoops(ctx context.Context) error {
	due := func(b openBatch) bool { return !b.busy || b.Over(b.busy, time.Now()) != "" }
	if open, err := s.read(ctx).openBatches(); err != nil || !slices.ContainsFunc(open, due) {
		return err
	}
	return s.write(ctx, func(tx *txn) error {
		if err := tx.endBatches(); err != nil {
			return err
		}
		open, err := tx.openBatches()
		for _, b := range open {
			if !b.busy && b.Kind == backlog.Loop {
				err = errors.Join(err, tx.nextRound(b.Batch))
			}
		}
		return err
	})
}

func (tx *txn) nextRound(b backlog.Batch) error {
	fruitless, err := tx.findRuns(inBatch+` AND flow = 'propose' AND cause <> 'proposed'`, b.ID)
	if err != nil {
		return err
	}
	if len(fruitless) > 0 { // asking again would only cost more
		return tx.endBatch(b, backlog.OutOfIdeas)
	}
	started, err := tx.propose(b.RepoID, run.Request{Via: "colony auto", Batch: b.ID, Consent: b.Consent})
	if started {
		tx.exec(`UPDATE batch SET rounds = rounds + 1 WHERE id = $1`, b.ID)
	}
	return err
}

// ProposeIfDue starts a proposal if its schedule has come round since it last
// did. It passes that turn up while an earlier proposal waits for approval.
func (s *Store) ProposeIfDue(ctx context.Context, repoID int64, next func(time.Time) time.Time) error {
	return s.write(ctx, func(tx *txn) error {
		var last time.Time
		var presence run.Presence
		err := scan(tx, fields{asMillis(&last), &presence}, `SELECT scheduled_ms, presence FROM repository WHERE id = $1`,
			repoID)
		if err != nil || presence != run.Installed || (!last.IsZero() && next(last.UTC()).After(time.Now())) {
			return err
		}
		tx.exec(`UPDATE repository SET scheduled_ms = $1 WHERE id = $2`, nowMillis(), repoID)
		if last.IsZero() {
			return nil
		}
		waiting, err := one[bool](tx, `
			SELECT EXISTS (SELECT 1 FROM run WHERE state = 'blocked' AND cause = 'unendorsed' AND `+inRepo+`)
			    OR EXISTS (SELECT 1 FROM errand WHERE repository_id = $1 AND `+pendingRequest+`)`, repoID)
		if err == nil && !waiting {
			_, err = tx.propose(repoID, run.Request{Via: "propose.schedule"})
		}
		return err
	})
}

// propose starts a run on the repository as a whole, unless one is at work there.
func (tx *txn) propose(repoID int64, request run.Request) (started bool, err error) {
	changeID, err := tx.changeNumbered(repoID, run.WholeRepository)
	if err != nil {
		return false, err
	}
	request.At = time.Now()
	err = tx.transition(changeID, func(c Current) (next Next) {
		if active := c.Active(); active != nil && active.State != run.Blocked {
			return next
		} else if active != nil {
			superseded, _ := active.Cancel("", active.Reason) // a blocked run can always be cancelled
			next.Moves = []run.Move{superseded}
		}
		started, next.Moves = true, append(next.Moves, run.Start(run.ProposeFlow, request))
		return next
	})
	return started, err
}
