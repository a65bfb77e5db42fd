package store

import (
	"context"
	"database/sql"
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
	Moves     []run.Move        // in order: an old run ends before a new one starts
	Took      time.Duration     // the phase that has just ended
	Artifacts []record.Artifact // of the current run
	Notices   []run.Notice
	Memories  []run.Memory
	Forget    int64     // a lesson's ID
	Pull      *pr.State // the change's own, or the one that its build has opened
	LookAt    time.Time // when to look at that pull request, unless that is sooner already

	Links      []backlog.Links    // a cycle fails the transition with a *run.CycleError
	Excuse     bool               // the change's dropped blockers, and look again at its open ones
	Resolution backlog.Resolution // of the change, for what waits for it
	Children   []run.Child
	Labelling  *backlog.Labelling
	Errand     *backlog.ExternalRequest
	MaxOpenPRs int // as the repository's settings now say; zero if they were not read
}

// Transition claims the fence, asks decide what follows, and commits all of it
// with the runs' audit events and the jobs that come next, or else nothing.
// decide runs inside the transaction, so it must do no I/O.
func (s *Store) Transition(ctx context.Context, fence Fence, decide func(Current) Next) error {
	return s.writeAndAdmit(ctx, func(tx *sql.Tx) error {
		changeID, err := fence(ctx, tx)
		if err != nil {
			return err
		}
		return s.commit(ctx, tx, changeID, decide)
	})
}

// writeAndAdmit ends a transaction by starting whatever it has made ready, or made room for.
func (s *Store) writeAndAdmit(ctx context.Context, do func(*sql.Tx) error) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		if err := do(tx); err != nil {
			return err
		}
		return s.admitBuilds(ctx, tx)
	})
}

// commit is one change's part of a transition. It calls itself for the other changes that this bears on.
func (s *Store) commit(ctx context.Context, tx *sql.Tx, changeID int64, decide func(Current) Next) error {
	current, err := touchChange(ctx, tx, changeID)
	if err != nil {
		return err
	}
	next := decide(current)
	for _, move := range next.Moves {
		if err := s.apply(ctx, tx, current, move, next.Took); err != nil {
			return err
		}
	}
	if err := saveBesideRuns(ctx, tx, current, next); err != nil {
		return err
	}
	if err := s.saveRelations(ctx, tx, current, next); err != nil {
		return err
	}
	if slices.ContainsFunc(next.Moves, func(m run.Move) bool { return m.Run.State.Ended() }) {
		if err := s.handOver(ctx, tx, changeID); err != nil {
			return err
		}
	}
	if err := recordOutcome(ctx, tx, current, next); err != nil {
		return err
	}
	if err := s.lineUp(ctx, tx, current.Change); err != nil {
		return err
	}
	return s.ensurePublisher(ctx, tx, changeID)
}

func making(move run.Move) func(Current) Next {
	return func(Current) Next { return Next{Moves: []run.Move{move}} }
}

// moveRuns makes a move on each run that meets a condition and does not refuse.
func (s *Store) moveRuns(ctx context.Context, tx *sql.Tx, command func(run.Run) (run.Move, error), condition string, id int64) error {
	runs, err := findRuns(ctx, tx, condition, id)
	if err != nil {
		return err
	}
	for _, found := range runs {
		r, err := loadRun(ctx, tx, found.ID) // an earlier move may have reached it
		if err != nil {
			return err
		}
		if move, refusal := command(r); refusal == nil {
			if err := s.commit(ctx, tx, found.changeID, making(move)); err != nil {
				return err
			}
		}
	}
	return nil
}

func surely(move func(run.Run) run.Move) func(run.Run) (run.Move, error) {
	return func(r run.Run) (run.Move, error) { return move(r), nil }
}

// touchChange gives the change a new version, and reads how it stands.
func touchChange(ctx context.Context, tx *sql.Tx, changeID int64) (c Current, err error) {
	err = tx.QueryRowContext(ctx, `UPDATE change SET version = version + 1 WHERE id = $1 RETURNING labelling`, changeID).Scan(asJSON(&c.Labelling))
	if err != nil {
		return c, err
	}
	if c.Change, err = loadChange(ctx, tx, changeID); err != nil {
		return c, err
	}
	if c.Pull, err = loadPull(ctx, tx, c.Change.Repo.ID, c.Change.Number); err != nil {
		return c, err
	}
	if c.Run, err = latestRun(ctx, tx, changeID); err != nil {
		return c, err
	}
	if c.Epic, err = epicOver(ctx, tx, c); err != nil || c.Run == nil {
		return c, err
	}
	if c.Queue, err = queuedRuns(ctx, tx, changeID); err != nil {
		return c, err
	}
	if c.Spent, err = spent(ctx, tx, *c.Run); err != nil {
		return c, err
	}
	if c.Run.State == run.Backlogged {
		if c.Wait, err = waitOf(ctx, tx, c.Change); err != nil {
			return c, err
		}
	}
	err = tx.QueryRowContext(ctx, `
		SELECT CASE WHEN shown_stops = stops THEN shown_ms ELSE 0 END, pruned,
			(SELECT count(*) FROM run WHERE change_id = $1 AND created_ms > $2) FROM run WHERE id = $3`,
		changeID, time.Now().Add(-time.Hour).UnixMilli(), c.Run.ID).Scan(asMillis(&c.Announced), &c.Pruned, &c.RunsLastHour)
	return c, err
}

func (s *Store) apply(ctx context.Context, tx *sql.Tx, current Current, move run.Move, took time.Duration) error {
	after := move.Run
	before := after // for a run that is new or was queued, and so has no job
	if current.Run != nil && current.Run.ID == after.ID {
		before = *current.Run
	}
	runID, err := saveRun(ctx, tx, current.Change, after)
	if err != nil {
		return err
	}
	if err := addEvent(ctx, tx, runID, before.Phase, move, took); err != nil {
		return err
	}

	if err := s.spread(ctx, tx, current.Change, before, move); err != nil {
		return err
	}

	// A move that leaves the run where it was, such as a new budget, does not disturb its job.
	if before.State != after.State || before.Streak != after.Streak || !before.NotBefore.Equal(after.NotBefore) {
		if err := s.evict(ctx, tx, runID); err != nil {
			return err
		}
	}
	jobless, err := scanOne[bool](tx.QueryRowContext(ctx, `SELECT job_id IS NULL FROM run WHERE id = $1`, runID))
	if err != nil || !jobless || !after.State.Scheduled() {
		return err
	}
	return s.schedule(ctx, tx, runID, after.Flow)
}

func addEvent(ctx context.Context, tx *sql.Tx, runID int64, during run.Phase, move run.Move, took time.Duration) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO event (run_id, at_ms, event, actor, phase, duration_ms, state, reason) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		runID, nowMillis(), move.Event, move.Actor, during, took.Milliseconds(), move.Run.State, blob(move.Run.Reason))
	return err
}

// handOver follows the end of a run: the next in the queue starts, or else a pull request is looked at again.
func (s *Store) handOver(ctx context.Context, tx *sql.Tx, changeID int64) error {
	c, err := touchChange(ctx, tx, changeID)
	switch {
	case err != nil || c.Active() != nil:
		return err
	case len(c.Queue) > 0:
		return s.apply(ctx, tx, c, c.Queue[0].Begin(), 0)
	case c.Pull != nil && c.Pull.Followed():
		return savePull(ctx, tx, c.Change.Repo.ID, *c.Pull, time.Now())
	}
	return nil
}
