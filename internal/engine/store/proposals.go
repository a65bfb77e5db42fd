package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
)

// StartLoop stores a proposal loop for AdvanceLoops to drive. A repository has one at a time.
func (s *Store) StartLoop(ctx context.Context, repo run.Repo, b backlog.Batch) (int64, error) {
	b.Kind, b.RepoID = backlog.Loop, repo.ID
	return writeFor(ctx, s, func(tx *txn) int64 {
		if slices.ContainsFunc(tx.openBatches(), func(o openBatch) bool { return o.Kind == b.Kind && o.RepoID == repo.ID }) {
			tx.fail(fault.Refusal(repo.String() + " has a loop that has not ended; --resume-loop follows it"))
		}
		tx.saveRepo(repo)
		return tx.saveBatch(rand.Text(), b)
	})
}

// LatestLoop returns a repository's latest loop, or a refusal if it has had none.
func (s *Store) LatestLoop(ctx context.Context, repo run.Repo) (backlog.Batch, error) {
	q := s.read(ctx)
	loop := find(q, batchFields, batchQuery+`kind = $1 AND repository_id = $2 ORDER BY id DESC LIMIT 1`,
		backlog.Loop, repo.ID)
	if loop == nil {
		return backlog.Batch{}, cmp.Or(q.Err(),
			error(fault.Refusal(repo.String()+" has had no loop: `colony auto` starts one")))
	}
	return *loop, q.Err()
}

// ReopenLoop stores a loop's new limits, and goes on with the runs that were stopped with it.
func (s *Store) ReopenLoop(ctx context.Context, b backlog.Batch, actor string) error {
	return s.writeAndAdmit(ctx, func(tx *txn) {
		tx.exec(`UPDATE batch SET ended = '', max_cost = $2, max_rounds = $3, deadline_ms = $4, on_checkout = $5
			WHERE id = $1`, b.ID, b.MaxCost, b.MaxRounds, asMillis(&b.Deadline), asJSON(&b.Local))
		tx.moveRuns(func(r run.Run) (run.Move, error) {
			if r.State == run.Paused && b.Local == nil {
				return run.Move{}, fault.Refusal("On a server only a person pauses a run.")
			}
			return r.Release(b.ID, b.Local).Run.CarryOn(actor).InTurn(), nil
		}, inBatch+` AND (state = 'paused' OR `+overBudget+`)`, b.ID)
	})
}

// AdvanceLoops ends the batches that have reached a limit, and gives each loop whose round is over its next.
func (s *Store) AdvanceLoops(ctx context.Context) error {
	due := func(b openBatch) bool { return !b.busy || b.Over(b.busy, time.Now()) != "" }
	if q := s.read(ctx); !slices.ContainsFunc(q.openBatches(), due) || q.Err() != nil {
		return q.Err()
	}
	return s.write(ctx, func(tx *txn) {
		tx.endBatches()
		for _, b := range tx.openBatches() {
			if !b.busy && b.Kind == backlog.Loop {
				tx.nextRound(b.Batch)
			}
		}
	})
}

func (tx *txn) nextRound(b backlog.Batch) {
	if fruitless := tx.findRuns(inBatch+` AND flow = 'propose' AND cause <> 'proposed'`, b.ID); len(fruitless) > 0 {
		tx.endBatch(b, backlog.OutOfIdeas) // asking again would only cost more
		return
	}
	request := run.Request{Via: "colony auto", Batch: b.ID, Consent: b.Consent, Local: b.Local}
	if request.Base = request.Checkout().Home; tx.propose(b.RepoID, request) {
		tx.exec(`UPDATE batch SET rounds = rounds + 1 WHERE id = $1`, b.ID)
	}
}

// ProposeIfDue starts a proposal if its schedule has come round since it last
// did. It passes that turn up while an earlier proposal waits for approval.
func (s *Store) ProposeIfDue(ctx context.Context, repoID int64, next func(time.Time) time.Time) error {
	return s.write(ctx, func(tx *txn) {
		var last time.Time
		var presence run.Presence
		tx.scan(fields{asMillis(&last), &presence}, `SELECT scheduled_ms, presence FROM repository WHERE id = $1`, repoID)
		if presence != run.Installed || (!last.IsZero() && next(last.UTC()).After(time.Now())) {
			return
		}
		tx.exec(`UPDATE repository SET scheduled_ms = $1 WHERE id = $2`, nowMillis(), repoID)
		const waiting = `
			SELECT EXISTS (SELECT 1 FROM run WHERE state = 'blocked' AND cause = 'unendorsed' AND ` + inRepo + `)
			    OR EXISTS (SELECT 1 FROM errand WHERE repository_id = $1 AND ` + pendingRequest + `)`
		if !last.IsZero() && !one[bool](tx, waiting, repoID) {
			tx.propose(repoID, run.Request{Via: "propose.schedule"})
		}
	})
}

// propose starts a run on the repository as a whole, unless one is at work there.
func (tx *txn) propose(repoID int64, request run.Request) (started bool) {
	request.At = time.Now()
	tx.transition(tx.changeNumbered(repoID, run.WholeRepository), func(c Current) (next Next) {
		if active := c.Active(); active != nil && active.State != run.Blocked {
			return next
		} else if active != nil {
			superseded, _ := active.Cancel("", active.Reason) // a blocked run can always be cancelled
			next.Moves = []run.Move{superseded}
		}
		started, next.Moves = true, append(next.Moves, run.Start(run.ProposeFlow, request))
		return next
	})
	return started
}
