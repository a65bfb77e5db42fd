package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
)

// ErrandNumber stands for the issue in a letter about an errand, which may have none yet.
const ErrandNumber = -1

// AddRequests stores errands for intake to carry out, passing over any that it has seen before.
func (s *Store) AddRequests(ctx context.Context, repo run.Repo, errands ...backlog.ExternalRequest) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		err := saveRepo(ctx, tx, repo)
		for _, errand := range errands {
			err = errors.Join(err, addErrand(ctx, tx, repo.ID, errand))
		}
		return err
	})
}

func addErrand(ctx context.Context, tx *sql.Tx, repoID int64, e backlog.ExternalRequest) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO errand (key, repository_id, request, batch_id, shelved, created_ms) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
		e.Key, repoID, asJSON(&e), e.Batch, e.OnHold, nowMillis())
	if err != nil {
		return err
	}
	return post(ctx, tx, InboxEvent{Key: e.Key, RepoID: repoID, Number: ErrandNumber})
}

// Trace is an errand, and what has come of it.
type Trace struct {
	Errand  backlog.ExternalRequest
	Added   time.Time
	Repo    run.Repo
	Number  int          // of its issue, once there is one
	Failure string       // why there will be no build
	Run     *run.Run     // the latest on that issue
	Spent   money.Amount // towards that run's cap
}

const traceQuery = `
	SELECT e.request, e.created_ms, r.id, r.installation_id, r.owner, r.name, e.number, e.failure
	FROM errand e JOIN repository r ON r.id = e.repository_id WHERE `

// pendingErrand is a condition on an errand that intake has yet to finish with.
const pendingErrand = `number = 0 AND length(failure) = 0`

func scanTrace(row scanner) (t Trace, err error) {
	err = row.Scan(asJSON(&t.Errand), asMillis(&t.Added), &t.Repo.ID, &t.Repo.Installation, &t.Repo.Owner, &t.Repo.Name, &t.Number, &t.Failure)
	return t, err
}

// Trace follows the errand with a key. It is nil if there is none.
func (s *Store) Trace(ctx context.Context, key string) (*Trace, error) {
	t, err := scanTrace(s.reads.QueryRowContext(ctx, traceQuery+`e.key = $1`, key))
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil || t.Number == 0 {
		return &t, err
	}
	if t.Run, err = s.LatestRun(ctx, t.Repo.ID, t.Number); err == nil && t.Run != nil {
		t.Spent, err = spent(ctx, s.reads, *t.Run)
	}
	return &t, err
}

// OpenRequests lists those that have not become a run: yet, or because they failed in the last day. Zero is any repository.
func (s *Store) OpenRequests(ctx context.Context, repoID int64) ([]Trace, error) {
	return list(ctx, s.reads, scanTrace, traceQuery+inRepo+` AND (`+pendingErrand+` OR length(failure) > 0 AND created_ms > $2) ORDER BY e.id`,
		repoID, time.Now().AddDate(0, 0, -1).UnixMilli())
}

// ByRequest is the fence of an errand's letter, once the errand has an issue.
func ByRequest(letter InboxEvent, issue run.Ref) Fence {
	return func(ctx context.Context, tx *sql.Tx) (int64, error) {
		if _, err := tx.ExecContext(ctx, `UPDATE errand SET number = $1 WHERE key = $2`, issue.Number, letter.Key); err != nil {
			return 0, err
		}
		letter.Number = issue.Number
		return ByEvent(letter, issue.Repo)(ctx, tx)
	}
}

// FailRequest gives up on an errand's letter.
func (s *Store) FailRequest(ctx context.Context, letter InboxEvent, why string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE errand SET failure = $1 WHERE key = $2`, blob(why), letter.Key); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE inbox SET handled_ms = $1 WHERE id = $2`, nowMillis(), letter.ID)
		return err
	})
}

// Clear withdraws what waits for `colony queue start`, in one repository or, for zero, in all. It returns how much that was.
func (s *Store) Clear(ctx context.Context, repoID int64) (cleared int, err error) {
	err = s.write(ctx, func(tx *sql.Tx) error {
		keys, err := list(ctx, tx, scanOne[string],
			`DELETE FROM errand WHERE shelved AND number = 0 AND `+inRepo+` RETURNING key`, repoID)
		for _, key := range keys {
			_, failed := tx.ExecContext(ctx, `UPDATE inbox SET handled_ms = $1 WHERE key = $2`, nowMillis(), key)
			err = errors.Join(err, failed)
		}
		cleared = len(keys)
		return errors.Join(err, s.moveRuns(ctx, tx, func(r run.Run) (run.Move, error) {
			cleared++
			return r.Cancel("", "The queue was cleared.")
		}, shelved+` AND `+inRepo, repoID))
	})
	return cleared, err
}

// shelved is a condition on a run.
const shelved = `shelved AND ` + unfinished
