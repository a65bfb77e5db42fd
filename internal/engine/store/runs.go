package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
)

// Conditions on a run.
const (
	// unfinished can be answered by an index.
	unfinished = `state IN ('queued', 'backlogged', 'running', 'waiting', 'paused', 'blocked')`
	onHold     = `shelved AND ` + unfinished
	overBudget = `state = 'blocked' AND cause = 'over-budget'`
	// inBatch takes the batch's ID as $1.
	inBatch = `batch_id = $1 AND batch_id <> 0`
	// inRepo takes a repository's ID as $1, or zero for any. It suits other tables too.
	inRepo = `CAST($1 AS BIGINT) IN (0, repository_id)`
)

const (
	runColumns = `id, flow, request, policy, work, state, phase, cause, reason, step, stops, failures, waits,
		not_before_ms`
	runQuery = `SELECT ` + runColumns + ` FROM run WHERE `
)

func runFields(r *run.Run) fields {
	return fields{&r.ID, &r.Flow, asJSON(&r.Request), asJSON(&r.Policy), asJSON(&r.Work), &r.State, &r.Phase, &r.Cause,
		&r.Reason, &r.Step, &r.Stops, &r.Streak.Failures, &r.Streak.Waits, asMillis(&r.NotBefore)}
}

func (q *reader) loadRun(id int64) run.Run {
	return get(q, runFields, runQuery+`id = $1`, id)
}

// latestRun is a change's active run, or else the last that ended. It is nil before the first.
func (q *reader) latestRun(changeID int64) *run.Run {
	return find(q, runFields, runQuery+`change_id = $1 AND state <> 'queued'
		ORDER BY state IN ('done', 'cancelled'), id DESC LIMIT 1`, changeID)
}

type foundRun struct {
	Run      run.Run
	changeID int64
}

// findRuns lists the runs that meet a condition, in which $1 is id, oldest first.
func (q *reader) findRuns(condition string, id int64) []foundRun {
	into := func(f *foundRun) fields { return append(runFields(&f.Run), &f.changeID) }
	return list(q, into, `SELECT `+runColumns+`, change_id FROM run WHERE `+condition+` ORDER BY id`, id)
}

// ErrNoRun is the error for an ID that no run has.
var ErrNoRun = errors.New("there is no such run")

// Run returns a run by its ID.
func (s *Store) Run(ctx context.Context, id int64) (run.Run, error) {
	q := s.read(ctx)
	return q.loadRun(id), q.Err()
}

// saveRun inserts a run that has no ID yet, or updates one that has, and returns the ID.
func (tx *txn) saveRun(change run.Change, r run.Run) int64 {
	values := []any{asJSON(&r.Policy), asJSON(&r.Work), r.State, r.Phase, r.Cause, blob(r.Reason),
		r.Step, r.Stops, r.Streak.Failures, r.Streak.Waits, asMillis(&r.NotBefore),
		asJSON(&r.Request), r.Request.Account, r.Request.Batch, r.Request.OnHold, nowMillis()}
	if r.ID == 0 {
		return one[int64](tx, `
			INSERT INTO run (policy, work, state, phase, cause, reason, step, stops, failures, waits, not_before_ms,
				request, account_id, batch_id, shelved, updated_ms, created_ms, change_id, flow, repository_id, source)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $16, $17, $18, $19, $20)
			RETURNING id`, append(values, change.ID, r.Flow, change.Repo.ID, tx.sourceOf(change, r))...)
	}
	tx.exec(`
		UPDATE run SET policy = $1, work = $2, state = $3, phase = $4, cause = $5, reason = $6,
			step = $7, stops = $8, failures = $9, waits = $10, not_before_ms = $11,
			request = $12, account_id = $13, batch_id = $14, shelved = $15, updated_ms = $16, doing = ''
		WHERE id = $17`, append(values, r.ID)...)
	return r.ID
}

// sourceOf is a new run's own, or else that of the last on its change, or of the build that opened its pull request.
func (tx *txn) sourceOf(change run.Change, r run.Run) run.Source {
	source := r.Source()
	if source != "" ||
		tx.lookup(fields{&source}, `SELECT source FROM run WHERE change_id = $1 ORDER BY id DESC LIMIT 1`, change.ID) {
		return source
	}
	if pull := tx.loadPull(change.Repo.ID, change.Number); pull != nil {
		tx.lookup(fields{&source}, `SELECT source FROM run WHERE id = $1`, pull.Origin)
	}
	return cmp.Or(source, run.FromPeople)
}

// Series lists the latest builds that have stopped and that a run follows, oldest first.
func (s *Store) Series(ctx context.Context, repoID int64, r run.Run) ([]run.Run, error) {
	among, id := `repository_id = $2`, repoID
	if r.Request.PartOf != "" {
		among, id = `account_id = $2`, r.Request.Account
	} else if r.Request.Local == nil {
		among, id = `batch_id = $2 AND batch_id <> 0`, r.Request.Batch
	}
	q := s.read(ctx)
	stopped := list(q, runFields, runQuery+among+` AND repository_id + 0 = $1 AND state IN ('done', 'blocked')
		ORDER BY updated_ms DESC LIMIT 100`, repoID, id)
	slices.Reverse(stopped)
	return collect.Filter(stopped, r.Follows), q.Err()
}

func (q *reader) loadChange(id int64) run.Change {
	return get(q, changeFields, `
		SELECT c.id, c.number, r.id, r.installation_id, r.owner, r.name
		FROM change c JOIN repository r ON r.id = c.repository_id WHERE c.id = $1`, id)
}

func changeFields(c *run.Change) fields {
	return append(fields{&c.ID, &c.Number}, repoFields(&c.Repo)...)
}

// LatestRun returns the active run on an issue or pull request, or else the last that ended, or nil.
func (s *Store) LatestRun(ctx context.Context, repoID int64, number int) (*run.Run, error) {
	q := s.read(ctx)
	return q.latestRunOn(repoID, number), q.Err()
}

func (q *reader) latestRunOn(repoID int64, number int) *run.Run {
	var changeID int64
	if !q.lookup(fields{&changeID}, `SELECT id FROM change WHERE repository_id = $1 AND number = $2`, repoID, number) {
		return nil
	}
	return q.latestRun(changeID)
}
