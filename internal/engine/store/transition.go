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
	Opened       *pr.State    // by that run, if the change is an issue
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
	Events      []InboxEvent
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
	return s.writeAndAdmit(ctx, func(tx *txn) { tx.transition(fence.claim(tx), decide) })
}

// writeAndAdmit ends a transaction by starting whatever it has made ready, or made room for.
func (s *Store) writeAndAdmit(ctx context.Context, do func(*txn)) error {
	return s.write(ctx, func(tx *txn) {
		do(tx)
		tx.admitBuilds()
	})
}

// transition is one change's part of a transition. It calls itself for the other changes that this bears on.
func (tx *txn) transition(changeID int64, decide func(Current) Next) {
	current := tx.touchChange(changeID)
	if tx.err != nil { // decide is never shown what was only partly read
		return
	}
	next := decide(current)
	for _, move := range next.Moves {
		tx.apply(current, move, next.Took)
	}
	tx.saveRecords(current, next)
	tx.saveRelations(current, next)
	if slices.ContainsFunc(next.Moves, func(m run.Move) bool { return m.Run.State.Ended() }) {
		tx.startNext(changeID)
	}
	tx.recordOutcome(current, next)
	tx.syncBacklog(current.Change)
	tx.ensurePublisher(changeID)
}

// moveRuns makes a move on each run that meets a condition and does not refuse.
func (tx *txn) moveRuns(command func(run.Run) (run.Move, error), condition string, id int64) {
	for _, found := range tx.findRuns(condition, id) {
		r := tx.loadRun(found.Run.ID) // an earlier move may have reached it
		if tx.err != nil {
			return
		}
		if move, refusal := command(r); refusal == nil {
			tx.move(found.changeID, move)
		}
	}
}

// move is a transition that is already decided. Even with no moves, it brings a change's place in the backlog
// and its status up to date.
func (tx *txn) move(changeID int64, moves ...run.Move) {
	tx.transition(changeID, func(Current) Next { return Next{Moves: moves} })
}

// touchChange gives the change a new version, and reads how it stands.
func (tx *txn) touchChange(changeID int64) (c Current) {
	tx.scan(fields{asJSON(&c.Labelling)},
		`UPDATE change SET version = version + 1 WHERE id = $1 RETURNING labelling`, changeID)
	c.Change = tx.loadChange(changeID)
	c.Pull, c.Run = tx.loadPull(c.Change.Repo.ID, c.Change.Number), tx.latestRun(changeID)
	if c.Epic = tx.owningEpic(c); c.Run == nil {
		return c
	}
	c.Queue = list(tx, runFields, runQuery+`change_id = $1 AND state = 'queued' ORDER BY id`, changeID)
	c.Spent, c.Opened = tx.spent(*c.Run), tx.openedBy(c.Change, *c.Run)
	if c.Run.State == run.Backlogged {
		c.Wait = tx.waitOf(c.Change)
	}
	tx.scan(fields{asMillis(&c.Announced), &c.Pruned, &c.RunsLastHour}, `
		SELECT CASE WHEN shown_stops = stops THEN shown_ms ELSE 0 END, pruned,
			(SELECT count(*) FROM run WHERE change_id = $1 AND created_ms > $2) FROM run WHERE id = $3`,
		changeID, millisAgo(time.Hour), c.Run.ID)
	return c
}

func (tx *txn) apply(current Current, move run.Move, took time.Duration) {
	after := move.Run
	before := after // for a run that is new or was queued, and so has no job
	if current.Run != nil && current.Run.ID == after.ID {
		before = *current.Run
	}
	runID := tx.saveRun(current.Change, after)
	tx.list(current.Change.Number, runID, after)
	tx.addAuditEvent(runID, before.Phase, move, took)
	tx.propagate(current.Change, before, move)
	// A move that leaves the run where it was, such as a new budget, does not disturb its job.
	if before.State != after.State || before.Streak != after.Streak || !before.NotBefore.Equal(after.NotBefore) {
		tx.cancelPhase(runID)
	}
	if after.State.Scheduled() && one[bool](tx, `SELECT job_id IS NULL FROM run WHERE id = $1`, runID) {
		tx.schedule(runID, after.Flow)
	}
}

func (tx *txn) addAuditEvent(runID int64, during run.Phase, move run.Move, took time.Duration) {
	tx.exec(`
		INSERT INTO event (run_id, at_ms, event, actor, phase, duration_ms, state, reason)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		runID, nowMillis(), move.Event, move.Actor, during, took.Milliseconds(), move.Run.State, blob(move.Run.Reason))
}

// startNext follows the end of a run: the next in the queue starts, or else a pull request is reconciled.
func (tx *txn) startNext(changeID int64) {
	switch c := tx.touchChange(changeID); {
	case c.Active() != nil:
	case len(c.Queue) > 0:
		tx.apply(c, c.Queue[0].Begin(), 0)
	case c.Pull != nil && (c.Pull.Followed() || c.Pull.ReviewOwed):
		tx.savePull(c.Change.Repo.ID, *c.Pull, time.Now())
	}
}
