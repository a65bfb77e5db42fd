package store

import (
	"context"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Sums over rows of the ledger. PostgreSQL would make them decimals.
const (
	allTokens   = `input_tokens + cache_write_tokens + cache_read_tokens + output_tokens`
	totalTokens = `CAST(coalesce(sum(` + allTokens + `), 0) AS BIGINT)`
	totalCost   = `CAST(coalesce(sum(cost), 0) AS BIGINT)`
)

// Ledger records what model requests cost, and holds them to the caps.
type Ledger struct {
	Store    *Store
	DailyCap money.Amount // for the whole server; days are UTC
}

// Reserve records a request at its estimate before it is forwarded, or refuses
// it with a *money.CapError. Requests in flight do not count towards a cap: their
// estimates are upper bounds, which would turn away work that fits.
func (l Ledger) Reserve(ctx context.Context, account run.Account, estimate money.Charge) (int64, error) {
	return writeFor(ctx, l.Store, func(tx *txn) int64 {
		repoID := one[int64](tx, `SELECT repository_id FROM run WHERE id = $1`, account.RunID)
		r := tx.loadRun(account.RunID)
		payer := tx.loadRun(r.Account())
		tx.fail(tx.checkBatch(r, payer.Request.Batch))
		tx.fail(l.checkCaps(tx, r, account.Call, repoID))
		u := estimate.Usage
		return one[int64](tx, `
			INSERT INTO ledger (run_id, repository_id, at_ms, call, phase, persona, provider, model,
				input_tokens, cache_write_tokens, cache_read_tokens, output_tokens, cost, account_id, batch_id, node_id,
				estimated, in_flight)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, TRUE, TRUE) RETURNING id`,
			account.RunID, repoID, l.Store.Clock.Now().UnixMilli(), account.Call, account.Phase, account.Persona,
			estimate.Provider, estimate.Model, u.Input, u.CacheWrite, u.CacheRead, u.Output, estimate.Cost,
			payer.ID, payer.Request.Batch, l.Store.node.Load())
	})
}

// Settle replaces a request's estimate with what it cost.
func (l Ledger) Settle(ctx context.Context, id int64, actual money.Charge) error {
	u := actual.Usage
	return l.Store.write(ctx, func(tx *txn) {
		tx.exec(`
			UPDATE ledger SET model = $1, input_tokens = $2, cache_write_tokens = $3, cache_read_tokens = $4, output_tokens = $5,
				cost = $6, estimated = $7, reported = $8
			WHERE id = $9 AND in_flight`,
			actual.Model, u.Input, u.CacheWrite, u.CacheRead, u.Output, actual.Cost, actual.Estimated, actual.Reported, id)
		tx.closeEntries(`id = $1`, id)
	})
}

// closeEntries makes the open entries that meet a condition count, as they now stand.
func (tx *txn) closeEntries(condition string, args ...any) {
	tx.exec(`
		INSERT INTO spend (day_ms, repository_id, phase, model, tokens, cost, estimated, reported)
		SELECT at_ms - at_ms % 86400000, repository_id, phase, model, sum(`+allTokens+`),
			sum(cost), coalesce(sum(cost) FILTER (WHERE estimated), 0), coalesce(sum(cost) FILTER (WHERE reported), 0)
		FROM ledger WHERE in_flight AND `+condition+` GROUP BY 1, 2, 3, 4
		ON CONFLICT (day_ms, repository_id, phase, model) DO UPDATE
		SET tokens = spend.tokens + excluded.tokens, cost = spend.cost + excluded.cost,
			estimated = spend.estimated + excluded.estimated, reported = spend.reported + excluded.reported`, args...)
	tx.exec(`
		INSERT INTO source_spend (day_ms, repository_id, source, cost)
		SELECT at_ms - at_ms % 86400000, repository_id, (SELECT source FROM run WHERE run.id = run_id), sum(cost)
		FROM ledger WHERE in_flight AND `+condition+` GROUP BY 1, 2, 3
		ON CONFLICT (day_ms, repository_id, source) DO UPDATE SET cost = source_spend.cost + excluded.cost`, args...)
	tx.exec(`UPDATE ledger SET in_flight = FALSE WHERE in_flight AND `+condition, args...)
}

// checkBatch holds a run to its batch's cap, until a person gives the run a budget of its own.
func (tx *txn) checkBatch(r run.Run, batchID int64) error {
	if batchID == 0 || r.Work.Override.PerRun > 0 {
		return nil
	}
	switch b := tx.loadBatch(batchID); {
	case b.Spent >= b.MaxCost:
		return &money.CapError{Cap: money.BatchCap, Limit: int64(b.MaxCost)}
	case b.OutOfTokens():
		return &money.CapError{Cap: money.BatchTokenCap, Limit: b.MaxTokens}
	}
	return nil
}

// budgetOf is a run's budget, with its epic's totals if it has an epic.
func (q *reader) budgetOf(r run.Run) money.Budget {
	budget := r.Budget()
	epic := q.epicOf(r.Request.Account)
	if epic != nil && (!epic.State.Ended() || r.Work.Override.PerRun == 0) { // an epic that is over takes no command
		budget.PerRun, budget.MaxTokens = epic.Budget().PerRun, epic.Budget().MaxTokens
	}
	if r.Work.Override.LiftsTokenCap {
		budget.MaxTokens = 0
	}
	return budget
}

func (l Ledger) checkCaps(tx *txn, r run.Run, call string, repoID int64) error {
	today := l.Store.today()
	var byCall, byRun, tokens, byRepo, byServer int64
	tx.scan(fields{&byCall, &byRun, &tokens, &byRepo, &byServer}, `
		SELECT * FROM (
			SELECT CAST(coalesce(sum(cost) FILTER (WHERE call = $2), 0) AS BIGINT), `+totalCost+`, `+totalTokens+`
			FROM ledger WHERE account_id = $1 AND NOT in_flight
		) AS by_run, (
			SELECT CAST(coalesce(sum(cost) FILTER (WHERE repository_id = $3), 0) AS BIGINT), `+totalCost+`
			FROM spend WHERE day_ms = $4
		) AS by_day`, r.Account(), call, repoID, today.UnixMilli())
	budget := tx.budgetOf(r)
	// Caps that need a person come first: waiting a day would only meet them again.
	switch tomorrow := today.AddDate(0, 0, 1); {
	case byRun >= int64(budget.PerRun):
		return &money.CapError{Cap: money.RunCap, Limit: int64(budget.PerRun)}
	case budget.MaxTokens > 0 && tokens >= budget.MaxTokens:
		return &money.CapError{Cap: money.TokenCap, Limit: budget.MaxTokens}
	case byCall >= int64(budget.PerCall):
		return &money.CapError{Cap: money.CallCap, Limit: int64(budget.PerCall)}
	case byRepo >= int64(budget.PerDay):
		return &money.CapError{Cap: money.RepositoryCap, Limit: int64(budget.PerDay), Resets: tomorrow}
	case byServer >= int64(l.DailyCap):
		return &money.CapError{Cap: money.ServerCap, Limit: int64(l.DailyCap), Resets: tomorrow}
	}
	return nil
}

func (s *Store) today() time.Time { return s.Clock.Now().UTC().Truncate(24 * time.Hour) }
