package store

import (
	"context"
	"slices"
	"time"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

// Current is a change as it stands inside a transition.
type Current struct {
	Change       run.Change
	Run          *run.Run     // the active one, or else the last that ended, or nil
	Spent        money.Amount // towards that run's cap
	Announced    time.Time    // since when GitHub shows why that run has stopped; zero if it does not
	Pruned       bool         // retention has removed that run's commits
	Queue        []run.Run
	Epic         *run.Run     // that the issue is part of, or whose budget the pull request draws on
	Wait         backlog.Wait // if that run is in the backlog
	Pull         *pr.State    // if the change is a pull request that Colony remembers
	Labelling    backlog.Labelling
	RunsLastHour int
}

// Active is the run that has not ended, or nil.
func (c Current) Active() *run.Run {
	if c.Run == nil || c.Run.State.Ended() {
		return nil
	}
	return c.Run
}

// Next is everything that one transition writes.
type Next struct {
	Moves       []run.Move        // in order: an old run ends before a new one starts
	Took        time.Duration     // the phase that has just ended
	Artifacts   []record.Artifact // of the current run
	Notices     []run.Notice
	Memories    []run.Memory
	Forget      int64     // a lesson's ID
	Pull        *pr.State // the change's own, or the one that its build has opened
	ReconcileAt time.Time // when to reconcile that pull request, unless that is sooner already

	Links      []backlog.Links    // a cycle fails the transition with a *backlog.CycleError
	Excuse     bool               // the change's dropped blockers, and recheck its open ones
	Resolution backlog.Resolution // of the change, for what waits for it
	Children   []run.Child
	Labelling  *backlog.Labelling
	External   *backlog.ExternalRequest
	MaxOpenPRs int // as the repository's settings now say; zero if they were not read
}

// Transition claims the fence, asks decide what follows, and commits all of it
// with the runs' audit events and the jobs that come next, or else nothing.
// decide runs inside the transaction, so it must do no I/O.
func (s *Store) Transition(ctx context.Context, fence Fence, decide func(Current) Next) error {
	return s.writeAndAdmit(ctx, func(tx *txn) error {
		changeID, err := fence.claim(tx)
		if err != nil {
			return err
		}
		return tx.transition(changeID, decide)
	})
}

// writeAndAdmit ends a transaction by starting whatever it has made ready, or made room for.
func (s *Store) writeAndAdmit(ctx context.Context, do func(*txn) error) error {
	return s.write(ctx, func(tx *txn) error {
		if err := do(tx); err != nil {
			return err
		}
		return tx.admitBuilds()
	})
}

// transition is one change's part of a transition. It calls itself for the other changes that this bears on.
func (tx *txn) transition(changeID int64, decide func(Current) Next) error {
	current, err := tx.touchChange(changeID)
	if err != nil {
		return err
	}
	next := decide(current)
	for _, move := range next.Moves {
		if err := tx.apply(current, move, next.Took); err != nil {
			return err
		}
	}
	if err := tx.saveRecords(current, next); err != nil {
		return err
	}
	if err := tx.saveRelations(current, next); err != nil {
		return err
	}
	if slices.ContainsFunc(next.Moves, func(m run.Move) bool { return m.Run.State.Ended() }) {
		if err := tx.startNext(changeID); err != nil {
			return err
		}
	}
	if err := tx.recordOutcome(current, next); err != nil {
		return err
	}
	if err := tx.syncBacklog(current.Change); err != nil {
		return err
	}
	return tx.ensurePublisher(changeID)
}

func only(move run.Move) func(Current) Next {
	return func(Current) Next { return Next{Moves: []run.Move{move}} }
}

// moveRuns makes a move on each run that meets a condition and does not refuse.
func (tx *txn) moveRuns(command func(run.Run) (run.Move, error), condition string, id int64) error {
	runs, err := tx.findRuns(condition, id)
	if err != nil {
		return err
	}
	for _, found := range runs {
		r, err := tx.loadRun(found.ID) // an earlier move may have reached it
		if err != nil {
			return err
		}
		if move, refusal := command(r); refusal == nil {
			if err := tx.transition(found.changeID, only(move)); err != nil {
				return err
			}
		}
	}
	return nil
}

// refresh is a transition that moves nothing, after which a change's place in the backlog and its status are current.
func (tx *txn) refresh(changeID int64) error {
	return tx.transition(changeID, func(Current) Next { return Next{} })
}

// touchChange gives the change a new version, and reads how it stands.
func (tx *txn) touchChange(changeID int64) (c Current, err error) {
	err = scan(tx, fields{asJSON(&c.Labelling)},
		`UPDATE change SET version = version + 1 WHERE id = $1 RETURNING labelling`, changeID)
	if err != nil {
		return c, err
	}
	if c.Change, err = tx.loadChange(changeID); err != nil {
		return c, err
	}
	if c.Pull, err = tx.loadPull(c.Change.Repo.ID, c.Change.Number); err != nil {
		return c, err
	}
	if c.Run, err = tx.latestRun(changeID); err != nil {
		return c, err
	}
	if c.Epic, err = tx.owningEpic(c); err != nil || c.Run == nil {
		return c, err
	}
	if c.Queue, err = tx.queuedRuns(changeID); err != nil {
		return c, err
	}
	if c.Spent, err = tx.spent(*c.Run); err != nil {
		return c, err
	}
	if c.Run.State == run.Backlogged {
		if c.Wait, err = tx.waitOf(c.Change); err != nil {
			return c, err
		}
	}
	err = scan(tx, fields{asMillis(&c.Announced), &c.Pruned, &c.RunsLastHour}, `
		SELECT CASE WHEN shown_stops = stops THEN shown_ms ELSE 0 END, pruned,
			(SELECT count(*) FROM run WHERE change_id = $1 AND created_ms > $2) FROM run WHERE id = $3`,
		changeID, millisAgo(time.Hour), c.Run.ID)
	return c, err
}

func (tx *txn) apply(current Current, move run.Move, took time.Duration) error {
	after := move.Run
	before := after // for a run that is new or was queued, and so has no job
	if current.Run != nil && current.Run.ID == after.ID {
		before = *current.Run
	}
	runID, err := tx.saveRun(current.Change, after)
	if err != nil {
		return err
	}
	tx.addAuditEvent(runID, before.Phase, move, took)
	if err := tx.propagate(current.Change, before, move); err != nil {
		return err
	}

	// A move that leaves the run where it was, such as a new budget, does not disturb its job.
	if before.State != after.State || before.Streak != after.Streak || !before.NotBefore.Equal(after.NotBefore) {
		if err := tx.cancelPhase(runID); err != nil {
			return err
		}
	}
	jobless, err := one[bool](tx, `SELECT job_id IS NULL FROM run WHERE id = $1`, runID)
	if err != nil || !jobless || !after.State.Scheduled() {
		return err
	}
	return tx.schedule(runID, after.Flow)
}

func (tx *txn) addAuditEvent(runID int64, during run.Phase, move run.Move, took time.Duration) {
	tx.exec(`
		INSERT INTO event (run_id, at_ms, event, actor, phase, duration_ms, state, reason)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		runID, nowMillis(), move.Event, move.Actor, during, took.Milliseconds(), move.Run.State, blob(move.Run.Reason))
}

// startNext follows the end of a run: the next in the queue starts, or else a pull request is reconciled.
func (tx *txn) startNext(changeID int64) error {
	c, err := tx.touchChange(changeID)
	switch {
	case err != nil || c.Active() != nil:
		return err
	case len(c.Queue) > 0:
		return tx.apply(c, c.Queue[0].Begin(), 0)
	case c.Pull != nil && c.Pull.Followed():
		tx.savePull(c.Change.Repo.ID, *c.Pull, time.Now())
	}
	return nil
}
