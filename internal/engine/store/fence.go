package store

import (
	"errors"

	"colony.example/colony/internal/engine/store/queue"
	"colony.example/colony/internal/run"
)

// ErrFenced means that the right to make a transition has passed to someone else, or was already used.
var ErrFenced = errors.New("the work has passed to another job")

// A Fence is the right to make one transition on one change. Claiming it uses
// it up, in the transition's own transaction.
type Fence struct {
	claim func(*txn) (changeID int64)
}

// ByJob is the fence of the job that owns a run. It completes that job, and
// closes at their estimates any of the phase's ledger entries that could not be settled.
func ByJob(job queue.Job) Fence {
	return Fence{func(tx *txn) (changeID int64) {
		tx.closeEntries(`run_id = $1`, job.Subject)
		const release = `UPDATE run SET job_id = NULL WHERE id = $1 AND job_id = $2 RETURNING change_id`
		if tx.lookup(fields{&changeID}, release, job.Subject, job.ID) {
			tx.fail(job.Complete(tx.ctx, tx.tx))
		} else {
			tx.fail(ErrFenced)
		}
		return changeID
	}}
}

// ByEvent is the fence of an event in the inbox. It marks the event as
// handled, and creates the change that it is about if need be.
func ByEvent(event InboxEvent, repo run.Repo) Fence {
	return Fence{func(tx *txn) int64 {
		if !tx.markHandled(event.ID) {
			tx.fail(ErrFenced)
		}
		return tx.ensureChange(run.Ref{Repo: repo, Number: event.Number})
	}}
}

// ByRequest is the fence of an external request's event, once the request has an issue.
func ByRequest(event InboxEvent, issue run.Ref) Fence {
	event.Number = issue.Number
	return Fence{func(tx *txn) int64 {
		tx.exec(`UPDATE errand SET number = $1 WHERE key = $2`, issue.Number, event.Key)
		return ByEvent(event, issue.Repo).claim(tx)
	}}
}

// ByTerminal is the fence of a person at the terminal.
func ByTerminal(ref run.Ref) Fence {
	return Fence{func(tx *txn) int64 { return tx.ensureChange(ref) }}
}
