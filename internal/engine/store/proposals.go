package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"slices"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// StartLoop stores a proposal loop for TendLoops to drive. A repository has one at a time.
func (s *Store) StartLoop(ctx context.Context, repo run.Repo, b backlog.Batch) (id int64, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		open, err := openBatches(ctx, tx)
		if slices.ContainsFunc(open, func(other openBatch) bool { return other.Kind == backlog.Loop && other.RepoID == repo.ID }) {
			return run.Refusal(repo.String() + " has a loop that has not ended; --resume-loop follows it")
		}
		if err = errors.Join(err, saveRepo(ctx, tx, repo)); err != nil {
			return err
		}
		b.Kind, b.RepoID = backlog.Loop, repo.ID
		id, err = saveBatch(ctx, tx, rand.Text(), b)
		return err
	})
	return id, err
}

// LatestLoop returns a repository's latest loop, or a refusal if that has come to its end.
func (s *Store) LatestLoop(ctx context.Context, repo run.Repo) (int64, error) {
	id, err := scanOne[int64](s.reads.QueryRowContext(ctx, `
		SELECT id FROM batch WHERE id = (SELECT max(id) FROM batch WHERE kind = $1 AND repository_id = $2) AND ended IN ('', $3)`, backlog.Loop, repo.ID, backlog.Interrupted))
	if errors.Is(err, sql.ErrNoRows) {
		return 0, run.Refusal(repo.String() + " has no unfinished loop to resume")
	}
	return id, err
}

// ResumeLoop reopens that loop, with its totals and its deadline as they were.
func (s *Store) ResumeLoop(ctx context.Context, repo run.Repo) (int64, error) {
	id, err := s.LatestLoop(ctx, repo)
	if err != nil {
		return 0, err
	}
	return id, s.exec(ctx, `UPDATE batch SET ended = '' WHERE id = $1 AND ended = $2`, id, backlog.Interrupted)
}

// TendLoops ends the batches that have reached a limit, and gives each loop whose round is over its next.
func (s *Store) TendLoops(ctx context.Context) error {
	due := func(b openBatch) bool { return !b.busy || b.Over(b.busy, time.Now()) != "" }
	if open, err := openBatches(ctx, s.reads); err != nil || !slices.ContainsFunc(open, due) {
		return err
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := s.endBatches(ctx, tx); err != nil {
			return err
		}
		open, err := openBatches(ctx, tx)
		for _, b := range open {
			if !b.busy && b.Kind == backlog.Loop {
				err = errors.Join(err, s.nextRound(ctx, tx, b.Batch))
			}
		}
		return err
	})
}

func (s *Store) nextRound(ctx context.Context, tx *sql.Tx, b backlog.Batch) error {
	fruitless, err := findRuns(ctx, tx, `batch_id = $1 AND batch_id <> 0 AND flow = 'propose' AND cause <> 'proposed'`, b.ID)
	if err != nil {
		return err
	}
	if len(fruitless) > 0 { // asking again would only cost more
		return s.endBatch(ctx, tx, b, backlog.OutOfIdeas)
	}
	started, err := s.propose(ctx, tx, b.RepoID, run.Request{Via: "colony auto", Batch: b.ID, Consent: b.Consent})
	if err != nil || !started {
		return err
	}
	_, err = tx.ExecContext(ctx, `UPDATE batch SET rounds = rounds + 1 WHERE id = $1`, b.ID)
	return err
}

// ProposeIfDue starts a proposal if its schedule has come round since it last
// did. It passes that turn up while an earlier proposal waits for approval.
func (s *Store) ProposeIfDue(ctx context.Context, repoID int64, next func(time.Time) time.Time) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		var last time.Time
		var presence run.Presence
		err := tx.QueryRowContext(ctx, `SELECT scheduled_ms, presence FROM repository WHERE id = $1`, repoID).Scan(asMillis(&last), &presence)
		if err != nil || presence != run.Installed || (!last.IsZero() && next(last.UTC()).After(time.Now())) {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE repository SET scheduled_ms = $1 WHERE id = $2`, nowMillis(), repoID); err != nil || last.IsZero() {
			return err
		}
		waiting, err := scanOne[bool](tx.QueryRowContext(ctx, `
			SELECT EXISTS (SELECT 1 FROM run WHERE state = 'blocked' AND cause = 'unendorsed' AND `+inRepo+`)
			    OR EXISTS (SELECT 1 FROM errand WHERE repository_id = $1 AND `+pendingErrand+`)`, repoID))
		if err == nil && !waiting {
			_, err = s.propose(ctx, tx, repoID, run.Request{Via: "propose.schedule"})
		}
		return err
	})
}

// propose starts a run on the repository as a whole, unless one is at work there.
func (s *Store) propose(ctx context.Context, tx *sql.Tx, repoID int64, request run.Request) (started bool, err error) {
	changeID, err := changeNumbered(ctx, tx, repoID, run.WholeRepository)
	if err != nil {
		return false, err
	}
	request.At = time.Now()
	err = s.commit(ctx, tx, changeID, func(c Current) (next Next) {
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
