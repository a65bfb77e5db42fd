package store

import (
	"context"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
)

// ExternalNumber stands for the issue in an event about an external request, which may have none yet.
const ExternalNumber = -1

// AddRequests stores requests for intake to carry out, passing over any that it has seen before.
func (s *Store) AddRequests(ctx context.Context, repo run.Repo, requests ...backlog.ExternalRequest) error {
	return s.write(ctx, func(tx *txn) {
		tx.saveRepo(repo)
		for _, request := range requests {
			tx.addRequest(repo.ID, request)
		}
	})
}

func (tx *txn) addRequest(repoID int64, e backlog.ExternalRequest) {
	tx.exec(`
		INSERT INTO errand (key, repository_id, request, batch_id, shelved, created_ms) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT DO NOTHING`,
		e.Key, repoID, asJSON(&e), e.Batch, e.OnHold, nowMillis())
	tx.addToInbox(InboxEvent{Key: e.Key, RepoID: repoID, Number: ExternalNumber})
}

// Trace is an external request, and what has come of it.
type Trace struct {
	Request backlog.ExternalRequest
	Added   time.Time
	Repo    run.Repo
	Number  int          // of its issue, once there is one
	Failure string       // why there will be no build
	Run     *run.Run     // the latest on that issue
	Spent   money.Amount // towards that run's cap
	Pull    *pr.State    // that it has opened
	OnPull  *run.Run     // the latest there
}

// Live reports whether Colony is still at work on the request, or following its pull request.
func (t Trace) Live() bool {
	return t.Run != nil && (!t.Run.State.Ended() || (t.Pull != nil && t.Pull.Outcome == pr.StillOpen))
}

const traceQuery = `
	SELECT r.id, r.installation_id, r.owner, r.name, e.request, e.created_ms, e.number, e.failure
	FROM errand e JOIN repository r ON r.id = e.repository_id WHERE `

// pendingRequest is a condition on an external request that intake has yet to finish with.
const pendingRequest = `number = 0 AND length(failure) = 0`

func traceFields(t *Trace) fields {
	return append(repoFields(&t.Repo), asJSON(&t.Request), asMillis(&t.Added), &t.Number, &t.Failure)
}

// Trace follows the request with a key. It is nil if there is none.
func (s *Store) Trace(ctx context.Context, key string) (*Trace, error) {
	q := s.read(ctx)
	t := find(q, traceFields, traceQuery+`e.key = $1`, key)
	if t != nil && t.Number != 0 {
		if t.Run = q.latestRunOn(t.Repo.ID, t.Number); t.Run != nil {
			t.Spent, t.Pull = q.spent(*t.Run), q.openedBy(run.Change{Ref: run.Ref{Repo: t.Repo}}, *t.Run)
		}
		if t.Pull != nil {
			t.OnPull = q.latestRunOn(t.Repo.ID, t.Pull.Number)
		}
	}
	return t, q.Err()
}

// OpenRequests lists those that have not become a run: yet, or because they failed in the last day.
// Zero is any repository.
func (s *Store) OpenRequests(ctx context.Context, repoID int64) ([]Trace, error) {
	q := s.read(ctx)
	return list(q, traceFields,
		traceQuery+inRepo+` AND (`+pendingRequest+` OR length(failure) > 0 AND created_ms > $2) ORDER BY e.id`,
		repoID, time.Now().AddDate(0, 0, -1).UnixMilli()), q.Err()
}

// FailRequest gives up on the external request that an event is about.
func (s *Store) FailRequest(ctx context.Context, event InboxEvent, why string) error {
	return s.write(ctx, func(tx *txn) {
		tx.failRequest(event.Key, why)
		tx.markHandled(event.ID)
	})
}

func (tx *txn) failRequest(key, why string) {
	tx.exec(`UPDATE errand SET failure = $1 WHERE key = $2`, blob(why), key)
}

// ClearQueue withdraws what waits for `colony queue start`, in one repository or, for zero, in all.
// It returns how much that was.
func (s *Store) ClearQueue(ctx context.Context, repoID int64) (int, error) {
	return writeFor(ctx, s, func(tx *txn) int {
		keys := column[string](tx, `DELETE FROM errand WHERE shelved AND number = 0 AND `+inRepo+` RETURNING key`, repoID)
		for _, key := range keys {
			tx.exec(`UPDATE inbox SET handled_ms = $1 WHERE key = $2`, nowMillis(), key)
		}
		cleared := len(keys)
		tx.moveRuns(func(r run.Run) (run.Move, error) {
			cleared++
			return r.Cancel("", "The queue was cleared.")
		}, onHold+` AND `+inRepo, repoID)
		return cleared
	})
}
